"""The nodes of a tree, and what follows from them."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.models.form import Floats
from dbmine.models.schema import Schema
from dbmine.models.scoring import TIE_STEPS
from dbmine.models.stored import Stored

Places = NDArray[np.int64]


@dataclass(frozen=True)
class Nodes:
    """They stand level by level from the root, and the children in the order of their parents.

    A number has two branches: up to the threshold, and above it. A category's levels may share branches in any way.
    """

    schema: Schema
    features: Places  # the one that is tested, counting the numbers first; -1 at a leaf
    thresholds: Floats
    branches: Places
    routes: Places  # for each node that tests a category, one after another, the branch of each level
    counts: Floats  # the training rows' weight in each class; a regression has one column
    means: Floats  # of a regression's target at each node; a classifier has none

    @classmethod
    def multiway(cls, schema: Schema, features: Places, thresholds: Floats, branches: Places, counts: Floats) -> Self:
        """A classifier in which each level has a branch of its own."""
        sizes = branches[features >= len(schema.features.numbers)]
        routes = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes) if len(sizes) else sizes
        return cls(schema, features, thresholds, branches, routes, counts, np.zeros(0))

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        features = stored.integers("features", -1, low=-1, high=len(schema.features.columns) - 1)
        size = len(features)
        nodes = cls(
            schema,
            features,
            stored.floats("thresholds", size, special=True),
            stored.integers("branches", size, low=0, high=size),
            stored.integers("routes", -1, low=0, high=size),
            stored.floats("counts", size, schema.outputs, low=0),
            stored.floats("means", 0 if schema.classes else size),
        )
        branches, inner = nodes.branches, features >= 0
        # Then every node but the root has one parent, which stands before it.
        is_tree = branches.sum() == size - 1 and (nodes.firsts > np.arange(size))[inner].all()
        fits = np.where(features < nodes.numbers, branches == 2 * inner, branches >= 2).all()
        stored.require(is_tree and fits, "its nodes do not form a tree")
        stored.require(len(nodes.routes) == nodes.levels.sum(), '"routes" does not fit the rest')
        stored.require((nodes.routes < branches.repeat(nodes.levels)).all(), '"routes" has an impossible value')
        reached = np.unique(nodes.routes + nodes.firsts.repeat(nodes.levels))
        stored.require(len(reached) == branches[features >= nodes.numbers].sum(), "a branch has no level")
        stored.require(not np.isnan(nodes.thresholds).any(), '"thresholds" has an impossible value')
        stored.require(nodes.counts.max() < 1e300 / nodes.counts.size, '"counts" has an impossible value')
        stored.require(nodes.weights[0], "its tree has no rows")
        return nodes

    def arrays(self) -> dict[str, NDArray[Any]]:
        names = ("features", "thresholds", "branches", "routes", "counts", "means")
        return {name: getattr(self, name) for name in names}

    def __len__(self) -> int:
        return len(self.features)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.schema.features.numbers + self.schema.features.categories

    @property
    def numbers(self) -> int:
        return len(self.schema.features.numbers)

    @functools.cached_property
    def levels(self) -> Places:
        """How many entries of `routes` each node has."""
        return np.array([*[0] * self.numbers, *map(len, self.schema.levels), 0], np.int64)[self.features]

    @functools.cached_property
    def route_starts(self) -> Places:
        return np.cumsum(self.levels, dtype=np.int64) - self.levels

    @property
    def depth(self) -> int:
        depth, start = 0, 1
        while start < len(self):
            depth, start = depth + 1, self.firsts[start]
        return depth

    @functools.cached_property
    def firsts(self) -> Places:
        """Each node's first child."""
        return np.cumsum(self.branches, dtype=np.int64) - self.branches + 1

    @functools.cached_property
    def parents(self) -> Places:
        """The root is its own."""
        return np.append(0, np.arange(len(self)).repeat(self.branches))

    @functools.cached_property
    def weights(self) -> Floats:
        weights: Floats = self.counts.sum(axis=1)
        return weights

    @functools.cached_property
    def shares(self) -> Floats:
        """How much each node gets of a row that lacks the value which its parent tests."""
        together = np.bincount(self.parents[1:], self.weights[1:], len(self))[self.parents]
        evenly = 1 / np.maximum(self.branches[self.parents], 1)
        shares: Floats = np.divide(self.weights, together, out=evenly, where=together > 0)
        return shares

    @functools.cached_property
    def outputs(self) -> Floats:
        """The mean, or the classes' probabilities. A node without rows has those of its nearest ancestor with some."""
        sources = np.where(self.weights > 0, np.arange(len(self)), self.parents)
        while not self.weights[sources].all():
            sources = sources[sources]
        return self.counts[sources] / self.weights[sources, None] if self.schema.classes else self.means[sources, None]

    @functools.cached_property
    def labels(self) -> Places:
        labels: Places = np.rint(self.outputs * TIE_STEPS).argmax(axis=1)
        return labels

    def codes(self, node: int) -> list[list[int]]:
        """The levels that take each branch of a node which tests a category."""
        codes: list[list[int]] = [[] for _ in range(self.branches[node])]
        for code, branch in enumerate(self.routes[self.route_starts[node] :][: self.levels[node]].tolist()):
            codes[branch].append(code)
        return codes

    def children(self, node: int) -> range:
        return range(self.firsts[node], self.firsts[node] + self.branches[node])
