"""What makes a cluster's next centre. Its tally changes only when a point comes or goes.

A tally has the count, the cost, each number's sum of departures from the centre, each number's count of gaps, and then
the count of each level. Departures keep their digits under any offset of a column.
"""

import numpy as np

from dbmine.kernels.centres.costs import Measure, cost, departures
from dbmine.kernels.compiling import Codes, Floats, Ints, inlined, inner, kernel
from dbmine.kernels.lanes import LANES, load, spread, store

COUNT, COST, DEPARTURES = range(3)


def first_level(numbers: int) -> int:
    """Where the levels begin in a tally. Departures are written in whole lanes."""
    return DEPARTURES + max(2 * numbers, LANES * bool(numbers))


@inlined
def enter(
    points: Floats, row: int, sign: float, centres: Floats, label: int, measure: Measure, starts: Ints, tally: Floats
) -> None:
    """`starts` says where each category's levels begin in a tally, and where the last end."""
    numbers, _, has_gaps = measure
    tally[np.uint64(label), COUNT] += sign
    for column in range(0, numbers, LANES):
        place = label * tally.shape[1] + DEPARTURES + column
        store(
            tally, place, load(tally, place) + spread(sign) * departures(points, row, centres, label, column, numbers)
        )
    if has_gaps:
        for column in range(numbers):
            tally[label, np.uint64(DEPARTURES + numbers + column)] += sign * np.isnan(points[row, column])
    for place in range(len(starts) - 1):
        code = points[row, numbers + place]
        if code >= 0:
            tally[label, starts[place] + int(code)] += sign


@kernel
def count_in(
    points: Floats, labels: Codes, sign: float, centres: Floats, measure: Measure, starts: Ints, tally: Floats
) -> None:
    """Only this keeps the cost."""
    for row in range(len(points)):
        enter(points, row, sign, centres, labels[row], measure, starts, tally)
        tally[labels[row], COST] += sign * cost(points, row, centres, labels[row], measure)


@kernel
def pool(tallies: Floats) -> int:
    """Moves what all threads have counted to the first tally. Returns how many clusters are empty."""
    empty = 0
    for label in range(tallies.shape[1]):
        for share in range(1, len(tallies)):
            for place in range(tallies.shape[2]):
                tallies[0, label, place] += tallies[share, label, place]
                tallies[share, label, place] = 0.0
        empty += tallies[0, label, COUNT] == 0
    return empty


@kernel
def recentre(tally: Floats, measure: Measure, starts: Ints, centres: Floats, moves: Floats) -> float:
    """To the means, and the first of the most frequent levels. Sets the squared `moves`, and returns their sum.

    A centre keeps its value in a column where no member has one.
    """
    numbers, mismatch, _ = measure
    total = 0.0
    for label in range(len(centres)):
        move = 0.0
        for column in range(numbers):
            count, old = tally[label, COUNT] - tally[label, DEPARTURES + numbers + column], centres[label, column]
            if count > 0:
                centres[label, column] += tally[label, DEPARTURES + column] / count
                tally[label, DEPARTURES + column] -= (centres[label, column] - old) * count
                move += (centres[label, column] - old) ** 2
            else:
                tally[label, DEPARTURES + column] = 0.0
        for place in range(len(starts) - 1):
            mode = _mode(tally, label, starts[place], starts[place + 1])
            if mode >= 0 and mode != centres[label, numbers + place]:
                centres[label, numbers + place], move = mode, move + mismatch
        moves[label] = move
        total += move
    return total


@inner
def _mode(tally: Floats, label: int, start: int, end: int) -> int:
    mode, most = -1, 0.0
    for place in range(start, end):
        if tally[label, place] > most:
            mode, most = place - start, tally[label, place]
    return mode
