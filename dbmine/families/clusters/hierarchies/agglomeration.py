"""Agglomerative nesting. Single linkage is a minimum spanning tree (Gower and Ross, 1969)."""

import numpy as np

from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
from dbmine.families.clusters.hierarchies.ward import ward
from dbmine.kernels.hierarchies.chain import LINKAGES, merge_by_chain
from dbmine.kernels.hierarchies.spanning import Frontier, advance, span_by_squares
from dbmine.points.pairs import Measured, Pairs

_REMEDY = "use linkage := 'ward' or 'single', which hold no pairs, or birch"


def agglomerate(pairs: Pairs, linkage: str) -> Dendrogram:
    if isinstance(pairs, Measured) and linkage == "ward":
        return ward(pairs.job, pairs.rows.whole("use birch"), column_weights=pairs.points.metric.weights)
    if isinstance(pairs, Measured) and linkage == "single":
        return _spanning_tree(pairs)
    is_measured, is_squared = isinstance(pairs, Measured), linkage == "ward"
    matrix = pairs.square(_REMEDY if is_measured else "cluster the rows themselves")
    if is_squared:
        matrix *= matrix
    pairs.job.report("merging clusters")
    merges, heights = merge_by_chain(matrix, LINKAGES.index(linkage), pairs.job.stop)
    pairs.job.report("cutting the tree")
    return Dendrogram.of(merges, np.sqrt(heights) if is_squared else heights)


def _spanning_tree(pairs: Measured) -> Dendrogram:
    job, count, metric, rows = pairs.job, pairs.count, pairs.points.metric, pairs.rows.whole("use birch")
    job.require(rows.nbytes + 96 * count, f"single linkage on {count:,} rows", "use birch")
    points = np.arange(count)[::-1].copy()
    frontier = Frontier(rows[::-1].T.copy(), points, np.zeros(count, np.int64), np.full(count, np.inf))
    job.report("spanning the points")
    if metric.is_euclidean:
        span_by_squares(frontier, rows, job.stop)
        np.sqrt(frontier.distances, out=frontier.distances)
    else:
        row = np.empty(count)
        for left in range(count - 1, 0, -1):
            job.report("spanning the points")
            metric.fill(rows[points[left]][None], frontier.targets, 0, row[None, :left])
            advance(frontier, row[:left])
    job.report("cutting the tree")
    return Dendrogram.of(np.column_stack([frontier.anchors, points])[::-1][1:], frontier.distances[::-1][1:])
