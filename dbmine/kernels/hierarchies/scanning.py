"""Loops over a row of distances that the machine runs in a vector's lanes."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inlined, inner

_STRETCH = 256
_GREATEST = np.iinfo(np.int64).max


@inlined
def least_of(bits: Ints) -> int:
    """Floats that are not negative compare as their bits do, and only the least of integers vectorises."""
    least = _GREATEST
    for at in range(len(bits)):
        least = min(least, bits[at])
    return least


@inner
def first_least(bits: Ints) -> int:
    least, place = _GREATEST, 0
    for start in range(0, len(bits), _STRETCH):
        own = least_of(bits[start : start + _STRETCH])
        if own < least:
            least, place = own, start
    while bits[place] != least:
        place += 1
    return place


@inlined
def squared_distances(point: Floats, targets: Floats, first: int, out: Floats) -> None:
    """To the targets from `first` on, which lie column by column. Four columns share a pass over `out`."""
    size, width = len(out), len(point)
    for at in range(size):
        out[at] = 0.0
    for axis in range(0, width - 3, 4):
        a, b, c, d = point[axis], point[axis + 1], point[axis + 2], point[axis + 3]
        aa, bb, cc, dd = (
            targets[axis, first:],
            targets[axis + 1, first:],
            targets[axis + 2, first:],
            targets[axis + 3, first:],
        )
        for at in range(size):
            p, q, r, s = aa[at] - a, bb[at] - b, cc[at] - c, dd[at] - d
            out[at] = out[at] + p * p + q * q + r * r + s * s
    for axis in range(width - width % 4, width):
        a, aa = point[axis], targets[axis, first:]
        for at in range(size):
            out[at] += (aa[at] - a) * (aa[at] - a)
