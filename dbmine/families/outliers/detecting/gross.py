"""Every default flags a gross value, though small samples mask it, bounded distances mute it and trees may miss it."""

import functools

import numpy as np

from dbmine.families.outliers.detecting.bands import Band, Rule, fenced, sorted_bands
from dbmine.families.outliers.detecting.wording import from_box
from dbmine.points.outliers import Verdict
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.tallies.ordered import Ordered

_REACH = 20  # in widths of the middle values
_TAIL, _FEWEST_VALUES = 20, 6  # one value in so many on either side is not of the middle, and at least one
_PROBED_ROWS, _PROBED_TAIL = 2000, 8
_BY_DIFFERENCES = ("euclidean", "manhattan", "chebyshev", "minkowski", "mixed")


def with_gross(verdict: Verdict, points: Points, history: Points) -> Verdict:
    """Also flags the rows with a number far beyond the middle 90% of its column. The scores stay the method's."""
    if not (axes := _suspects(points, history)):
        return verdict

    def band(axis: int, values: Ordered) -> Band:
        count = len(values)
        tail = max(count // _TAIL, 1)
        while tail > 1 and values[tail] == values[count - 1 - tail]:  # else all of a sparse column would be gross
            tail //= 2
        low, high = values[tail], values[count - 1 - tail]
        words = functools.partial(from_box, history, axis, low=low, high=high, share=1 - 2 * tail / count)
        return fenced(history, axis, low, high, words, _REACH)

    gross = Rule(sorted_bands(history, _FEWEST_VALUES, band, axes), _REACH, is_default=True).verdict(points, history)
    is_added = gross.is_outlier & ~verdict.is_outlier

    def reasons(rows: Ints) -> list[str]:
        texts = np.array(verdict.reasons(rows), object)
        texts[is_added[rows]] = gross.reasons(rows[is_added[rows]])
        return list(texts)

    return Verdict(verdict.scores, verdict.is_outlier | is_added, reasons)


def _suspects(points: Points, history: Points) -> list[int]:
    """The columns worth sorting. The middle of a few rows, taken narrower, rules out most."""
    space, count = history.space, min(history.count, _PROBED_ROWS)
    if space.metric not in _BY_DIFFERENCES:
        return []
    rows = np.random.default_rng(0).integers(0, history.count, count) if count < history.count else np.arange(count)
    probed = np.sort(history.raw.take(rows), axis=0)
    counts, axes = (~np.isnan(probed)).sum(axis=0), np.arange(history.raw.width)
    tails = np.minimum(np.maximum(counts // _PROBED_TAIL, 1), counts // 2)
    low, high = probed[tails, axes], probed[counts - 1 - tails, axes]
    reach = _REACH * (high - low)
    is_clear = (points.raw.extent.least >= low - reach) & (points.raw.extent.greatest <= high + reach)
    is_clear &= (count == history.count) | (counts >= _PROBED_ROWS // 4)
    unmeasured = space.ordinal | space.asymmetric | space.ratio
    return [
        axis
        for axis, column in enumerate(space.numbers)
        if not is_clear[axis] and column not in unmeasured and space.weights.get(column, 1)
    ]
