"""Sums of products of terms over a block of rows, for least squares and for Newton's method.

A row with a missing or infinite feature adds nothing. `centers` has one for each number, and last the target's.
"""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, helper, int64, kernel
from dbmine.kernels.regression.links import to_counts, to_probabilities
from dbmine.kernels.tiles import TILE, tile_products

_CHUNK = 256  # rows whose terms stay in the nearest cache
_at = np.uint64  # an index that numba need not test for being negative


@kernel
def cross_products(
    numbers: Floats,
    codes: Codes,
    target: Floats,
    weights: Floats,
    centers: Floats,
    degree: int,
    starts: Ints,
    stop: Ints,
) -> tuple[Floats, int]:
    """The weighted sums, and the number of complete rows. `starts` has each category's first term, and the end."""
    sums, complete = np.zeros((1, 1, starts[-1] + 1, starts[-1] + 1)), 0
    values, weighted, entries, kept = _room(starts, len(codes))
    for first in range(0, len(target), _CHUNK):
        if stop[0]:
            break
        size = min(_CHUNK, len(target) - first)
        _expand(numbers, codes, weights, centers, degree, starts, first, size, values, entries, kept)
        own, shifted, products = target[first:], values[starts[0]], weighted[starts[0]]
        for row in range(size):
            shifted[row] = own[row] - centers[-1] if kept[row] > 0 else 0.0
            products[row] = kept[row] * shifted[row]
            complete += kept[row] > 0
        _add_products(values, weighted, entries, kept, starts[0], size, sums[0, 0])
    return sums, complete


@kernel
def derivatives(
    numbers: Floats,
    codes: Codes,
    target: Floats,
    weights: Floats,
    centers: Floats,
    starts: Ints,
    slopes: Floats,
    classes: Ints,
    stop: Ints,
) -> Floats:
    """Of the log-likelihood at `slopes`: the information, with the gradient as the target's products.

    `classes` has the class of each row of `slopes`, or is empty for counts. The target's own square, at
    [0, 0, -1, -1], is minus the log-likelihood, less what does not depend on the slopes.
    """
    outputs, dense, loss = len(slopes), starts[0], 0.0
    sums = np.zeros((outputs, outputs, starts[-1] + 1, starts[-1] + 1))
    values, weighted, entries, kept = _room(starts, len(codes))
    means, rests, curvature = np.zeros((outputs, _CHUNK)), np.zeros((outputs, _CHUNK)), np.zeros(_CHUNK)
    for first in range(0, len(target), _CHUNK):
        if stop[0]:
            break
        size, own, residuals = min(_CHUNK, len(target) - first), target[first:], weighted[dense]
        _expand(numbers, codes, weights, centers, int64(1), starts, first, size, values, entries, kept)
        for output in range(outputs):
            _predict(values, entries, slopes[output], dense, size, means[output])
        if len(classes):
            loss += to_probabilities(means, rests, own, classes, kept, size)
        else:
            loss += to_counts(means[0], own, kept, size)
        for output in range(outputs):
            mean, rest = means[output], rests[output]
            for other in range(output):
                for row in range(size):
                    curvature[row] = -kept[row] * mean[row] * means[other, row]
                _add_products(values, weighted, entries, curvature, dense, size, sums[output, other])
            if len(classes):
                label = classes[output]
                for row in range(size):
                    curvature[row] = kept[row] * mean[row] * rest[row]
                    residuals[row] = kept[row] * (rest[row] if own[row] == label else -mean[row])
            else:
                for row in range(size):
                    curvature[row], residuals[row] = kept[row] * mean[row], kept[row] * (own[row] - mean[row])
            _add_products(values, weighted, entries, curvature, dense, size, sums[output, output])
    sums[0, 0, -1, -1] = loss
    return sums


@helper
def _room(starts: Ints, categories: int) -> tuple[Floats, Floats, Codes, Floats]:
    shape = (starts[0] + TILE, _CHUNK)
    return np.zeros(shape), np.zeros(shape), np.zeros((categories, _CHUNK), np.int32), np.zeros(_CHUNK)


@helper
def _expand(
    numbers: Floats,
    codes: Codes,
    weights: Floats,
    centers: Floats,
    degree: int,
    starts: Ints,
    first: int,
    size: int,
    values: Floats,
    entries: Codes,
    kept: Floats,
) -> None:
    """The values of the numeric terms, the term of each category, and the weights; all 0 in an incomplete row."""
    for row in range(size):
        kept[row] = weights[_at(first + row)]
    for column in range(len(numbers)):
        for row in range(size):
            kept[row] = kept[row] if abs(numbers[column, _at(first + row)]) < np.inf else 0.0
    for column in range(len(codes)):
        start = starts[column]
        for row in range(size):
            code = codes[column, _at(first + row)]
            kept[row], entries[column, row] = kept[row] if code >= 0 else 0.0, start + code if code >= 0 else 0
    for row in range(size):
        values[0, row] = 1.0
    for column in range(len(numbers)):
        term, center = 1 + column * degree, centers[column]
        for row in range(size):
            shifted = numbers[column, _at(first + row)] - center
            values[term, row] = shifted if kept[row] > 0 else 0.0
        for higher in range(term + 1, term + degree):
            for row in range(size):
                values[higher, row] = values[higher - 1, row] * values[term, row]


@helper
def _predict(values: Floats, entries: Codes, slopes: Floats, dense: int, size: int, out: Floats) -> None:
    for row in range(size):
        out[row] = 0.0
    for term in range(dense):
        slope = slopes[term]
        for row in range(size):
            out[row] += slope * values[term, row]
    for column in range(len(entries)):
        for row in range(size):
            out[row] += slopes[_at(entries[column, row])]


@helper
def _add_products(
    values: Floats, weighted: Floats, entries: Codes, weights: Floats, dense: int, size: int, sums: Floats
) -> None:
    """The row `dense` of `values` has the target, and that of `weighted` the target times its weight."""
    target = len(sums) - 1
    for term in range(dense):
        for row in range(size):
            weighted[term, row] = weights[row] * values[term, row]
    for down in range(0, dense + 1, TILE):
        for across in range(0, down + 1, TILE):
            tile = tile_products(weighted, values, down, across, size)
            for term in range(down, min(down + TILE, dense + 1)):
                for other in range(across, min(across + TILE, term + 1)):
                    product = tile[(term - down) * TILE + other - across]
                    sums[term if term < dense else target, other if other < dense else target] += product
    for row in range(size if len(entries) else 0):
        weight, residual = weights[row], weighted[dense, row]
        for column in range(len(entries)):
            entry = _at(entries[column, row])
            sums[target, entry] += residual
            for term in range(dense):
                sums[entry, term] += weighted[term, row]
            for earlier in range(column + 1):
                sums[entry, _at(entries[earlier, row])] += weight
