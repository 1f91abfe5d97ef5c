"""Binning and splitting by the textbook, over lists."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from scipy.stats import chi2


def entropy(labels):
    return -sum(count / len(labels) * math.log2(count / len(labels)) for count in Counter(labels).values())


def sides(pairs, value):
    return [[label for x, label in pairs if (x > value) == is_right] for is_right in (False, True)]


def best_threshold(pairs):
    """The lowest value after which a split leaves the least entropy, and that entropy."""
    left = {
        value: sum(len(side) * entropy(side) for side in sides(pairs, value)) / len(pairs)
        for value in sorted({x for x, _ in pairs})[:-1]
    }
    return next(((value, bits) for value, bits in left.items() if bits <= min(left.values()) + 1e-12), None)


def mdl_cuts(pairs):
    if not (best := best_threshold(pairs)):
        return []
    value, remaining = best
    whole, (left, right) = [label for _, label in pairs], sides(pairs, value)
    weighed = [len(set(labels)) * entropy(labels) for labels in (whole, left, right)]
    delta = math.log2(3 ** len(set(whole)) - 2) - weighed[0] + weighed[1] + weighed[2]
    if not entropy(whole) - remaining > (math.log2(len(pairs) - 1) + delta) / len(pairs):
        return []
    low, high = [pair for pair in pairs if pair[0] <= value], [pair for pair in pairs if pair[0] > value]
    return [*mdl_cuts(low), (value + min(high)[0]) / 2, *mdl_cuts(high)]


def chimerge_cuts(pairs, most, significance):
    def statistic(*two):
        counts = [Counter(label for _, label in interval) for interval in two]
        both = counts[0] + counts[1]
        cells = [(row[label], Fraction(row.total() * both[label], both.total())) for row in counts for label in both]
        return sum((seen - expected) ** 2 / expected for seen, expected in cells)

    critical = chi2.isf(significance, len({label for _, label in pairs}) - 1)
    intervals = [list(equal) for _, equal in itertools.groupby(sorted(pairs), key=lambda pair: pair[0])]
    scores = [statistic(*two) for two in itertools.pairwise(intervals)]
    while scores and (min(scores) <= critical or len(intervals) > most):
        at = scores.index(min(scores))
        intervals[at : at + 2] = [intervals[at] + intervals[at + 1]]
        scores = [statistic(*two) for two in itertools.pairwise(intervals)]
    return [(low[-1][0] + high[0][0]) / 2 for low, high in itertools.pairwise(intervals)]
