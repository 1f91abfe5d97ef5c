"""Finds the nearest points, exactly. Of equally near ones the earlier comes first."""

from typing import NamedTuple

import numpy as np

from dbmine.core.jobs import Job
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats, Metric, targets

_PAIRS_AT_ONCE = 1 << 18


class Neighbours(NamedTuple):
    """A row for each query, from the nearest on. Where too few points can be compared with it, -1 and infinity."""

    places: Ints
    distances: Floats


class Search:
    def __init__(self, metric: Metric, points: Floats) -> None:
        self._metric, self._targets, self._count = metric, targets(points), len(points)

    def nearest(self, queries: Floats, k: int, own: Ints | None = None) -> Neighbours:
        """`own` has the place of each query among the points, which is no neighbour. Threads may call this at once."""
        found = Neighbours(np.full((len(queries), k), -1), np.full((len(queries), k), np.inf))
        step, kept = max(_PAIRS_AT_ONCE // self._count, 1), min(k, self._count)
        for start in range(0, len(queries), step):
            rows = slice(start, start + step)
            distances = np.empty((len(queries[rows]), self._count))
            self._metric.fill(queries[rows], self._targets, 0, distances)
            if own is not None:
                distances[np.arange(len(distances)), own[rows]] = np.inf
            order = np.argsort(distances, axis=1, kind="stable")[:, :kept]
            found.distances[rows, :kept] = np.take_along_axis(distances, order, axis=1)
            found.places[rows, :kept] = np.where(np.isfinite(found.distances[rows, :kept]), order, -1)
        return found


def nearest(job: Job, metric: Metric, points: Floats, k: int, queries: Floats | None = None) -> Neighbours:
    """For all queries, on all threads. By default they are the points, of which none is its own neighbour."""
    asked = points if queries is None else queries
    job.require(32 * len(asked) * k + points.nbytes, f"{k:,} neighbours of {len(asked):,} rows", "ask for fewer")
    search = Search(metric, points)

    def work(start: int) -> Neighbours:
        block = asked[start : start + 1024]
        return search.nearest(block, k, np.arange(start, start + len(block)) if queries is None else None)

    return Neighbours(*map(np.concatenate, zip(*job.map(work, range(0, len(asked), 1024)), strict=True)))
