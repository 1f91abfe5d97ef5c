"""How likely each component is to have made each row. Rows are turned into columns, along which all loops run."""

import math

import numpy as np

from dbmine.kernels.compiling import Floats, inner, int64, kernel, summing
from dbmine.kernels.elementary import LARGEST_POWER, exp
from dbmine.kernels.mixtures.gaps import complete, room_for_gaps

STRIDE = 4  # whiteners are padded with zeros to a multiple of this
_CHUNK = 128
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
    values, centred = np.zeros((width, _CHUNK)), np.zeros((whiteners.shape[2], _CHUNK))
    logs, room, lacking = np.zeros((len(means), _CHUNK)), np.zeros((2, _CHUNK)), np.zeros(_CHUNK, np.int64)
    gaps, likelihood = room_for_gaps(precisions[0]), 0.0
    for first in range(0, len(rows), _CHUNK):
        size, incomplete = min(_CHUNK, len(rows) - first), int64(0)
        for slot in range(size):
            has_gap = False
            for axis in range(width):
                value = rows[np.uint64(first + slot), axis]
                values[axis, slot] = value
                has_gap |= np.isnan(value)
            lacking[incomplete] = slot
            incomplete += has_gap
        for component in range(len(means)):
            own = logs[component]
            for slot in range(size):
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
                _subtract_whitened(centred, whiteners[component], width, size, room[0], room[1], own)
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
    for axis in range(0, len(mean), 2):
        other = min(axis + 1, len(mean) - 1)
        middle, factor = mean[axis], factors[axis]
        other_middle, other_factor = mean[other], factors[other] * (other > axis)
        for slot in range(size):
            one, two = (values[axis, slot] - middle) * factor, (values[other, slot] - other_middle) * other_factor
            out[slot] -= one * one + two * two


@summing
def _subtract_whitened(
    centred: Floats, whitener: Floats, width: int, size: int, upper: Floats, lower: Floats, out: Floats
) -> None:
    """Two rows of the whitener by four of its columns at a time, which stay in registers."""
    for row in range(0, width, 2):
        for slot in range(size):
            upper[slot] = lower[slot] = 0.0
        for axis in range(0, row + 2, STRIDE):
            one, two = whitener[row, axis:], whitener[row + 1, axis:]
            a, b, c, d, e, f, g, h = one[0], one[1], one[2], one[3], two[0], two[1], two[2], two[3]
            four = centred[axis:]
            for slot in range(size):
                w, x, y, z = four[0, slot], four[1, slot], four[2, slot], four[3, slot]
                upper[slot] = upper[slot] + a * w + b * x + c * y + d * z
                lower[slot] = lower[slot] + e * w + f * x + g * y + h * z
        for slot in range(size):
            out[slot] -= upper[slot] * upper[slot] + lower[slot] * lower[slot]


@inner
def _normalise(logs: Floats, size: int, tops: Floats, totals: Floats, out: Floats, first: int) -> float:
    """From twice the logarithms of the joint densities."""
    for slot in range(size):
        tops[slot], totals[slot] = -np.inf, 0.0
    for own in logs:
        for slot in range(size):
            tops[slot] = own[slot] if own[slot] > tops[slot] else tops[slot]
    for own in logs:
        for slot in range(size):
            power = (own[slot] - tops[slot]) / 2
            own[slot] = exp(power) * (power > _LEAST_POWER)
            totals[slot] += own[slot]
    likelihood = 0.0
    for slot in range(size):
        likelihood += tops[slot] / 2 + math.log(totals[slot])
        totals[slot] = 1 / totals[slot]
    for component in range(len(logs)):
        shares = out[component, first:]
        for slot in range(size):
            shares[slot] = logs[component, slot] * totals[slot]
    return likelihood
