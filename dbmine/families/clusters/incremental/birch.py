"""BIRCH's phases: the tree of features, a global clustering of its subclusters, and a pass that labels the rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.families.clusters.hierarchies.ward import ward
from dbmine.families.clusters.incremental.feature_tree import FeatureTree, bytes_per_subcluster
from dbmine.kernels.compiling import Floats, Ints
from dbmine.points.clusters import Clusters, Exemplars, renumber
from dbmine.points.points import Points
from dbmine.points.shortages import TooFewPointsError
from dbmine.proximity.search import Search

_USUAL_SUBCLUSTERS = 1000
_SUBCLUSTERS_PER_CLUSTER = 10
_MOST_CHOSEN = 30


@dataclass(frozen=True)
class Birch:
    k: int | None
    threshold: float | None
    branching: int
    max_subclusters: int | None

    def clusters(self, points: Points) -> Clusters:
        return self._fitted(points)[0]

    def tree(self, points: Points) -> pa.Table:
        """A row for each entry, level by level."""
        _, tree, labels = self._fitted(points)
        levels = tree.levels()
        starts = np.cumsum([0, 0, *(len(entries) for entries, _ in levels)])
        parents = np.concatenate([start + own for start, (_, own) in zip(starts, levels, strict=False)])
        sizes, squares, counts, means = tree.features(np.concatenate([entries for entries, _ in levels]))
        centres = pa.array(points.scaling.undo(means).ravel(), from_pandas=True)
        clusters = np.append(np.full(len(sizes) - len(labels), -1), labels)
        return pa.table(
            {
                "node": np.arange(len(sizes)),
                "parent": pa.array(parents, mask=parents < 0),
                "depth": np.repeat(np.arange(len(levels)), np.diff(starts[1:])),
                "count": sizes.astype(np.int64),
                "radius": np.sqrt(squares / counts.mean(axis=1)),
                "cluster": pa.array(clusters, mask=clusters < 0),
                "numbers": pa.ListArray.from_arrays(np.arange(len(sizes) + 1) * means.shape[1], centres),
            }
        )

    def _fitted(self, points: Points) -> tuple[Clusters, FeatureTree, Ints]:
        """Also the cluster of each subcluster, which is -1 if that has come out without rows."""
        points.require_rows(self.k or 1, f"k := {self.k}")
        tree = FeatureTree(points.job, points.raw.width, self.branching, self.threshold or 0, self._most(points))
        for _, block in points.scaled.blocks():
            tree.add(block)
        centroids = _completed_centroids(tree)
        groups = self._grouped(points, tree, centroids)
        count = int(groups.max()) + 1
        labels, search = np.empty(points.count, np.min_scalar_type(-count)), Search(points.metric, centroids)

        def label(start: int, block: Floats) -> None:
            labels[start : start + len(block)] = groups[search.nearest(block, 1).places[:, 0]]

        points.job.report("labelling rows")
        points.scaled.map(label)
        groups = np.argsort(renumber(labels, count))[groups]
        groups[groups > labels.max()] = -1
        statistics = {"subclusters": len(centroids), "threshold": tree.threshold, "rebuilds": tree.rebuilds}
        outgrown = f"the tree outgrew its size, so threshold rose to {tree.threshold:.6g}"
        warnings = [outgrown] if self.threshold is not None and tree.rebuilds else []
        model = Exemplars(centroids[groups >= 0], groups[groups >= 0])
        return Clusters(labels, model, statistics=statistics, warnings=warnings), tree, groups

    def _most(self, points: Points) -> int:
        each = bytes_per_subcluster(points.raw.width, self.branching)
        most = self.max_subclusters or max(_USUAL_SUBCLUSTERS, _SUBCLUSTERS_PER_CLUSTER * (self.k or 0))
        kept = min(most, points.count)
        points.job.require(each * kept, f"a tree of {kept:,} subclusters", "lower max_subclusters")
        is_open = self.threshold is not None and not self.max_subclusters
        return max(most, points.job.free_memory // (2 * each)) if is_open else most

    def _grouped(self, points: Points, tree: FeatureTree, centroids: Floats) -> Ints:
        if self.k is None and self.threshold is not None:
            return np.arange(len(centroids))
        distinct, places = np.unique(centroids + 0.0, axis=0, return_inverse=True)
        if self.k and len(distinct) < self.k:
            raise _shortage(tree, len(distinct), self.k)
        dendrogram = ward(points.job, distinct, np.bincount(places, tree.subclusters().sizes).astype(float))
        return dendrogram.cut(self.k or _widest_step(dendrogram.heights))[places]


def _shortage(tree: FeatureTree, count: int, k: int) -> DbmineError:
    if not tree.threshold:
        return TooFewPointsError(count, k)
    left = f"a threshold of {tree.threshold:.6g} leaves only {count:,} subcluster{'s' * (count > 1)}"
    return DbmineError(f"k is {k:,}, but {left}; {'raise max_subclusters' if tree.rebuilds else 'lower threshold'}")


def _completed_centroids(tree: FeatureTree) -> Floats:
    """Where a subcluster has no value, it takes that of its nearest ancestor that has one."""
    centroids = np.zeros((1, 1))
    for entries, parents in tree.levels():
        means = tree.features(entries).means
        centroids = np.where(np.isnan(means), centroids[parents], means)
    return centroids


def _widest_step(heights: Floats) -> int:
    """The number of clusters at which the next merge is higher than the last by the greatest factor."""
    top = heights[::-1][: min(_MOST_CHOSEN, max((len(heights) + 1) // 2, 2))]
    top = top[top > 0]
    return 2 + int((top[:-1] / top[1:]).argmax()) if len(top) > 1 else len(top) + 1
