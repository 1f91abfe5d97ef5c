"""Sums distances up by cluster. The points are sorted by cluster, and an infinite distance does not count."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, kernel, summing

# A squared distance below this share of the squared lengths has lost too many digits to their difference.
_CANCELLED = 1e-4


@kernel
def add_rows(
    distances: Floats, first: int, ends: Ints, own_end: int, running: Floats, own: Floats, nearest: Floats
) -> None:
    """Goes on along each row, whose columns are the points from `first` on. The clusters end at `ends`.

    `running` has a row's sum and count in the current cluster. When that ends, they become `own`, or lower `nearest`.
    """
    start, last, cluster = first, first + distances.shape[1], 0
    while start < last:
        stop = min(ends[cluster], last)
        for row in range(len(distances)):
            total, count = _total(distances[row, start - first : stop - first])
            total, count = total + running[0, row], count + running[1, row]
            if stop == own_end:
                own[0, row], own[1, row] = total, count
            elif stop == ends[cluster] and count:
                nearest[row] = min(nearest[row], total / count)
            running[0, row], running[1, row] = (0.0, 0.0) if stop == ends[cluster] else (total, count)
        start, cluster = stop, cluster + 1


@kernel
def add_columns(distances: Floats, has_gaps: bool, sums: Floats, counts: Floats) -> None:
    if not has_gaps:
        counts += len(distances)
    for row in range(len(distances)):
        values = distances[row]
        if has_gaps:
            for at in range(len(values)):
                sums[at] += values[at] if values[at] < np.inf else 0.0
                counts[at] += 1.0 if values[at] < np.inf else 0.0
        else:
            for at in range(len(values)):
                sums[at] += values[at]


@kernel
def finish_products(products: Floats, rows: Floats, others: Floats, row_squares: Floats, squares: Floats) -> None:
    """Turns the dot products of rows and others into Euclid's distances, given the squared lengths of both."""
    for row in range(len(rows)):
        values, own, doubts = products[row], row_squares[row], 0
        for at in range(len(values)):
            square = own + squares[at] - 2 * values[at]
            is_sure = square > _CANCELLED * (own + squares[at])
            values[at] = np.sqrt(square if is_sure else 0.0)
            doubts += not is_sure
        for at in range(len(values) if doubts else 0):
            if values[at] == 0:
                values[at] = _distance(rows[row], others[at])


@summing
def _distance(point: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(point)):
        total += (point[at] - other[at]) ** 2
    return float(np.sqrt(total))


@summing
def _total(values: Floats) -> tuple[float, float]:
    total, count = 0.0, 0.0
    for at in range(len(values)):
        total += values[at]
    if total < np.inf:
        return total, float(len(values))
    total = 0.0
    for at in range(len(values)):
        total += values[at] if values[at] < np.inf else 0.0
        count += 1.0 if values[at] < np.inf else 0.0
    return total, count
