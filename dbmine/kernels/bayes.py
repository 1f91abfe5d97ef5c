"""The loops of naive Bayes."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, kernel

_FARTHEST = 1e100


@kernel
def add_class_moments(numbers: Floats, labels: Codes, weights: Floats, centers: Floats, sums: Floats) -> None:
    """To sums[column, class]: the weight of the finite values, and their shifted sum and sum of squares."""
    # Row by row, as down a column each addition would wait for the one before.
    for row in range(len(labels)):
        label, weight = np.uint32(labels[row]), weights[row]
        for column in range(len(numbers)):
            if np.isfinite(numbers[column, row]):
                shifted = numbers[column, row] - centers[column]
                sums[column, label, 0] += weight
                sums[column, label, 1] += weight * shifted
                sums[column, label, 2] += weight * shifted * shifted


@kernel
def log_joints(
    numbers: Floats, codes: Codes, which: Codes, priors: Floats, bells: Floats, starts: Ints, tables: Floats
) -> Floats:
    """The logarithm of each class's prior times the likelihoods of each row's values.

    `priors` is [class, model], `bells` is [class, column, model] with a mean, a steepness and the logarithm of the
    peak, and `tables` is [class, entry], where a model's entries for a column begin at starts[column, model].
    """
    result = np.empty((len(priors), len(which)))
    for label in range(len(priors)):
        out, table = result[label], tables[label]
        for row in range(len(out)):
            out[row] = priors[label, which[row]]
        for column in range(len(numbers)):
            values, own = numbers[column], bells[label, column]
            for row in range(len(out)):
                model = which[row]
                away = min(abs(values[row] - own[model, 0]) * own[model, 1], _FARTHEST)
                out[row] += own[model, 2] - away * away if np.isfinite(values[row]) else 0.0
        for column in range(len(codes)):
            for row in range(len(out)):
                if codes[column, row] >= 0:
                    out[row] += table[starts[column, which[row]] + codes[column, row]]
    return result
