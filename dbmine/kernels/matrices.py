"""Makes, surveys and scales matrices that have a row for each point. NaN is missing."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, kernel

_TILE = 64


@kernel
def place_rows(columns: Floats, slots: Ints, out: Floats) -> None:
    """out[slots] = columns.T"""
    for first in range(0, len(slots), _TILE):
        for column in range(len(columns)):
            for row in range(first, min(first + _TILE, len(slots))):
                out[slots[row], column] = columns[column, row]


@kernel
def survey(block: Floats) -> Floats:
    """Of each column: how many values it has, their sum, the least and the greatest."""
    found = np.empty((4, block.shape[1]))
    for column in range(block.shape[1]):
        count, total, least, greatest = 0, 0.0, np.inf, -np.inf
        for row in range(len(block)):
            value = block[row, column]
            if not np.isnan(value):
                count, total, least, greatest = count + 1, total + value, min(least, value), max(greatest, value)
        found[0, column], found[1, column], found[2, column], found[3, column] = count, total, least, greatest
    return found


@kernel
def deviations(block: Floats, centres: Floats, factors: Floats) -> Floats:
    """Of each column's (value - centre) * factor: the sum of magnitudes, and that of squares."""
    found = np.empty((2, block.shape[1]))
    for column in range(block.shape[1]):
        magnitudes, squares = 0.0, 0.0
        for row in range(len(block)):
            deviation = (block[row, column] - centres[column]) * factors[column]
            if not np.isnan(deviation):
                magnitudes, squares = magnitudes + abs(deviation), squares + deviation * deviation
        found[0, column], found[1, column] = magnitudes, squares
    return found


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
