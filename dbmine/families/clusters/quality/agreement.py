"""How well two labellings agree: Hubert and Arabie (1985), "Comparing partitions"."""

import numpy as np

from dbmine.points.clusters import Labels


def adjusted_rand(labels: Labels, truth: Labels) -> float | None:
    """Of the points that have both, if there are any. It is worked out in whole numbers, which cannot overflow."""
    has_both = (labels >= 0) & (truth >= 0)
    if not (count := int(has_both.sum())):
        return None
    labels, truth = labels[has_both].astype(np.int64), truth[has_both]
    together, first, second = map(_pairs, (labels * (int(truth.max()) + 1) + truth, labels, truth))
    pairs = count * (count - 1) // 2
    room = pairs * (first + second) - 2 * first * second
    return 2 * (pairs * together - first * second) / room if room else 1.0


def _pairs(labels: Labels) -> int:
    _, sizes = np.unique(labels, return_counts=True)
    return int((sizes * (sizes - 1) // 2).sum())
