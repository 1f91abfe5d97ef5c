"""A tree of clusters, and the ways to cut it."""

from dataclasses import dataclass

import numpy as np

from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.hierarchies.forest import components, number_nodes
from dbmine.proximity.metric import REACH_SLACK


@dataclass(frozen=True)
class Dendrogram:
    """The merges of all points, from the lowest up."""

    pairs: Ints  # a point of each side
    heights: Floats

    @classmethod
    def of(cls, pairs: Ints, heights: Floats) -> "Dendrogram":
        """Merges of the same height keep their order."""
        order = np.argsort(heights, kind="stable")
        return cls(pairs[order], heights[order])

    def cut(self, k: int) -> Ints:
        """The points' labels, with `k` clusters in the order of their first points."""
        count = len(self.pairs) + 1
        return components(self.pairs[: max(count - k, 0)], count)

    def clusters_at(self, height: float) -> int:
        """How many are left after the merges up to that height, inclusive."""
        return 1 + int(np.count_nonzero(self.heights > height * (1 + REACH_SLACK)))

    def nodes(self) -> Ints:
        """The columns 0, 1 and 3 of scipy's linkage matrix."""
        return number_nodes(self.pairs)
