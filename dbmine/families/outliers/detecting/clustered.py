"""He, Xu and Deng (2003), "Discovering cluster-based local outliers", with distances relative to their cluster's."""

import math

import numpy as np
from numpy.typing import NDArray

from dbmine.families.clusters.centres.fitting import Partition, fitted, weigh_categories
from dbmine.families.outliers.detecting.gross import with_gross
from dbmine.families.outliers.detecting.wording import amount
from dbmine.points.clusters import Clusters
from dbmine.points.outliers import ThinHistoryError, Verdict, beyond, contrasts, exceeds
from dbmine.points.points import Points
from dbmine.points.shortages import TooFewPointsError
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_USUAL_K, _RESTARTS, _TOLERANCE = 8, 3, 1e-4
_ONE_COLUMN_REACH = 3.0  # distances vary less about their mean, the more columns they have
_RESIDUE = 1e-14  # what undoing a shift may leave of 0, as a share of the shift
_ROUNDING = 1e-12  # of a centre, as a share of its size


class LargeClusters:
    def __init__(self, history: Points, k: int | None, seed: int, small_fraction: float, size_ratio: float) -> None:
        self._history = history
        history.job.require(40 * history.count, f"scoring {history.count:,} rows", "give a sample as fit_on")
        found = _partition(history, k, seed)
        self._centres, self._sizes = found.centres, Clusters(found.labels, centres=found.centres).counts()
        self._traits = None
        if history.raw.has_gaps and history.space.numbers:
            self._traits = _traits(history, found.centres)
            self._sizes = np.minimum(self._sizes, _support(history, found, self._traits))
        self._is_small = _are_small(self._sizes, small_fraction, size_ratio)
        self._large = np.flatnonzero(~self._is_small & (self._sizes > 0))
        self._measured = distances, nearest, own = self._measure(history)
        is_member = own == nearest
        sums, counts = (np.bincount(own[is_member], part, len(self._sizes)) for part in (distances[is_member], None))
        self._usual = np.where(sums > 0, sums / np.maximum(counts, 1), distances.mean())

    def verdict(self, points: Points, threshold: float | None) -> Verdict:
        history = self._history
        distances, nearest, own = self._measured if points is history else self._measure(points)

        def score(rows: Points) -> Floats:
            far, cluster = self._measured[:2] if rows is history else (distances, nearest)
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.where(far == 0, 0, far / self._usual[cluster])

        def reasons(rows: Ints) -> list[str]:
            centres = history.scaling.undo(self._centres)
            centres[np.abs(centres) < _RESIDUE * np.abs(history.scaling.shifts)] = 0
            columns = contrasts(points, history, rows, centres[nearest[rows]])
            places = map(self._place, scores[rows].tolist(), own[rows].tolist(), nearest[rows].tolist())
            return [f"{place}: {facts}" for place, facts in zip(places, columns, strict=True)]

        varying = max(int((history.raw.extent.least < history.raw.extent.greatest).sum()), 1)
        cutoff = 1 + _ONE_COLUMN_REACH / math.sqrt(varying) if threshold is None else threshold
        scores, is_outlier = beyond(points, history, score, cutoff, rises=threshold is None)
        verdict = Verdict(scores, is_outlier | (self._is_small[own] & exceeds(scores, cutoff)), reasons)
        return with_gross(verdict, points, history) if threshold is None else verdict

    def _measure(self, points: Points) -> tuple[Floats, NDArray[np.int32], NDArray[np.int32]]:
        """Of each point: the distance to the nearest large cluster, which that is, and which is the nearest of all."""
        distances, (nearest, own) = np.empty(points.count), np.empty((2, points.count), np.int32)
        least = _ROUNDING * np.abs(self._centres).max(axis=1)

        def measure(start: int, block: Floats) -> None:
            rows, to_all = slice(start, start + len(block)), self._history.metric.between(self._centres, block)
            if self._traits is not None:
                to_all[np.isnan(block[:, self._traits]).T & self._is_small[:, None]] = np.inf
            own[rows], nearest[rows] = to_all.argmin(axis=0), self._large[to_all[self._large].argmin(axis=0)]
            found = to_all[nearest[rows], np.arange(len(block))]
            distances[rows] = np.select([np.isinf(found), found > least[nearest[rows]]], [np.nan, found])

        points.scaled.map(measure)
        return distances, nearest, own

    def _place(self, score: float, own: int, nearest: int) -> str:
        far = f"{amount(score)} times the usual distance" if score < math.inf else "away"
        if own == nearest:
            return f"{far} from the centre of its cluster of {self._sizes[own]:,} rows"
        return f"in a small cluster of {self._sizes[own]:,}, {far} from one of {self._sizes[nearest]:,} rows"


def _partition(points: Points, k: int | None, seed: int) -> Partition:
    wanted, gamma = k or min(_USUAL_K, math.isqrt(points.count // 2)), weigh_categories(points, None)
    while True:
        try:
            return fitted(points, wanted, restarts=_RESTARTS, tolerance=_TOLERANCE, seed=seed, gamma=gamma)
        except TooFewPointsError as error:
            if k:
                raise ThinHistoryError(str(error)) from error
            wanted -= 1


def _traits(points: Points, centres: Floats) -> Ints:
    """For each cluster, the number that sets it apart most."""
    with np.errstate(divide="ignore", invalid="ignore"):
        departures = np.abs(points.scaling.undo(centres) - points.raw.extent.means) / points.raw.deviations[1]
    traits: Ints = np.nan_to_num(departures[:, : len(points.space.numbers)], nan=-1, posinf=-1).argmax(axis=1)
    return traits


def _support(points: Points, found: Partition, traits: Ints) -> Ints:
    """The clusters' sizes, going by the rows that have their traits. Others join even a lone outlier by chance."""

    def count(start: int, block: Floats) -> Ints:
        labels = found.labels[start : start + len(block)]
        return np.bincount(labels[~np.isnan(block[np.arange(len(block)), traits[labels]])], minlength=len(traits))

    having, overall = np.sum(points.raw.map(count), axis=0), np.maximum(points.raw.extent.counts[traits], 1)
    return np.where(having > 0, np.where(having > 1, having * points.count // overall, 1), points.count).astype(int)


def _are_small(sizes: Ints, small_fraction: float, size_ratio: float) -> NDArray[np.bool_]:
    ascending = np.sort(sizes)
    held = np.cumsum(ascending)[ascending.searchsorted(sizes, "right") - 1]
    is_small: NDArray[np.bool_] = ~exceeds(held.astype(float), small_fraction * sizes.sum()) & (
        sizes * size_ratio <= sizes.max()
    )
    is_small[sizes == 1] = small_fraction > 0 and sizes.max() > 1
    return is_small
