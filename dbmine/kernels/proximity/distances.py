"""Every measure of distance. The targets lie column by column, so that one point meets many in a vector's lanes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Floats, Ints, embedded, helper, inner, kernel

# As `Term` and `Total` in proximity/metric.py number them.
_DIFFERENCE, _MISMATCH, _PRESENCE = range(3)
POWER_SUM, GREATEST, MEAN, COSINE, TANIMOTO = range(5)
_TILE = 256
# What a shared absence weighs: nothing, but that two rows which have only those are equal, and not incomparable.
_TRACE = 1e-290


class Measure(NamedTuple):
    """A `Metric`, for `distance`."""

    terms: NDArray[np.int8]
    weights: Floats
    whole: float  # the weights, added in their order
    total: int
    power: float
    is_plain: bool  # Euclid's, of numbers without gaps


@kernel
def fill_distances(
    points: Floats,
    targets: Floats,
    first: int,
    terms: NDArray[np.int8],
    weights: Floats,
    total: int,
    power: float,
    has_gaps: bool,
    out: Floats,
) -> None:
    """From each point to the targets from `first` on, as many as `out` has columns."""
    sums, shared, others, parts = np.empty(_TILE), np.empty(_TILE), np.empty(_TILE), np.empty(_TILE)
    whole = weights.sum()
    is_partial = has_gaps or (terms == _PRESENCE).any()
    for start in range(0, out.shape[1], _TILE):
        size = min(_TILE, out.shape[1] - start)
        for row in range(len(points)):
            for at in range(size):
                sums[at], shared[at], others[at] = 0.0, 0.0 if is_partial or total >= COSINE else whole, 0.0
            for column in range(len(terms)):
                value, weight, term = points[row, column], weights[column], terms[column]
                values = targets[column, first + start : first + start + size]
                if np.isnan(value) or weight == 0:
                    continue
                if total >= COSINE:
                    _add_products(value, values, weight, sums, shared, others)
                elif total == POWER_SUM and power == 2 and term == _DIFFERENCE and not is_partial:
                    for at in range(size):
                        sums[at] += weight * (values[at] - value) ** 2
                else:
                    _compare(value, values, term, power, parts)
                    _add_parts(parts, size, weight, total == GREATEST, sums)
                    if is_partial:
                        _add_shared(value, values, weight, term == _PRESENCE, shared)
            _finish(sums, shared, others, whole, total, power, out[row, start : start + size])


@helper
def _compare(value: float, values: Floats, term: int, power: float, parts: Floats) -> None:
    """Where a target lacks the value, its part is 0."""
    if term == _DIFFERENCE:
        for at in range(len(values)):
            gap = abs(values[at] - value)
            parts[at] = gap if gap > 0 else 0.0
        if power == 2:
            for at in range(len(values)):
                parts[at] *= parts[at]
        elif power != 1:
            for at in range(len(values)):
                parts[at] **= power
    elif term == _MISMATCH:
        for at in range(len(values)):
            parts[at] = 1.0 if abs(values[at] - value) > 0 else 0.0
    elif value == 0:
        for at in range(len(values)):
            parts[at] = 1.0 if abs(values[at]) > 0 else 0.0
    else:
        for at in range(len(values)):
            parts[at] = 1.0 if values[at] == 0 else 0.0


@helper
def _add_parts(parts: Floats, size: int, weight: float, keeps_greatest: bool, sums: Floats) -> None:
    if keeps_greatest:
        for at in range(size):
            sums[at] = weight * parts[at] if weight * parts[at] > sums[at] else sums[at]
    else:
        for at in range(size):
            sums[at] += weight * parts[at]


@helper
def _add_shared(value: float, values: Floats, weight: float, is_asymmetric: bool, shared: Floats) -> None:
    at_zero = _TRACE if is_asymmetric and value == 0 else weight
    for at in range(len(values)):
        shared[at] += at_zero if values[at] == 0 else weight if values[at] == values[at] else 0.0


@helper
def _add_products(value: float, values: Floats, weight: float, dots: Floats, own: Floats, others: Floats) -> None:
    square = weight * (value * value) + _TRACE
    for at in range(len(values)):
        other = values[at] if values[at] == values[at] else 0.0
        dots[at] += weight * (value * other)  # the same whichever is the point
        own[at] += square if values[at] == values[at] else 0.0
        others[at] += weight * (other * other)


@helper
def _finish(sums: Floats, shared: Floats, others: Floats, whole: float, total: int, power: float, out: Floats) -> None:
    if total >= COSINE:
        for at in range(len(out)):
            out[at] = _unlikeness(sums[at], shared[at], others[at], total)
    elif total == MEAN:
        for at in range(len(out)):
            out[at] = sums[at] / shared[at]
    elif total == GREATEST:
        for at in range(len(out)):
            out[at] = sums[at]
    elif power == 2:
        for at in range(len(out)):
            out[at] = np.sqrt(sums[at] * (whole / shared[at]))
    else:
        for at in range(len(out)):
            out[at] = sums[at] * (whole / shared[at])
        if power != 1:
            for at in range(len(out)):
                out[at] **= 1 / power
    for at in range(len(out)):
        out[at] = out[at] if shared[at] > 0 else np.inf


@embedded
def _unlikeness(dot: float, own: float, other: float, total: int) -> float:
    if own < _TRACE * 1e6 or other == 0:  # a vector of zeros is like another, and unlike all else
        return 0.0 if own < _TRACE * 1e6 and other == 0 else 1.0
    # One root makes equal vectors exactly alike.
    lengths = np.sqrt(own * other) if 1e-300 < own * other < np.inf else np.sqrt(own) * np.sqrt(other)
    likeness: float = dot / (lengths if total == COSINE else own + other - dot)
    return 0.0 if likeness > 1 else 1 - likeness


@embedded
def distance(measure: Measure, points: Floats, row: int, others: Floats, other: int) -> float:
    """What `fill_distances` gives for one pair, to the last bit."""
    if not measure.is_plain:
        return _any_distance(
            points[row], others[other], measure.terms, measure.weights, measure.whole, measure.total, measure.power
        )
    squares = 0.0
    for column in range(points.shape[1]):
        gap = others[other, column] - points[row, column]
        squares += measure.weights[column] * (gap * gap)
    return math.sqrt(squares)


@embedded
def fill_pairs(measure: Measure, points: Floats, others: Floats, pairs: Ints, count: int, out: Floats) -> None:
    """The `distance` of the first `count` columns of `pairs`. Four sums at once do not wait for each other."""
    together = count & ~3 if measure.is_plain else 0
    for at in range(0, together, 4):
        p, q, r, s = points[pairs[0, at]], points[pairs[0, at + 1]], points[pairs[0, at + 2]], points[pairs[0, at + 3]]
        t, u, v, w = others[pairs[1, at]], others[pairs[1, at + 1]], others[pairs[1, at + 2]], others[pairs[1, at + 3]]
        a = b = c = d = 0.0
        for column in range(len(p)):
            weight = measure.weights[column]
            a, b = a + weight * (t[column] - p[column]) ** 2, b + weight * (u[column] - q[column]) ** 2
            c, d = c + weight * (v[column] - r[column]) ** 2, d + weight * (w[column] - s[column]) ** 2
        out[at], out[at + 1], out[at + 2], out[at + 3] = math.sqrt(a), math.sqrt(b), math.sqrt(c), math.sqrt(d)
    for at in range(together, count):
        out[at] = distance(measure, points, pairs[0, at], others, pairs[1, at])


@inner
def _any_distance(
    point: Floats, other: Floats, terms: NDArray[np.int8], weights: Floats, whole: float, total: int, power: float
) -> float:
    sums = shared = others = 0.0
    for column in range(len(terms)):
        a, b, weight, term = point[column], other[column], weights[column], terms[column]
        part = abs(b - a)
        if np.isnan(part) or weight == 0:
            continue
        if total >= COSINE:
            sums, others = sums + weight * (a * b), others + weight * (b * b)
            shared += weight * (a * a) + _TRACE
            continue
        if term == _PRESENCE:  # without branches, which flags would mislead
            part = 1.0 * ((a == 0) != (b == 0))
        elif term == _MISMATCH:
            part = 1.0 * (part > 0)
        elif power != 1:
            part = part * part if power == 2 else part**power
        sums = max(sums, weight * part) if total == GREATEST else sums + weight * part
        is_absent = 1.0 * ((term == _PRESENCE) & (abs(a) + abs(b) == 0))
        shared += is_absent * _TRACE + (1 - is_absent) * weight
    if shared == 0:
        return np.inf
    if total >= COSINE:
        return _unlikeness(sums, shared, others, total)
    if total != POWER_SUM:
        return sums / shared if total == MEAN else sums
    sums *= whole / shared
    return math.sqrt(sums) if power == 2 else sums if power == 1 else math.pow(sums, 1 / power)
