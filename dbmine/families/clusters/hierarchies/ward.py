"""Ward's method (1963) on centroids, in memory that is linear in the points.

Two clusters that are each other's nearest will merge, whatever else does (Murtagh, 1983). A nearest-neighbour chain
finds one such pair at a time. Here a round merges all of them, so that threads can share the searches.
"""

import functools

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.hierarchies.ward import TILE, WANTED, Forest, find_partners, lay_tiles, merge_mutual

_TERMS_PER_TASK = 1 << 21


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
    centroids, shares = centroids[order], column_weights / (column_weights.sum() or 1)
    masses, alive = ~np.isnan(centroids) * sizes[:, None], np.arange(count)
    forest = Forest(centroids, sizes, masses, alive * 0, np.zeros(count), np.full(count, WANTED), np.zeros(count))
    merges, costs, has_gaps = np.empty((count - 1, 2), np.int64), np.empty(count - 1), not masses.all()
    job.report("merging clusters", lambda: 1 - len(alive) / count)
    while len(alive) > 1:
        layout, queries = lay_tiles(centroids, sizes, alive), np.flatnonzero(forest.states[alive] == WANTED)
        tasks = min(len(queries) * layout[0].size // _TERMS_PER_TASK + 1, job.threads)
        find = functools.partial(find_partners, forest, alive, layout, has_gaps, shares, stop=job.stop)
        job.map(find, np.array_split(queries, tasks))
        alive = merge_mutual(forest, alive, merges[count - len(alive) :], costs[count - len(alive) :])
    return Dendrogram.of(order[merges], np.sqrt(2 * costs))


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
