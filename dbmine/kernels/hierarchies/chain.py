"""The nearest-neighbour chain (Murtagh, 1983) on a square matrix, with the updates of Lance and Williams.

A merge rewrites one row and no column, as a column is slow to write. Other rows catch up when they are next read.
"""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inner, kernel
from dbmine.kernels.hierarchies.scanning import first_least

LINKAGES = ("average", "complete", "single", "ward")
_AVERAGE, _COMPLETE, _SINGLE, _WARD = range(4)


@kernel
def merge_by_chain(matrix: Floats, linkage: int, stop: Ints) -> tuple[Ints, Floats]:
    """Uses the matrix up. Its entries are finite, and for Ward's linkage squared, as are the heights then."""
    count = len(matrix)
    pairs, facts = np.zeros((count - 1, 2), np.int64), np.zeros((count - 1, 3))  # both sizes, and the height
    sizes, merges_seen = np.ones(count), np.zeros(count, np.int64)
    chain, is_chained = np.empty(count, np.int64), np.zeros(count, np.bool_)
    for point in range(count):
        matrix[point, point] = np.inf
    length = first = step = 0
    while step < count - 1 and not stop[0]:
        if length == 0:
            while sizes[first] == 0:
                first += 1
            chain[0], is_chained[first], length = first, True, 1
        top, previous = chain[length - 1], chain[max(length - 2, 0)]
        for own in (top, previous):
            _catch_up(matrix[own], sizes[own], linkage, pairs[merges_seen[own] : step], facts[merges_seen[own] : step])
            merges_seen[own] = step
        nearest = first_least(matrix[top].view(np.int64))
        if matrix[top, nearest] < matrix[top, previous] and not is_chained[nearest]:
            chain[length], is_chained[nearest] = nearest, True
            length += 1
            continue
        gone, kept = min(top, previous), max(top, previous)
        one, other, height = sizes[gone], sizes[kept], matrix[top, previous]
        pairs[step, 0], pairs[step, 1], facts[step, 0], facts[step, 1], facts[step, 2] = gone, kept, one, other, height
        lost, row = matrix[gone], matrix[kept]
        _join_rows(linkage, lost, row, one, other, sizes, height)
        row[gone] = row[kept] = np.inf
        step, length, is_chained[kept] = step + 1, length - 2, False
        sizes[gone], sizes[kept], merges_seen[kept] = 0, one + other, step
    return pairs, facts[:, 2].copy()


@inner
def _join_rows(linkage: int, lost: Floats, row: Floats, one: float, other: float, sizes: Floats, height: float) -> None:
    """The usual linkages have loops of their own, which vectorise."""
    if linkage == _AVERAGE:
        for at in range(len(row)):
            row[at] = _joined(_AVERAGE, lost[at], row[at], one, other, 0.0, height)
    elif linkage == _COMPLETE:
        for at in range(len(row)):
            row[at] = _joined(_COMPLETE, lost[at], row[at], one, other, 0.0, height)
    else:
        for at in range(len(row)):
            row[at] = _joined(linkage, lost[at], row[at], one, other, sizes[at], height)


@inner
def _catch_up(row: Floats, size: float, linkage: int, pairs: Ints, facts: Floats) -> None:
    for step in range(len(pairs)):
        gone, kept = np.uint64(pairs[step, 0]), np.uint64(pairs[step, 1])
        row[kept] = _joined(linkage, row[gone], row[kept], facts[step, 0], facts[step, 1], size, facts[step, 2])
        row[gone] = np.inf


@inner
def _joined(linkage: int, to_one: float, to_other: float, one: float, other: float, own: float, height: float) -> float:
    """The distance from a cluster of the size `own` to the union of two, of the sizes `one` and `other`."""
    if linkage == _AVERAGE:
        return (one * to_one + other * to_other) / (one + other)
    if linkage == _WARD:
        return max(((one + own) * to_one + (other + own) * to_other - own * height) / (one + other + own), 0.0)
    return max(to_one, to_other) if linkage == _COMPLETE else min(to_one, to_other)
