"""Rousseeuw (1987), "Silhouettes: a graphical aid to the interpretation and validation of cluster analysis".

The points are sorted by cluster. A strip of one cluster's points meets itself and all later points, tile by tile, so
each pair is measured once and memory grows only with the number of points.
"""

from typing import NamedTuple

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.kernels.silhouettes import add_columns, add_rows, finish_products
from dbmine.points.clusters import Labels
from dbmine.points.points import Points
from dbmine.points.sampling import content_order
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats, Metric, targets

_STRIP, _TILE = 256, 512
_STRIPS_PER_THREAD = 8
_WIDE = 8  # from so many columns on, a product of matrices is the quickest way to Euclid's distances
# Roughly what a pair of points costs a thread, in seconds: at least, and for each column.
_PAIR_SECONDS, _COLUMN_SECONDS = 1.5e-9, 2e-10
_HOUR = 3600
_REMEDY = "set silhouette_sample := 10000"


def silhouette(points: Points, labels: Labels, sample: int | None = None, seed: int = 0) -> float | None:
    """The mean over the points, or among a `sample` of them. There is none for fewer than two clusters."""
    job, places = points.job, np.flatnonzero(labels >= 0)
    if sample and sample < len(places):
        order = content_order(points)
        places = order[labels[order] >= 0][np.random.default_rng(seed).choice(len(places), sample, replace=False)]
    sizes = np.bincount(labels[places])
    if len(sizes := sizes[sizes > 0]) < 2:
        return None
    if not sample:
        _refuse_hours(len(places), points.raw.width, job.threads)
    per_point = 8 * (2 * points.raw.width + 2 * _STRIPS_PER_THREAD * job.threads + 12)
    job.require(per_point * len(places), f"the silhouette of {len(places):,} rows", _REMEDY)
    members = points.scaled.take(places[np.argsort(labels[places], kind="stable")])
    within, between = _Pairs(job, points.metric, members, np.cumsum(sizes)).mean_distances()
    with np.errstate(invalid="ignore"):  # a point that is alone, or can be compared with no other cluster, counts 0
        return float(np.nan_to_num((between - within) / np.maximum(within, between)).mean())


def _refuse_hours(count: int, width: int, threads: int) -> None:
    hours = count**2 / 2 * (_PAIR_SECONDS + _COLUMN_SECONDS * width) / threads / _HOUR
    if hours >= 1:
        raise DbmineError(
            f"the exact silhouette compares all pairs of {count:,} rows, which would take about {hours:,.1f} hours; "
            f"{_REMEDY} for an estimate, or silhouette_sample := {count} to wait for it"
        )


class _Strip(NamedTuple):
    start: int
    stop: int
    end: int  # of its cluster


class _Pairs:
    """Its totals have two rows: sums of distances, and how many distances those are."""

    def __init__(self, job: Job, metric: Metric, members: Floats, ends: Ints) -> None:
        self._job, self._metric, self._members, self._ends = job, metric, members, ends
        self._targets, self._count = targets(members), len(members)
        self._squares = None
        if metric.is_euclidean and members.shape[1] >= _WIDE:
            self._targets -= np.median(members[:: self._count // _STRIP + 1], axis=0)[:, None]
            self._squares = np.einsum("ij,ij->j", self._targets, self._targets)

    def mean_distances(self) -> tuple[Floats, Floats]:
        """From each point to the rest of its cluster, and to the nearest other cluster."""
        bounds = zip([0, *self._ends.tolist()], self._ends.tolist(), strict=False)
        strips = [_Strip(at, min(at + _STRIP, end), end) for start, end in bounds for at in range(start, end, _STRIP)]
        within, between = np.empty(self._count), np.full(self._count, np.inf)
        to_cluster = np.zeros((2, self._count))  # from each point to the current cluster's strips so far
        step, left = _STRIPS_PER_THREAD * self._job.threads, self._count
        self._job.report("measuring the silhouette", lambda: 1 - (left / self._count) ** 2)
        for first in range(0, len(strips), step):
            wave = strips[first : first + step]
            for (start, stop, end), (own, nearest, later) in zip(wave, self._job.map(self._sweep, wave), strict=True):
                own += to_cluster[:, start:stop]
                to_cluster[:, stop:] += later[:, stop - start :]
                np.minimum(between[start:stop], nearest, out=between[start:stop])
                with np.errstate(invalid="ignore", divide="ignore"):
                    within[start:stop] = np.where(own[1] > 1, own[0] / (own[1] - 1), np.nan)
                    if stop == end:
                        np.fmin(between[end:], to_cluster[0, end:] / to_cluster[1, end:], out=between[end:])
                        to_cluster[:, end:] = 0
                left = self._count - stop
        return within, between

    def _sweep(self, strip: _Strip) -> tuple[Floats, Floats, Floats]:
        """Its totals in its own cluster, its least mean distances to a later one, and the points' totals to it."""
        size = strip.stop - strip.start
        running, own, nearest = np.zeros((2, size)), np.zeros((2, size)), np.full(size, np.inf)
        later, room = np.zeros((2, self._count - strip.start)), np.empty(_STRIP * _TILE)
        step = len(room) // size
        for first in range(strip.start, self._count, step):
            if self._job.stop[0]:
                break
            totals = later[:, first - strip.start :][:, :step]
            tile = room[: size * totals.shape[1]].reshape(size, -1)
            self._measure(slice(strip.start, strip.stop), slice(first, first + step), tile)
            add_rows(
                tile, first, self._ends[self._ends.searchsorted(first, "right") :], strip.end, running, own, nearest
            )
            add_columns(tile, self._metric.has_gaps, totals[0], totals[1])
        return own, nearest, later

    def _measure(self, rows: slice, others: slice, out: Floats) -> None:
        if self._squares is None:
            self._metric.fill(self._members[rows], self._targets, others.start, out)
        else:
            np.matmul(self._targets[:, rows].T, self._targets[:, others], out=out)
            finish_products(out, self._members[rows], self._members[others], self._squares[rows], self._squares[others])
