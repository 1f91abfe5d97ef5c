"""Loops over a row of distances that the machine runs in a vector's lanes."""

import numpy as np

from dbmine.kernels.compiling import Ints, inlined, inner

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
