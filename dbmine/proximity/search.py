"""Finds the points near others, exactly, by any metric, and without ever holding all pairs.

Equal points are searched once. Bounds only rule points out, so every distance is the one that `Metric.fill` gives.
"""

import functools
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats, Metric

if TYPE_CHECKING:
    from dbmine.proximity.index import Copies, Index
    from dbmine.proximity.sketch import Sketcher

_FEW_POINTS = 128  # to all of which it is quicker to measure
_PAIRS_AT_ONCE = 1 << 16
_NO_INTS, _NO_FLOATS = np.zeros(0, np.int64), np.zeros(0)


class Neighbours(NamedTuple):
    """A row for each query, from the nearest on. Where too few points can be compared with it, -1 and infinity."""

    places: Ints
    distances: Floats


class Search:
    """With a job, it works on that job's threads. Without one, threads may call it at once.

    Where `queries` is None, they are the points themselves.
    """

    def __init__(self, metric: Metric, points: Floats, job: Job | None = None) -> None:
        self._metric, self.points, self._job = metric, np.ascontiguousarray(points), job

    @property
    def copies(self) -> "Copies":
        return self._index.copies

    def nearest(self, queries: Floats | None, k: int, own: Ints | None = None, within: float = np.inf) -> Neighbours:
        """Of equally near points the earlier comes first. `own` has a place for each query that is no neighbour of it.

        By default that is its own, if the queries are the points.
        """
        if queries is not None and k == 1 and own is None and 0 < len(self.points) <= _FEW_POINTS:
            return self._nearest_of_few(queries, within)
        if own is None:
            own = np.arange(len(self.points)) if queries is None else _NO_INTS
        return self._ranked(queries, k, own, -1.0, within, _NO_INTS)

    def nearest_beyond(self, queries: Floats | None, k: int, beyond: float) -> tuple[Neighbours, Ints]:
        """The nearest of those further than `beyond`, and how many distinct points are not."""
        passed = np.zeros(len(self.points if queries is None else queries), np.int64)
        return self._ranked(queries, k, _NO_INTS, beyond, np.inf, passed), passed

    def counts(self, queries: Floats | None, reach: float, enough: int) -> Ints:
        """How many points are within reach of each query, itself included. Counting may stop at `enough`."""
        return self._added(queries, np.array([reach]), self.copies.counts, enough, _NO_FLOATS, 0)[0]

    def sums(
        self, queries: Floats, reaches: Floats, weights: Ints, values: Floats, slope: float
    ) -> tuple[Ints, Floats]:
        """Over the points within each query's reach: the sum of their weights, and their weighted sum of `values`.

        A value counts as at least `slope` times the distance. The points must differ, and equal queries share a reach.
        """
        return self._added(queries, reaches, weights, 1 << 62, values[self._index.tree.rows], slope)

    def components(self, reach: float, is_member: NDArray[np.bool_]) -> tuple[Ints, int]:
        """Numbers the sets of members that steps within reach connect, and counts them. Other points get -1.

        Equal points must all be members, or none.
        """
        from dbmine.kernels.proximity.linking import UNKNOWN, link_within, number_sets

        index = self._index
        is_member, parents = is_member[index.tree.rows], np.arange(len(index.tree.rows))
        leads = np.full(len(index.tree.nodes), UNKNOWN)
        index.walk(index, "linking neighbours", link_within, lambda: (float(reach), is_member, parents, leads))
        count = number_sets(parents, is_member)
        return index.by_row(parents), count

    @functools.cached_property
    def _sketcher(self) -> "Sketcher":
        from dbmine.proximity.sketch import Sketcher

        return Sketcher(self._metric, self.points)

    @functools.cached_property
    def _index(self) -> "Index":
        return self._indexed(self.points)

    def _indexed(self, points: Floats) -> "Index":
        from dbmine.proximity.index import Index

        share = len(points) / len(self.points)
        return Index(self._job, self._metric, self._sketcher, np.ascontiguousarray(points), share)

    def _nearest_of_few(self, queries: Floats, within: float) -> Neighbours:
        from dbmine.kernels.matrices import first_least

        found = Neighbours(np.empty((len(queries), 1), np.int64), np.empty((len(queries), 1)))
        step = _PAIRS_AT_ONCE // len(self.points)

        def work(start: int) -> None:
            block = queries[start : start + step]
            metric = replace(self._metric, has_gaps=bool(np.isnan(block).any() or np.isnan(self.points).any()))
            places, least = first_least(metric.between(self.points, block))
            is_near = (least <= within) & (least < np.inf)
            found.places[start : start + step, 0] = np.where(is_near, places, -1)
            found.distances[start : start + step, 0] = np.where(is_near, least, np.inf)

        starts = range(0, len(queries), step)
        list(self._job.map(work, starts) if self._job else map(work, starts))
        return found

    def _ranked(
        self, queries: Floats | None, k: int, own: Ints, beyond: float, within: float, passed: Ints
    ) -> Neighbours:
        from dbmine.kernels.proximity.nearest import Ranking, find_nearest
        from dbmine.kernels.proximity.walking import LARGEST_LEAF

        count = len(self.points if queries is None else queries)
        if not (count and k and len(self.points)):
            return Neighbours(np.full((count, k), -1), np.full((count, k), np.inf))
        index, asked = self._index, self._index if queries is None else self._indexed(queries)
        if self._job:
            self._job.require(16 * count * k, f"{k:,} neighbours of {count:,} rows", "ask for fewer")
        found = Ranking(np.empty((count, k), np.int64), np.empty((count, k)), passed)

        def arguments() -> tuple[object, ...]:
            shape = (LARGEST_LEAF, k + bool(len(own)))
            best = Ranking(np.empty(shape, np.int64), np.empty(shape), np.empty(LARGEST_LEAF, np.int64))
            return float(beyond), float(within), own, best, found

        asked.walk(index, "finding neighbours", find_nearest, arguments)
        return Neighbours(found.places, found.distances)

    def _added(
        self, queries: Floats | None, reaches: Floats, weights: Ints, enough: int, values: Floats, slope: float
    ) -> tuple[Ints, Floats]:
        from dbmine.kernels.proximity.within import add_within

        if queries is not None and not len(queries):
            return _NO_INTS, _NO_FLOATS
        index, asked = self._index, self._index if queries is None else self._indexed(queries)
        rows, before = asked.tree.rows, np.zeros(len(index.tree.rows) + 1, np.int64)
        np.cumsum(weights[index.tree.rows], out=before[1:])
        counts, sums = np.zeros(len(rows), np.int64), np.zeros(len(rows) * bool(len(values)))
        arguments = (reaches[rows] if len(reaches) > 1 else reaches, before, enough, values, float(slope), counts, sums)
        asked.walk(index, "counting neighbours", add_within, lambda: arguments)
        return asked.by_row(counts), asked.by_row(sums) if len(sums) else sums


def nearest(job: Job, metric: Metric, points: Floats, k: int, queries: Floats | None = None) -> Neighbours:
    """For all queries, on all threads. By default they are the points, of which none is its own neighbour."""
    return Search(metric, points, job).nearest(queries, k)
