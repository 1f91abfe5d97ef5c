"""The fences of Tukey (1977), "Exploratory data analysis": about the quartiles, or about his further letter values."""

from typing import NamedTuple

import numpy as np

from dbmine.families.outliers.detecting.bands import Band, Rule, fenced, sorted_bands
from dbmine.families.outliers.detecting.wording import from_box
from dbmine.points.points import Points
from dbmine.tallies.ordered import Ordered
from dbmine.tallies.ranked import quantiles

_REACH = 1.5
_QUARTER, _THINNEST_TAIL = 1 / 4, 1 / 32
_ALLOWED_SHARE, _ALLOWED_ROWS = 0.02, 3


class _Box(NamedTuple):
    tail: float  # the share of the values on either side
    low: float
    high: float
    flagged: int

    @classmethod
    def of(cls, values: Ordered, tail: float) -> "_Box":
        low, high = quantiles(lambda ranks: np.array([values[at] for at in ranks]), len(values), [tail, 1 - tail])
        reach = _REACH * (high - low)
        first, end = values.ranks(np.array([low - reach, np.nextafter(high + reach, np.inf)]))
        return cls(tail, float(low), float(high), len(values) - int(end - first))

    @property
    def width(self) -> float:
        return self.high - self.low


def rule(history: Points, threshold: float | None) -> Rule:
    cutoff = _REACH if threshold is None else threshold
    allowance = max(max(_ALLOWED_SHARE * history.count, _ALLOWED_ROWS) / history.raw.width, 1)

    def band(axis: int, values: Ordered) -> Band:
        box, is_crowded = _widened(values, allowance if threshold is None else np.inf)

        def words(value: float) -> str:
            return from_box(history, axis, value, box.low, box.high, 1 - 2 * box.tail)

        return fenced(history, axis, box.low, box.high, words, cutoff)._replace(is_crowded=is_crowded)

    return Rule(sorted_bands(history, 1, band), cutoff, threshold is None)


def _widened(values: Ordered, allowance: float) -> tuple[_Box, bool]:
    """The box, and whether it still flags too many values that do not stand apart."""
    box = _Box.of(values, _QUARTER)
    while box.flagged > allowance and (box.tail > _THINNEST_TAIL or not box.width):
        wider = _Box.of(values, box.tail / 2)
        if wider.width > box.width > 0 and wider.flagged == box.flagged:
            return box, False
        box = wider
    return box, box.flagged > allowance
