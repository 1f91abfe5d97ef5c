"""Sums and entropies of weights."""

import math

import numpy as np

from dbmine.kernels.compiling import Floats, inner
from dbmine.kernels.trees.layout import (
    SLACK,
)

_TIMES_LOG = np.arange(2048) * np.log2(np.maximum(np.arange(2048), 1))


@inner
def times_log(weight: float) -> float:
    if weight < SLACK:
        return 0.0
    if weight < len(_TIMES_LOG) and weight == int(weight):
        return float(_TIMES_LOG[np.uint64(weight)])
    return weight * math.log2(weight)


@inner
def information(counts: Floats) -> float:
    bits = times_log(sum_of(counts))
    for count in counts:
        bits -= times_log(count)
    return bits


@inner
def sum_of(counts: Floats) -> float:
    total = 0.0
    for count in counts:
        total += count
    return total


@inner
def total_and_most(counts: Floats) -> tuple[float, float]:
    total = most = 0.0
    for count in counts:
        total, most = total + count, max(most, count)
    return total, most


@inner
def are_ones(weights: Floats) -> bool:
    others = 0
    for row in range(len(weights)):
        others += weights[row] != 1.0
    return not others


@inner
def clear(counts: Floats) -> None:
    for place in range(len(counts)):
        counts[place] = 0.0
