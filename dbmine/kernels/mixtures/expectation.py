"""How likely each component is to have made each row. Rows are turned into columns, along which all loops run."""

import math

import numpy as np

from dbmine.kernels.compiling import Floats, inner, int64, kernel
from dbmine.kernels.elementary import LARGEST_POWER, exp
from dbmine.kernels.lanes import LANES, load, spread, store
from dbmine.kernels.mixtures.gaps import complete, has_gaps, room_for_gaps

STRIDE = 4  # whiteners are padded with rows of zeros to a multiple of this
_CHUNK = 128
_ROOM = _CHUNK + LANES  # rows that lie a power of two apart would push each other out of the cache
_LEAST_POWER = -LARGEST_POWER + 50  # what is smaller counts as 0, before it turns subnormal and slow


@kernel
def responsibilities(
    rows: Floats, means: Floats, whiteners: Floats, precisions: Floats, peaks: Floats, out: Floats
) -> float:
    """Fills `out`, which has a row for each component, and returns the log-likelihood.

    A whitener is the inverse of the covariance's Cholesky factor, or only its diagonal as a single row. `peaks` has
    the logarithm of each component's weight times its density at its mean.
    """
    width, is_diagonal = rows.shape[1], whiteners.shape[1] == 1
    values, centred = np.zeros((width, _ROOM)), np.zeros((width, _ROOM))
    logs, room, lacking = np.zeros((len(means), _CHUNK)), np.zeros((2, _CHUNK)), np.zeros(_CHUNK, np.int64)
    gaps, likelihood = room_for_gaps(precisions[0]), 0.0
    for first in range(0, len(rows), _CHUNK):
        size, incomplete = min(_CHUNK, len(rows) - first), int64(0)
        for slot in range(size):
            for axis in range(width):
                values[axis, slot] = rows[np.uint64(first + slot), axis]
        for slot in range(size if has_gaps(rows[first : first + size]) else 0):
            lacking[incomplete] = slot
            incomplete += has_gaps(rows[first + slot : first + slot + 1])
        for component in range(len(means)):
            own = logs[component]
            for slot in range(_CHUNK):
                own[slot] = 2 * peaks[component]
            if is_diagonal and not incomplete:
                _subtract_scaled(values, means[component], whiteners[component, 0], size, own)
                continue
            _centre(values, means[component], size, centred)
            for slot in lacking[:incomplete]:
                own[slot] += 2 * complete(centred, slot, precisions[component], gaps)[1]
            if is_diagonal:
                _subtract_scaled(centred, np.zeros(width), whiteners[component, 0], size, own)
            else:
                _subtract_whitened(centred, whiteners[component], width, size, own)
        likelihood += _normalise(logs, size, room[0], room[1], out, first)
    return likelihood


@inner
def _centre(values: Floats, mean: Floats, size: int, out: Floats) -> None:
    for axis in range(len(mean)):
        middle = mean[axis]
        for slot in range(size):
            out[axis, slot] = values[axis, slot] - middle


@inner
def _subtract_scaled(values: Floats, mean: Floats, factors: Floats, size: int, out: Floats) -> None:
    for slot in range(0, size, 2 * LANES):
        left, right = load(out, slot), load(out, slot + LANES)
        for axis in range(len(mean)):
            middle, factor, place = spread(mean[axis]), spread(factors[axis]), axis * _ROOM + slot
            one, two = (load(values, place) - middle) * factor, (load(values, place + LANES) - middle) * factor
            left, right = left - one * one, right - two * two
        store(out, slot, left)
        store(out, slot + LANES, right)


@inner
def _subtract_whitened(centred: Floats, whitener: Floats, width: int, size: int, out: Floats) -> None:
    """Four rows of the whitener at a time, whose sums stay in registers."""
    for slot in range(0, size, LANES):
        total = load(out, slot)
        for row in range(0, width, STRIDE):
            a = b = c = d = spread(0.0)
            four = whitener[row:]
            for axis in range(min(row + STRIDE, width)):
                value = load(centred, axis * _ROOM + slot)
                a, b = a + spread(four[0, axis]) * value, b + spread(four[1, axis]) * value
                c, d = c + spread(four[2, axis]) * value, d + spread(four[3, axis]) * value
            total = total - (a * a + b * b) - (c * c + d * d)
        store(out, slot, total)


@inner
def _normalise(logs: Floats, size: int, tops: Floats, totals: Floats, out: Floats, first: int) -> float:
    """From twice the logarithms of the joint densities."""
    for slot in range(size):
        tops[slot], totals[slot] = -np.inf, 0.0
    for component in range(len(logs)):
        for slot in range(size):
            tops[slot] = max(tops[slot], logs[component, slot])
    for component in range(len(logs)):
        for slot in range(size):
            power = (logs[component, slot] - tops[slot]) / 2
            share = exp(power)
            share = share if power > _LEAST_POWER else 0.0
            logs[component, slot], totals[slot] = share, totals[slot] + share
    likelihood = 0.0
    for slot in range(size):
        likelihood += tops[slot] / 2 + math.log(totals[slot])
        totals[slot] = 1 / totals[slot]
    for component in range(len(logs)):
        shares = out[component, first:]
        for slot in range(size):
            shares[slot] = logs[component, slot] * totals[slot]
    return likelihood
