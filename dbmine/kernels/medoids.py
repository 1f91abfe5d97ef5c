"""Keeps count of what the loss would be after each change to a set of medoids."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, kernel


@kernel
def rank_medoids(matrix: Floats, medoids: Ints) -> tuple[Ints, Floats, Floats]:
    """For each point: the place of its nearest medoid, the distance to that, and the distance to the next."""
    count = len(matrix)
    places, nearest, second = np.zeros(count, np.int64), np.full(count, np.inf), np.full(count, np.inf)
    for place in range(len(medoids)):
        row = matrix[medoids[place]]
        for point in range(count):
            distance, best = row[point], nearest[point]
            places[point] = place if distance < best else places[point]
            second[point] = min(second[point], max(distance, best))
            nearest[point] = min(distance, best)
    return places, nearest, second


@kernel
def retally_additions(
    matrix: Floats, points: Ints, before: Floats, after: Floats, added: Floats, start: int, end: int, stop: Ints
) -> None:
    """added[c] is the loss with c as one more medoid. The points' distances to their medoids have changed."""
    out = added[start:end]
    for point in points:
        row, old, new = matrix[point, start:end], before[point], after[point]
        if stop[0]:
            return
        for at in range(len(out)):
            out[at] += min(row[at], new) - min(row[at], old)


@kernel
def retally_removals(
    matrix: Floats,
    points: Ints,
    before: tuple[Ints, Floats, Floats],
    after: tuple[Ints, Floats, Floats],
    removed: Floats,
    start: int,
    end: int,
    stop: Ints,
) -> None:
    """removed[m, c] is what the loss with c grows by without the medoid in the place m."""
    for point in points:
        row = matrix[point, start:end]
        if stop[0]:
            return
        for sign, (places, nearest, second) in ((-1.0, before), (1.0, after)):
            out, low, high = removed[places[point], start:end], nearest[point], second[point]
            if low < high:
                for at in range(len(out)):
                    out[at] += sign * (min(row[at], high) - min(row[at], low))
