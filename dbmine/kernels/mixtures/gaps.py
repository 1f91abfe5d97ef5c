"""What a Gaussian expects of the values that a row lacks.

With the precision P, the missing part m of a centred row has the covariance inv(P[m, m]), and the mean
-inv(P[m, m]) P[m, o] z[o] given the observed part o. So a row costs only the cube of its gaps.
A diagonal precision is a single row.
"""

import math
from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, helper, inner

_LOG_TAU = math.log(2 * math.pi)


class Gaps(NamedTuple):
    """Room for one row."""

    axes: Ints
    covariance: Floats  # as the precision, it may be a single row
    pulls: Floats


@helper
def room_for_gaps(precision: Floats) -> Gaps:
    width = precision.shape[1]
    return Gaps(np.zeros(width, np.int64), np.zeros(precision.shape), np.zeros(width))


@helper
def has_gaps(rows: Floats) -> bool:
    values, found = rows.ravel(), False
    for place in range(len(values)):
        found |= np.isnan(values[place])
    return found


@inner
def complete(centred: Floats, slot: int, precision: Floats, gaps: Gaps) -> tuple[int, float]:
    """Fills `gaps`, and the gaps of the column `slot` with their means.

    Returns their number, and what turns the logarithm of the completed row's density into that of its marginal.
    """
    axes, covariance, pulls = gaps
    count, width = 0, len(axes)
    for axis in range(width):
        if np.isnan(centred[axis, slot]):
            axes[count], centred[axis, slot] = axis, 0.0
            count += 1
    logarithm = 0.0
    if len(precision) == 1:
        for gap in range(count):
            covariance[0, gap] = 1 / precision[0, axes[gap]]
            logarithm += math.log(precision[0, axes[gap]])
        return count, (count * _LOG_TAU - logarithm) / 2
    for gap in range(count):
        pull = 0.0
        for axis in range(width):
            pull -= precision[axes[gap], axis] * centred[axis, slot]
        pulls[gap] = pull
        for other in range(count):
            covariance[gap, other] = precision[axes[gap], axes[other]]
    logarithm = _invert(covariance, count)
    for gap in range(count):
        for other in range(count):
            centred[axes[gap], slot] += covariance[gap, other] * pulls[other]
    return count, (count * _LOG_TAU - logarithm) / 2


@inner
def _invert(matrix: Floats, size: int) -> float:
    """Gauss-Jordan in place, on a positive definite corner. Returns the logarithm of its determinant."""
    logarithm = 0.0
    for at in range(size):
        pivot = matrix[at, at]
        logarithm += math.log(pivot)
        matrix[at, at] = 1.0
        for column in range(size):
            matrix[at, column] /= pivot
        for row in range(size):
            if row != at:
                factor, matrix[row, at] = matrix[row, at], 0.0
                for column in range(size):
                    matrix[row, column] -= factor * matrix[at, column]
    return logarithm
