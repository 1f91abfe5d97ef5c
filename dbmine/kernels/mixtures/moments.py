"""The expected moments of each component's rows. They are taken about its former mean, so that little cancels."""

import numpy as np

from dbmine.kernels.compiling import Floats, Words, inner, int64, kernel, summing
from dbmine.kernels.mixtures.gaps import Gaps, complete, has_gaps, room_for_gaps
from dbmine.kernels.tiles import TILE, tile_products

_CHUNK = 248  # rows that lie a power of two apart would push each other out of the cache
_WIDE = 12  # from this many columns on, it pays to loop along a row
_NEGLIGIBLE = 2.0**-53  # a share that rounding takes from the row's total of 1


@kernel
def add_moments(
    rows: Floats, shares: Floats, means: Floats, precisions: Floats, totals: Floats, firsts: Floats, seconds: Floats
) -> None:
    """`seconds` has the shape of `precisions`: a single row for a diagonal, and else its lower triangle counts."""
    width, gaps = rows.shape[1], room_for_gaps(precisions[0])
    centred, weighted = np.zeros((width + TILE, _CHUNK)), np.zeros((width + TILE, _CHUNK))
    members, weights = np.zeros(len(rows) + 1, np.uint64), np.zeros(_CHUNK)
    is_by_row = width >= _WIDE and seconds.shape[1] == 1 and not has_gaps(rows)
    for component in range(len(means)):
        own, mean, count = shares[component], means[component], int64(0)
        for row in range(len(rows)):
            members[np.uint64(count)] = row
            count += own[row] > _NEGLIGIBLE
        if is_by_row:
            totals[component] += _add_rows(rows, members[:count], own, mean, firsts[component], seconds[component, 0])
            continue
        for first in range(0, count, _CHUNK):
            size = min(_CHUNK, count - first)
            for slot in range(size):
                member, has_gap = members[np.uint64(first + slot)], False
                weights[slot] = own[member]
                for axis in range(width):
                    value = rows[member, axis] - mean[axis]
                    centred[axis, slot] = value
                    has_gap |= np.isnan(value)
                if has_gap:
                    missing, _ = complete(centred, slot, precisions[component], gaps)
                    _add_doubt(gaps, missing, weights[slot], seconds[component])
            totals[component] += _add_sums(centred, weights, size, weighted, firsts[component], seconds[component])


@inner
def _add_rows(rows: Floats, members: Words, shares: Floats, mean: Floats, firsts: Floats, seconds: Floats) -> float:
    total = 0.0
    for member in members:
        share, row = shares[member], rows[member]
        total += share
        for axis in range(len(mean)):
            value = row[axis] - mean[axis]
            firsts[axis] += share * value
            seconds[axis] += share * value * value
    return total


@inner
def _add_doubt(gaps: Gaps, count: int, weight: float, seconds: Floats) -> None:
    for gap in range(count):
        if len(seconds) == 1:
            seconds[0, gaps.axes[gap]] += weight * gaps.covariance[0, gap]
        else:
            for other in range(gap + 1):
                seconds[gaps.axes[gap], gaps.axes[other]] += weight * gaps.covariance[gap, other]


@summing
def _add_sums(centred: Floats, weights: Floats, size: int, weighted: Floats, firsts: Floats, seconds: Floats) -> float:
    width, total = len(firsts), 0.0
    for slot in range(size):
        total += weights[slot]
    for axis in range(width):
        first = second = 0.0
        for slot in range(size):
            product = weights[slot] * centred[axis, slot]
            weighted[axis, slot] = product
            first, second = first + product, second + product * centred[axis, slot]
        firsts[axis] += first
        if len(seconds) == 1:
            seconds[0, axis] += second
    for down in range(0, width if len(seconds) > 1 else 0, TILE):
        for across in range(0, down + 1, TILE):
            tile = tile_products(weighted, centred, down, across, size)
            for axis in range(down, min(down + TILE, width)):
                for other in range(across, min(across + TILE, axis + 1)):
                    seconds[axis, other] += tile[(axis - down) * TILE + other - across]
    return total
