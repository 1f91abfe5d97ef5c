"""The variances of a growing set of points, and smoothing factors against it. NaN is missing.

A category's variance is that of its levels' indicators, halved, so that unlike levels differ by 1.
"""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inlined, kernel


class State(NamedTuple):
    """The first four have an entry for each column: the numbers, and then the categories."""

    counts: Floats
    means: Floats
    squares: Floats  # the sum of squared deviations
    weights: Floats
    starts: Ints  # where each category's levels begin, and where the last end
    level_counts: Floats


@kernel
def join(rows: Floats, state: State, out: Floats) -> None:
    """Adds each row in turn. `out` gets the dissimilarity before it, and its smoothing factor."""
    counts, means, squares, weights, starts, level_counts = state
    numbers = len(counts) - len(starts) + 1
    for row in range(len(rows)):
        dissimilarity = factor = 0.0
        for column in range(len(counts)):
            value, count = rows[row, column], counts[column]
            variance, share = squares[column] / max(count, 1.0), 1 / (count + 1)
            dissimilarity += weights[column] * variance
            if np.isnan(value):
                continue
            if column < numbers:
                distance = (value - means[column]) ** 2
                means[column] += (value - means[column]) * share
            else:
                level = starts[column - numbers] + int(value)
                distance = _level_distance(level_counts[level], count, variance)
                level_counts[level] += 1
            factor += weights[column] * _factor(distance, count * share, variance)
            squares[column] += distance * count * share
            counts[column] += 1
        out[0, row], out[1, row] = dissimilarity, factor


@kernel
def fill_parts(rows: Floats, state: State, out: Floats) -> None:
    """Each column's part in each row's smoothing factor."""
    counts, means, squares, weights, starts, level_counts = state
    numbers = len(counts) - len(starts) + 1
    for column in range(len(counts)):
        count, mean, weight = counts[column], means[column], weights[column]
        variance, kept = squares[column] / max(count, 1.0), count / (count + 1)
        for row in range(len(rows)):
            value = rows[row, column]
            distance = (value - mean) ** 2
            if column >= numbers and not np.isnan(value):
                distance = _level_distance(level_counts[starts[column - numbers] + int(value)], count, variance)
            out[row, column] = 0.0 if np.isnan(value) else weight * _factor(distance, kept, variance)


@inlined
def _level_distance(alike: float, count: float, variance: float) -> float:
    """Squared, from a level that `alike` points have to the mean."""
    return 1 - alike / max(count, 1.0) - variance


@inlined
def _factor(distance: float, kept: float, variance: float) -> float:
    """n times the rise in the variance, from a squared distance to the mean and n / (n + 1)."""
    return kept * (kept * distance - variance)
