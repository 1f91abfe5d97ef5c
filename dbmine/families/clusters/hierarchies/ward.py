"""Ward's method (1963) on centroids, in memory that is linear in the points.

Two clusters that are each other's nearest will merge, whatever else does (Murtagh, 1983). A nearest-neighbour chain
finds one such pair at a time. Here a round merges all of them, so that threads can share the searches.
"""

import functools

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.hierarchies.ward import TILE, find_partners, lay_tiles, merge_centroids

_TERMS_PER_TASK = 1 << 22


def ward(job: Job, points: Floats, weights: Floats | None = None, column_weights: Floats | None = None) -> Dendrogram:
    """A point stands for as many as its weight, which is above 0. A height is sqrt(2 * the added squared error).

    Centroids with gaps are compared on the columns that both have, scaled up to all.
    """
    count, width = points.shape
    job.require(4 * points.nbytes + 128 * count, f"Ward's method on {count:,} rows", "use birch or kmeans")
    column_weights = np.ones(width) if column_weights is None else column_weights
    offsets = np.clip(0, np.fmin.reduce(points), np.fmax.reduce(points))  # would cost the centroids their last digits
    centroids = (points - offsets) * np.sqrt(column_weights)
    order = _tiled_order(np.nan_to_num(centroids))
    sizes = np.ones(count) if weights is None else weights[order].astype(float)
    clusters = _Clusters(job, centroids[order], sizes, column_weights / (column_weights.sum() or 1))
    job.report("merging clusters", lambda: 1 - len(clusters.alive) / count)
    pairs, costs = [np.empty((0, 2), np.int64)], [np.empty(0)]
    while len(clusters.alive) > 1:
        kept, gone = clusters.mutual_pairs()
        pairs.append(np.column_stack([order[kept], order[gone]]))
        costs.append(clusters.merge(kept, gone))
    return Dendrogram.of(np.concatenate(pairs), np.sqrt(2 * np.concatenate(costs)))


class _Clusters:
    def __init__(self, job: Job, centroids: Floats, weights: Floats, shares: Floats) -> None:
        count, is_present = len(centroids), ~np.isnan(centroids)
        self.alive = np.arange(count)
        self._job, self._centroids, self._weights, self._shares = job, centroids, weights, shares
        self._masses, self._has_gaps = is_present * weights[:, None], not is_present.all()
        self._partners, self._costs = np.zeros(count, np.int64), np.zeros(count)
        self._formed_at = np.zeros(count)
        self._stale = np.arange(count)  # the places in `alive` of those whose partner is not known

    def mutual_pairs(self) -> tuple[Ints, Ints]:
        while True:
            self._search()
            partners = self._partners[self.alive]
            is_kept = (self._partners[partners] == self.alive) & (self.alive < partners)
            if is_kept.any():
                return self.alive[is_kept], partners[is_kept]
            self._stale = np.arange(len(self.alive))  # ties or gaps have let a merge outbid a known partner

    def merge(self, kept: Ints, gone: Ints) -> Floats:
        """Returns the costs. None is below that of a part, as gaps or rounding might have it."""
        costs: Floats = np.maximum(self._costs[kept], np.maximum(self._formed_at[kept], self._formed_at[gone]))
        self._formed_at[kept] = costs
        merge_centroids(self._centroids, self._masses, kept, gone)
        self._weights[kept] += self._weights[gone]
        is_changed = np.zeros(len(self._weights), bool)
        is_changed[gone] = True
        self.alive = self.alive[~is_changed[self.alive]]
        is_changed[kept] = True
        self._stale = np.flatnonzero(is_changed[self._partners[self.alive]])
        return costs

    def _search(self) -> None:
        layout = lay_tiles(self._centroids, self._weights, self.alive)
        find = functools.partial(find_partners, self._centroids, self.alive, layout, self._has_gaps, self._shares)
        tasks = min(len(self._stale) * layout[0].size // _TERMS_PER_TASK + 1, 2 * self._job.threads)
        self._job.map(
            lambda own: find(own, self._partners, self._costs, self._job.stop), np.array_split(self._stale, tasks)
        )


def _tiled_order(points: Floats) -> Ints:
    """Near points come together, as in the leaves of a k-d tree."""
    order, spans = np.arange(len(points)), [(0, len(points))]
    while spans:
        start, stop = spans.pop()
        if stop - start > TILE:
            own, half = order[start:stop], -((start - stop) // (2 * TILE)) * TILE
            axis = points[own[:: len(own) // TILE]].var(axis=0).argmax()
            own[:] = own[np.argpartition(points[own, axis], half)]
            spans += [(start, start + half), (start + half, stop)]
    return order
