"""Fisher's exact test, for many 2 x 2 tables at once."""

import math

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, helper, kernel

_TABULATED = 1 << 14


@kernel
def upper_tail(joint: Ints, first: Ints, second: Ints, total: int) -> Floats:
    """The chance that `first` and `second` rows out of `total` share at least `joint`, if independent."""
    known = np.empty(min(total + 1, _TABULATED, 8 * len(joint)))
    for number in range(len(known)):
        known[number] = math.lgamma(number + 1.0)
    chances = np.empty(len(joint))
    for index in range(len(joint)):
        a, b = first[index], second[index]
        if index and (joint[index], a, b) == (joint[index - 1], first[index - 1], second[index - 1]):
            chances[index] = chances[index - 1]
            continue
        # Sum the tail that falls away from the mean; the lower one is the upper one of the complement.
        is_upper = joint[index] * 1.0 * total > a * 1.0 * b
        k = joint[index] if is_upper else a - joint[index] + 1
        b = b if is_upper else total - b
        tail = 0.0
        if k <= min(a, b):
            term = tail = 1.0
            for step in range(k, min(a, b)):
                term *= (1.0 * (a - step) * (b - step)) / ((step + 1.0) * (total - a - b + step + 1))
                tail += term
                if term < 1e-16 * tail:
                    break
            ways = _log_choose(known, a, k) + _log_choose(known, total - a, b - k)
            tail *= math.exp(ways - _log_choose(known, total, b))
        chances[index] = min(tail, 1.0) if is_upper else 1.0 - tail
    return chances


@helper
def _log_choose(known: Floats, n: int, k: int) -> float:
    if n < len(known):
        return float(known[n] - known[k] - known[n - k])
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
