"""A stable sort on several integer keys, several times as fast as `np.lexsort`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Floats, Ints


def sort_order(keys: Sequence[NDArray[Any]]) -> Ints:
    """The positions in ascending order of `keys`: non-negative integers, the most significant first.

    A radix sort whose passes are numpy's vectorised sort. Each digit carries its position in its
    low bits, which makes the pass stable and spares an argsort.
    """
    positions = order = np.arange(len(keys[0]))
    position_bits = len(positions).bit_length()
    for digit in _digits(keys, 63 - position_bits):
        is_first = order is positions
        packed = digit if is_first else digit[order]
        packed <<= position_bits
        packed |= positions
        packed.sort()
        packed &= (1 << position_bits) - 1
        order = packed if is_first else order[packed]
    return order


def descending(values: Ints | Floats) -> Ints:
    """A key that puts the largest of these non-negative values first. Such floats sort as their bits do."""
    bits = values.view(np.int64)
    key: Ints = bits.max(initial=0) - bits
    return key


def spans(keys: Ints, size: int, weights: Floats | None = None) -> Iterator[slice]:
    """Cut sorted keys into spans that weigh about `size`, never between equal keys. A heavier run stands alone."""
    cuts = np.append(np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys))
    reached = cuts if weights is None or not len(keys) else np.cumsum(weights)[cuts - 1]
    start = run = before = 0
    while start < len(keys):
        run = max(int(np.searchsorted(reached, before + size, side="right")), run + 1)
        yield slice(start, int(cuts[run - 1]))
        start, before = int(cuts[run - 1]), reached[run - 1]


def _digits(keys: Sequence[NDArray[Any]], width: int) -> Iterator[Ints]:
    """The keys' bits, joined and cut into digits of `width`, the least significant first."""
    digit, filled = np.zeros(len(keys[0]), np.int64), 0
    for key in reversed(keys):
        rest, left = key.astype(np.int64, copy=False), int(key.max(initial=0)).bit_length()
        while filled + left > width:
            room = width - filled
            yield digit | (rest & ((1 << room) - 1)) << filled
            rest, left = rest >> room, left - room
            digit, filled = np.zeros_like(digit), 0
        digit |= rest << filled
        filled += left
    yield digit
