"""The local outlier factor (Breunig, Kriegel, Ng and Sander, 2000), with their k-distinct-distance for duplicates."""

import numpy as np

from dbmine.families.outliers.detecting.gross import with_gross
from dbmine.families.outliers.detecting.wording import amount
from dbmine.families.outliers.neighbourhoods.reasons import against_neighbours
from dbmine.kernels.proximity.within import add_listed
from dbmine.points.outliers import ThinHistoryError, Verdict, beyond
from dbmine.points.points import Points
from dbmine.proximity.index import Copies
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import REACH_SLACK, Floats, Total
from dbmine.proximity.search import Search

_REMEDY = "use isolation_forest"
_PARALLEL = 1e-14  # the cosine distance that rounding may leave between points of one direction
_ROWS_AT_ONCE = 1 << 15
_USUAL_CUTOFF = 2.0


class _Neighbourhoods:
    """Most are a list of k points. One with ties, or with other points at no distance, is searched for each sum."""

    def __init__(self, history: Points, search: Search, weights: Ints, k: int, queries: Floats | None) -> None:
        self._job, self._search, self._weights, self._k = history.job, search, weights, k
        self._is_own = queries is None
        least = _PARALLEL if history.metric.total == Total.COSINE else 0.0
        self.found, passed = search.nearest_beyond(queries, k + 1, least)
        self._job.hold(self, 2 * self.found.distances.nbytes)
        distances = self.found.distances
        self.radii = distances[:, k - 1].copy()
        short = np.flatnonzero(np.isinf(self.radii))
        self.radii[short] = np.nan_to_num(distances[short], posinf=0).max(axis=1, initial=least)
        reaches = self.radii * (1 + REACH_SLACK)
        self._unlisted = np.flatnonzero((distances[:, k] <= reaches) | (passed > self._is_own))
        self._reaches = reaches[self._unlisted]
        self._queries = (search.points if queries is None else queries)[self._unlisted]

    def means(self, values: Floats, slope: float = 0.0) -> Floats:
        """Over each one's rows, of their points' values, or of `slope` times their distances if that is greater."""
        counts, sums = np.empty(len(self.radii), np.int64), np.empty(len(self.radii))

        def add(start: int) -> None:
            own = slice(start, start + _ROWS_AT_ONCE)
            places, distances = self.found.places[own], self.found.distances[own]
            add_listed(places, distances, self._k, self._weights, values, slope, counts[own], sums[own])

        self._job.map(add, range(0, len(sums), _ROWS_AT_ONCE))
        if self._is_own:  # a row's copies are its neighbours
            counts += self._weights - 1
            sums += (self._weights - 1) * values
        rows = self._unlisted
        counts[rows], sums[rows] = self._search.sums(self._queries, self._reaches, self._weights, values, slope)
        if self._is_own:
            counts[rows] -= 1
            sums[rows] -= values[rows]
        with np.errstate(invalid="ignore"):
            return sums / counts

    def factors(self, sparsity: Floats, densities: Floats) -> Floats:
        """Gaps can leave a point with neighbours at no distance alone. It is as dense as they are."""
        return np.where(sparsity == 0, 1, sparsity * self.means(densities))


def local_factors(points: Points, history: Points, k: int, threshold: float | None) -> Verdict:
    values = history.scaled.whole(_REMEDY)
    copies = Copies.of(history.job, history.metric, values)
    firsts = copies.firsts
    if len(firsts) <= k:
        found = f"are only {len(firsts):,}; lower k" if len(firsts) > 1 else "is only one"
        raise ThinHistoryError(f"k := {k} needs at least {k + 1:,} distinct rows, and there {found}")
    search = Search(points.metric, values if len(firsts) == len(values) else values[firsts], points.job)
    weights = copies.counts[firsts]
    known = _Neighbourhoods(history, search, weights, k, None)
    sparsity = known.means(known.radii, slope=1.0)  # the mean reachability distance
    densities = np.divide(1, sparsity, out=np.zeros(len(sparsity)), where=sparsity > 0)
    judged, own = known, copies.spread(firsts, np.arange(len(firsts)))
    past: Floats = known.factors(sparsity, densities)[own]
    scores = past
    if points is not history:
        judged = _Neighbourhoods(history, search, weights, k, points.scaled.whole(_REMEDY))
        own, scores = np.arange(points.count), judged.factors(judged.means(known.radii, slope=1.0), densities)

    def reasons(rows: Ints) -> list[str]:
        places = judged.found.places[own[rows], :k]
        contrasts = against_neighbours(points, history, rows, np.where(places < 0, -1, firsts[places]))
        return [
            f"{amount(score)} times as isolated as its neighbours: {contrast}"
            for score, contrast in zip(scores[rows].tolist(), contrasts, strict=True)
        ]

    def score(rows: Points) -> Floats:
        return past if rows is history else scores

    verdict = Verdict(*beyond(points, history, score, threshold or _USUAL_CUTOFF, rises=threshold is None), reasons)
    return with_gross(verdict, points, history) if threshold is None else verdict
