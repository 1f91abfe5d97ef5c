"""Distance-based outliers (Knorr and Ng, 1998). Counting a point's neighbours stops once it has enough."""

import math
from fractions import Fraction

import numpy as np

from dbmine.families.outliers.detecting.gross import with_gross
from dbmine.families.outliers.detecting.wording import amount
from dbmine.families.outliers.neighbourhoods.reasons import against_neighbours
from dbmine.points.outliers import ThinHistoryError, Verdict
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import REACH_SLACK, Floats, targets
from dbmine.proximity.search import Search

_REMEDY = "use isolation_forest"
_FEW = 5  # the neighbours that are needed by default, and the most that are ever listed
_SAMPLE = 1000
_USUAL_SHARE = 0.99


def remote_points(points: Points, history: Points, fraction: float | None, distance: float | None) -> Verdict:
    is_own, is_default = points is history, fraction is None and distance is None
    search = Search(points.metric, history.scaled.whole(_REMEDY), points.job)
    queries = points.scaled.whole(_REMEDY)
    needed = _needed(history.count, fraction, is_own)
    places, distances = search.nearest(None if is_own else queries, min(needed, _FEW))
    if distance is None:
        own_needed = _needed(history.count, fraction, is_own=True)
        among = distances if is_own else search.nearest(None, min(own_needed, _FEW)).distances
        distance = _usual_distance(history, among[:, -1], own_needed)
    reach = distance * (1 + REACH_SLACK)
    counts = (distances <= reach).sum(axis=1)
    if needed > _FEW:
        unsure = np.flatnonzero(counts == _FEW)
        counts[unsure] = search.counts(queries[unsure], reach, needed + is_own) - is_own
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        remoteness = np.nan_to_num(1 / (1 + distance / distances[:, -1]))
    scores = np.where(places[:, 0] < 0, np.nan, np.maximum(needed - counts, 0) + remoteness)

    def reasons(rows: Ints) -> list[str]:
        contrasts = against_neighbours(points, history, rows, places[rows])
        return [
            f"{_neighbours(count, needed)} within {amount(distance)}, the nearest row {amount(least)} away: {contrast}"
            for count, least, contrast in zip(counts[rows].tolist(), distances[rows, 0], contrasts, strict=True)
        ]

    verdict = Verdict(scores, counts < needed, reasons)
    return with_gross(verdict, points, history) if is_default else verdict


def _neighbours(count: int, needed: int) -> str:
    return "enough neighbours" if count >= needed else f"{count:,} of {needed:,} needed neighbours"


def _needed(count: int, fraction: float | None, is_own: bool) -> int:
    """The fewest neighbours, other than itself, that leave less than `fraction` of all points far from a point."""
    if fraction is None:
        return max(min(_FEW, count // 10), 1)
    return max(count - math.ceil(Fraction(repr(fraction)) * count) + 1 - is_own, 1)


def _usual_distance(history: Points, listed: Floats, needed: int) -> float:
    """`listed` has how far each point's last listed neighbour is."""
    if needed > _FEW:  # a sample that is spread evenly from dense to sparse regions
        values = history.scaled.whole(_REMEDY)
        count, columns = min(_SAMPLE, len(values)), targets(values)
        rows = np.lexsort((values[:, 0], listed))[(2 * np.arange(count) + 1) * len(values) // (2 * count)]

        def furthest_needed(row: int) -> float:
            history.metric.fill(values[row : row + 1], columns, 0, out := np.empty((1, len(values))))
            return float(np.partition(out[0], needed)[needed])

        listed = np.array(history.job.map(furthest_needed, rows.tolist()))
    if not len(listed := listed[np.isfinite(listed)]):
        raise ThinHistoryError("distance cannot be chosen, as too few rows have values in the same columns; give it")
    lower, upper, usual = np.quantile(listed, [0.25, 0.75, _USUAL_SHARE]).tolist()
    return float(max(usual, upper + 1.5 * (upper - lower)))
