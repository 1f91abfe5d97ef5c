"""Fisher, "Knowledge acquisition via incremental conceptual clustering", 1987.

Numbers follow CLASSIT: Gennari, Langley and Fisher, "Models of incremental concept formation", 1989.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.families.clusters.incremental.feature_tree import doubled
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.incremental.concepts import NONE, ROOT, Concepts
from dbmine.kernels.incremental.operators import classify, learn
from dbmine.models.forms.concepts import Hierarchy, Taxonomy
from dbmine.points.clusters import Clusters, Labels, renumber
from dbmine.points.points import Points

_ACUITY = 0.25  # at which a number is worth about as much as a category
_FIRST_ROOM = 16
_BYTES_PER_DESCRIPTION = 600
_REMEDY = "raise cutoff, exclude columns of many values, or use birch or kprototypes"


@dataclass(frozen=True)
class Cobweb:
    depth: int
    acuity: float | None
    cutoff: float

    def clusters(self, points: Points) -> Clusters:
        whole = self._grown(points)
        labels, ends = self._classified(points, whole)
        top, kept = whole.leading_to(ends)
        classes = np.zeros(len(kept), np.int64)
        classes[kept.searchsorted(ends)] = np.arange(len(ends))
        statistics = {"concepts": len(whole.parents), "height": int(whole.depths[-1])}
        return Clusters(labels, lambda schema: Taxonomy(schema, points.scaling, top, classes), statistics=statistics)

    def tree(self, points: Points) -> pa.Table:
        whole = self._grown(points)
        count, (_, ends) = len(whole.parents), self._classified(points, whole)
        points.job.require(count * (_BYTES_PER_DESCRIPTION + 64 * points.raw.width), f"{count:,} concepts", _REMEDY)
        clusters = np.full(count, -1)
        clusters[ends] = np.arange(len(ends))
        for nodes in np.split(np.arange(count), np.flatnonzero(np.diff(whole.depths)) + 1)[self.depth + 1 :]:
            clusters[nodes] = clusters[whole.parents[nodes]]
        return pa.table(
            {
                "node": np.arange(count),
                "parent": pa.array(whole.parents, mask=whole.parents < 0),
                "depth": whole.depths,
                "count": whole.concepts.sizes.astype(np.int64),
                "cluster": pa.array(clusters, mask=clusters < 0),
                "description": whole.descriptions(points.space.axes, points.levels, points.scaling),
            }
        )

    def _grown(self, points: Points) -> Hierarchy:
        job, tree, used = points.job, self._seedling(points), np.array([1, 1, NONE])
        job.report("forming concepts", lambda: tree.sizes[ROOT] / points.count)
        for _, block in points.scaled.blocks():
            done = learn(tree, used, block, 0, self.cutoff, job.stop)
            while done < len(block) and not job.stop[0]:
                tree = _enlarged(job, tree)
                done = learn(tree, used, block, done, self.cutoff, job.stop)
        job.report("sorting rows down the tree")
        return _by_level(tree)

    def _seedling(self, points: Points) -> Concepts:
        numbers, starts = len(points.space.numbers), np.cumsum([0, *map(len, points.levels)])
        spreads = (points.raw.deviations[1] / points.scaling.spreads)[:numbers]
        acuities = np.full(numbers, self.acuity) if self.acuity else _ACUITY * np.where(spreads > 1e-140, spreads, 1)
        widths = (points.raw.width, numbers, points.raw.width, starts[-1])
        known, means, squares, tallies = (np.zeros((_FIRST_ROOM, width)) for width in widths)
        firsts, nexts = np.full((2, _FIRST_ROOM), NONE, np.int32)
        return Concepts(np.zeros(_FIRST_ROOM), known, means, squares, tallies, firsts, nexts, starts, acuities)

    def _classified(self, points: Points, whole: Hierarchy) -> tuple[Labels, Ints]:
        """Each row's cluster, and each cluster's node."""

        def work(_: int, block: Floats) -> Ints:
            return classify(whole.concepts, block, self.depth)

        ends, labels = np.unique(np.concatenate(points.scaled.map(work)), return_inverse=True)
        return labels, ends[renumber(labels, len(ends))]


def _enlarged(job: Job, tree: Concepts) -> Concepts:
    by_node: tuple[NDArray[Any], ...] = tree[:-2]
    job.require(4 * sum(array.nbytes for array in by_node), f"the concepts of {tree.sizes[ROOT]:,.0f} rows", _REMEDY)
    return Concepts._make([*map(doubled, by_node), tree.starts, tree.acuities])


def _by_level(tree: Concepts) -> Hierarchy:
    nodes, parents, firsts, nexts = [ROOT], [NONE], tree.firsts.tolist(), tree.nexts.tolist()
    for place, node in enumerate(nodes):
        child = firsts[node]
        while child != NONE:
            nodes.append(child)
            parents.append(place)
            child = nexts[child]
    return Hierarchy.among(tree, np.array(nodes), np.array(parents))
