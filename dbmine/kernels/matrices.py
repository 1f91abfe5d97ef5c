"""Makes, surveys and scales matrices that have a row for each point. NaN is missing."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, helper, kernel

_TILE, _RUN = 64, 512


@kernel
def place_rows(columns: Floats, slots: Ints, out: Floats) -> None:
    """out[slots] = columns.T"""
    for first in range(0, len(slots), _TILE):
        own = slots[first : first + _TILE]
        for column in range(len(columns)):
            values = columns[column, first : first + _TILE]
            for row in range(len(own)):
                out[np.uint64(own[row]), column] = values[row]


@kernel
def survey(block: Floats) -> Floats:
    """Of each column: how many values it has, their sum, the least and the greatest."""
    values, width, run = block.ravel(), block.shape[1], _run(block)
    counts, sums, least, greatest = np.zeros(run), np.zeros(run), np.full(run, np.inf), np.full(run, -np.inf)
    for start in range(0, len(values), run):
        own = values[start : start + run]
        for at in range(len(own)):
            value = own[at]
            counts[at] += 1.0 if value == value else 0.0
            sums[at] += value if value == value else 0.0
            least[at] = value if value < least[at] else least[at]
            greatest[at] = value if value > greatest[at] else greatest[at]
    found = np.empty((4, width))
    for column in range(width):
        count, total, low, high = 0.0, 0.0, np.inf, -np.inf
        for at in range(column, run, width):
            count, total, low, high = count + counts[at], total + sums[at], min(low, least[at]), max(high, greatest[at])
        found[0, column], found[1, column], found[2, column], found[3, column] = count, total, low, high
    return found


@kernel
def deviations(block: Floats, centres: Floats, factors: Floats) -> Floats:
    """Of each column's (value - centre) * factor: the sum of magnitudes, and that of squares."""
    values, width, run = block.ravel(), block.shape[1], _run(block)
    magnitudes, squares, middles, scales = np.zeros(run), np.zeros(run), np.empty(run), np.empty(run)
    for at in range(run):
        middles[at], scales[at] = centres[at % width], factors[at % width]
    for start in range(0, len(values), run):
        own = values[start : start + run]
        for at in range(len(own)):
            size = abs(own[at] - middles[at]) * scales[at]
            size = size if size == size else 0.0
            magnitudes[at], squares[at] = magnitudes[at] + size, squares[at] + size * size
    found = np.zeros((2, width))
    for at in range(run):
        found[0, at % width] += magnitudes[at]
        found[1, at % width] += squares[at]
    return found


@helper
def _run(block: Floats) -> int:
    """How many values, in whole rows, make a loop long enough to vectorise however narrow the rows are."""
    return int(block.shape[1] * max(_RUN // block.shape[1] // 16 * 16, 4))


@kernel
def standardise(block: Floats, shifts: Floats, spreads: Floats, out: Floats) -> None:
    for row in range(len(block)):
        for column in range(len(shifts)):
            out[row, column] = (block[row, column] - shifts[column]) / spreads[column]


@kernel
def place_pairs(ones: Ints, others: Ints, distances: Floats, out: Floats) -> int:
    """Both ways, where `out` has NaN. Returns the first that contradicts it by more than rounding, or else -1."""
    for at in range(len(distances)):
        one, other, distance = ones[at], others[at], distances[at]
        known = out[one, other]
        if abs(known - distance) > 1e-9 * min(known, distance) and (one != other or distance < np.inf):
            return at
        if not known <= distance:
            out[one, other] = out[other, one] = distance
    return -1


@kernel
def first_least(block: Floats) -> tuple[Ints, Floats]:
    """Of each column: the first row that has its least value, and that value."""
    places, least = np.zeros(block.shape[1], np.int64), np.full(block.shape[1], np.inf)
    for row in range(len(block)):
        for column in range(len(least)):
            value, before = block[row, column], least[column]
            places[column], least[column] = (
                row if value < before else places[column],
                value if value < before else before,
            )
    return places, least
