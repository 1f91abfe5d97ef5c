"""Turns fitted slopes into what a model keeps, which does not depend on the rough centres of the fit."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, helper, kernel


@kernel
def about_means(
    sums: Floats, centers: Floats, slopes: Floats, degree: int, starts: Ints, classes: int
) -> tuple[Floats, Floats, Floats]:
    """Restate `slopes`, in place, for numbers less their means. A level without rows becomes as good as unseen.

    Gives those means, the mean of each feature's part in each output, and the parts' standard deviation. Where the
    outputs are the logits of so many `classes`, that is taken about their mean, so that the reference does not matter.
    """
    numbers, weight = len(centers) - 1, sums[0, 0]
    features = numbers + len(starts) - 1
    means, usual, spreads = np.zeros(numbers), np.zeros((len(slopes), features)), np.zeros(features)
    together = np.zeros(slopes.shape[1])
    for feature in range(features):
        first = 1 + feature * degree if feature < numbers else starts[feature - numbers]
        end = first + degree if feature < numbers else starts[feature - numbers + 1]
        variance, is_number = 0.0, feature < numbers
        for output in range(len(slopes)):
            own = slopes[output]
            mean, squares = _moments(sums, own, first, end, is_number)
            variance += squares
            for term in range(first, end):
                together[term] += own[term]
                if not is_number and sums[term, 0] == 0:
                    own[term] = mean
            usual[output, feature] = mean
            if is_number:
                means[feature] = centers[feature] + sums[first, 0] / weight
                moved = _shift(own, first, end, means[feature] - centers[feature])
                own[0] += moved
                usual[output, feature] = mean - moved if degree > 1 else 0.0
        if classes:
            variance -= _moments(sums, together, first, end, is_number)[1] / classes
        spreads[feature] = np.sqrt(variance) if 0 < variance < np.inf else 0.0
    return means, usual, spreads


@helper
def _moments(sums: Floats, slopes: Floats, first: int, end: int, is_number: bool) -> tuple[float, float]:
    """The mean and variance of the sum of these terms. No row has two levels of one category."""
    mean = squares = 0.0
    for term in range(first, end):
        mean += slopes[term] * (sums[term, 0] / sums[0, 0])
        for other in range(first if is_number else term, term + 1):
            squares += slopes[term] * (sums[term, other] / sums[0, 0]) * slopes[other] * (1 + (other < term))
    return mean, squares - mean * mean


@helper
def _shift(slopes: Floats, first: int, end: int, step: float) -> float:
    """From a polynomial in x to one in x - step, by Horner's scheme. Gives the constant that this adds."""
    constant = 0.0
    for done in range(first - 1, end - 1):
        for term in range(end - 2, done - 1, -1):
            if term < first:
                constant = slopes[first] * step
            else:
                slopes[term] += slopes[term + 1] * step
    return constant
