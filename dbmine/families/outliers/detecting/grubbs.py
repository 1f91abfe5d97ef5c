"""Grubbs (1969), "Procedures for detecting outlying observations in samples": two-sided, and repeated."""

import math

import numpy as np
from scipy import special

from dbmine.core.jobs import Job
from dbmine.families.outliers.detecting.bands import Band, Rule, about_mean, sorted_bands
from dbmine.points.outliers import few
from dbmine.points.points import Points
from dbmine.proximity.metric import Floats
from dbmine.tallies.ordered import Ordered

_USUAL_ALPHA = 0.05
_FIRST_STEP, _LONGEST_STEP = 16, 1 << 16
_HEADROOM = 1e100  # the range in the units of the sums, so that neither its square nor a tiny value's is lost


def rule(history: Points, alpha: float | None) -> Rule:
    level = alpha or _USUAL_ALPHA

    def band(axis: int, values: Ordered) -> Band:
        fewest = 2 if alpha else max(len(values) - few(len(values)), 2)
        count, mean, spread = _cleaned(history.job, values, level, fewest)
        # The test rejects one more value just where it is so many of the others' standard deviations from their mean.
        multiple = float(_t(np.array(count + 1.0), level)) * math.sqrt(1 + 1 / count)
        return about_mean(history, axis, mean, spread, multiple)

    return Rule(sorted_bands(history, 3, band), 1, alpha is None)


def _t(counts: Floats, alpha: float) -> Floats:
    return -special.stdtrit(counts - 2, alpha / (2 * counts))


def _cleaned(job: Job, values: Ordered, alpha: float, fewest: int) -> tuple[int, float, float]:
    """The count, mean and standard deviation of the values that the test leaves.

    Taking a gross value out of a sum would leave only its rounding error. So each round sums the middle afresh, and
    adds on the few values at either end that it may remove.
    """
    step = _FIRST_STEP
    while values[0] < values[-1]:
        job.report("testing extreme values")
        count, middle = len(values), values[len(values) // 2]
        step, unit = min(step, count // 2), max((values[-1] - values[0]) / _HEADROOM, 1e-300)
        inner = ((block - middle) / unit for block in values.part(step, count - step).blocks())
        core = sum((np.array([block.sum(), block @ block]) for block in inner), np.zeros(2))
        lows, highs = (values.read(0, step) - middle) / unit, (values.read(count - step, count)[::-1] - middle) / unit
        low_sums, high_sums = (np.cumsum([end[::-1], end[::-1] ** 2], axis=1).T[::-1] for end in (lows, highs))
        counts = np.arange(count, count - step, -1.0)
        criticals = (counts - 1) / np.sqrt(counts * (1 + (counts - 2) / _t(counts, alpha) ** 2))
        low = high = 0
        for left, critical in zip(range(count, 0, -1), criticals.tolist(), strict=False):
            total, squares = (core + low_sums[low] + high_sums[high]).tolist()
            mean, spread = total / left, math.sqrt(max(squares - total * total / left, 0) / (left - 1))
            below, above = mean - lows[low], highs[high] - mean
            if left <= fewest or not max(below, above) > critical * spread > 0:
                return left, middle + mean * unit, spread * unit
            low, high = (low + 1, high) if below > above else (low, high + 1)
        values, step = values.part(low, count - high), min(8 * step, _LONGEST_STEP)
    return len(values), values[0], 0.0
