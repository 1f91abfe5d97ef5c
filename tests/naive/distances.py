"""Distances between two rows, a column at a time. None is missing."""

import math


def minkowski(a, b, p, weights=None):
    weights = weights or [1] * len(a)
    shared = [(w, abs(x - y)) for w, x, y in zip(weights, a, b, strict=True) if None not in (x, y) and w]
    if not shared:
        return math.inf
    if p == math.inf:
        return max(w * gap for w, gap in shared)
    return (sum(w * gap**p for w, gap in shared) * sum(weights) / sum(w for w, _ in shared)) ** (1 / p)


def gower(a, b, kinds, weights=None):
    """Each kind is 'number' (on a scale of 0 to 1), 'nominal' or 'asymmetric'."""
    columns = zip(kinds, weights or [1] * len(a), a, b, strict=True)
    shared = [(kind, w, x, y) for kind, w, x, y in columns if None not in (x, y) and w]
    counted = [(kind, w, x, y) for kind, w, x, y in shared if kind != "asymmetric" or x or y]
    if not counted:
        return 0 if shared else math.inf
    terms = {
        "number": lambda x, y: abs(x - y),
        "nominal": lambda x, y: x != y,
        "asymmetric": lambda x, y: not (x and y),
    }
    return sum(w * terms[kind](x, y) for kind, w, x, y in counted) / sum(w for _, w, _, _ in counted)
