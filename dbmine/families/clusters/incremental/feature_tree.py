"""The first phase of BIRCH: one pass that sums the rows up in a tree of bounded size.

Zhang, Ramakrishnan and Livny, "BIRCH: an efficient data clustering method for very large databases", 1996.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.incremental.features import (
    ENTRIES,
    HEIGHT,
    NODES,
    ROOT,
    SUBCLUSTERS,
    Features,
    Tree,
    insert,
    merging_radii,
)

# A new threshold lets this share of the subclusters merge with a neighbour. In many dimensions all radii are much
# alike, and a bolder step would leave a handful.
_MERGING_SHARE = 0.4
_LEAST_GROWTH = 1.01
_FIRST_ROOM = 64


def bytes_per_subcluster(width: int, branching: int) -> int:
    """With the entries above it, spare room, and the copy that a rebuilding takes."""
    return 6 * (16 * width + 20) + 8 * branching


class FeatureTree:
    def __init__(self, job: Job, width: int, branching: int, threshold: float, most: int) -> None:
        self.threshold, self.rebuilds = threshold, 0
        self._job, self._width, self._branching, self._most = job, width, branching, most
        self._tree = self._empty()

    def add(self, rows: Floats) -> None:
        new, done = Features(np.ones(len(rows)), np.zeros(len(rows)), (rows == rows).astype(float), rows), 0
        while done < len(rows):
            done = self._insert(new, done, self._most)
            while self._tree.used[SUBCLUSTERS] > self._most:
                self._rebuild()

    def features(self, entries: Ints) -> Features:
        return Features(*(array[entries] for array in self._tree.entries))

    def levels(self) -> list[tuple[Ints, Ints]]:
        """From the root to the subclusters: the entries, and the place of each one's parent in the level above."""
        tree, levels = self._tree, [(np.array([ROOT]), np.array([-1]))]
        for _ in range(tree.used[HEIGHT]):
            nodes = tree.children[levels[-1][0]]
            parents, places = np.nonzero(np.arange(self._branching + 1) < tree.lengths[nodes, None])
            levels.append((tree.members[nodes[parents], places].astype(np.int64), parents))
        return levels

    def subclusters(self) -> Features:
        return self.features(self.levels()[-1][0])

    def _empty(self) -> Tree:
        room, columns = _FIRST_ROOM, (_FIRST_ROOM, self._width)
        entries = Features(np.zeros(room), np.zeros(room), np.zeros(columns), np.full(columns, np.nan))
        members = np.zeros((room, self._branching + 1), np.int32)
        return Tree(entries, np.zeros(room, np.int32), members, np.zeros(room, np.int32), np.array([1, 1, 1, 0]))

    def _insert(self, new: Features, first: int, most: int) -> int:
        self._job.report("building the tree of features")
        entries, children, members, lengths, used = self._tree
        if used[ENTRIES] + used[HEIGHT] + 2 > len(children):
            entries, children = Features(*map(doubled, entries)), doubled(children)
        if used[NODES] + used[HEIGHT] + 1 > len(lengths):
            members, lengths = doubled(members), doubled(lengths)
        self._tree = Tree(entries, children, members, lengths, used)
        return insert(self._tree, new, first, self.threshold, most, self._job.stop)

    def _rebuild(self) -> None:
        radii = merging_radii(self._tree)
        radii = radii[radii < np.inf]
        if not (len(radii) and self.threshold < 1e150):
            raise DbmineError("the rows share too few columns to be summed up; impute them, or raise max_subclusters")
        beyond = radii[radii > self.threshold]
        wanted = float(np.quantile(beyond, _MERGING_SHARE, method="lower")) if len(beyond) else 0
        self.threshold, self.rebuilds = max(wanted, self.threshold * _LEAST_GROWTH, 1e-150), self.rebuilds + 1
        former, done, self._tree = self.subclusters(), 0, self._empty()
        while done < len(former.sizes):
            done = self._insert(former, done, len(former.sizes))


def doubled(array: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([array, np.zeros_like(array)])
