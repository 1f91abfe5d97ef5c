"""Hashes rows of doubles."""

import numpy as np

from dbmine.kernels.compiling import Floats, Words, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@kernel
def hash_rows(rows: Floats, out: Words) -> None:
    """Both zeros are alike, and so are all NaNs."""
    bits = rows.view(np.uint64)
    for row in range(len(rows)):
        total = np.uint64(0)
        for column in range(rows.shape[1]):
            value = rows[row, column]
            word = np.uint64(0) if value == 0 else bits[row, column] if value == value else _GOLDEN
            word = ((word ^ (word >> _HALF)) + np.uint64(column)) * _GOLDEN
            total += (word ^ (word >> _HALF)) * (word | np.uint64(1))
        out[row] = total
