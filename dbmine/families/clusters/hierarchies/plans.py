"""What the hierarchical functions share: where the tree is cut, and the plan of each output."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Labels, Range
from dbmine.core.plans import Deferred, Plan, Shape
from dbmine.core.tables import Table, refuse_clashes
from dbmine.points import clusters, pairwise
from dbmine.points.clusters import Clusters
from dbmine.points.options import Proximity, Selection
from dbmine.points.plans import points_plan
from dbmine.points.space import Space

if TYPE_CHECKING:
    from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
    from dbmine.points.pairs import Pairs
    from dbmine.points.points import Points
    from dbmine.proximity.matrix import Ints

Grower: TypeAlias = Callable[["Pairs"], "Dendrogram"]

TREE = Shape(
    node="BIGINT",
    left_node="BIGINT",
    right_node="BIGINT",
    height="DOUBLE",
    count="BIGINT",
    left_id="BIGINT",
    right_id="BIGINT",
)
SHAPES = (*clusters.SHAPES, TREE, pairwise.with_id(clusters.ROWS), pairwise.MEDOIDS)
OptionalK = Annotated[int | None, Range(1), "How many clusters. Give this or `height`, but for the tree."]
Height = Annotated[
    float | None, Range(0), "Cuts the tree just above this distance. Numbers are then unscaled by default."
]
Id = Annotated[str | None, Labels, "A column that is no feature, and names the leaves of the tree."]


@dataclass(frozen=True)
class Hierarchy:
    grow: Grower
    k: int | None
    height: float | None

    def plan(
        self,
        source: Table,
        id: str | None,
        output: str,
        proximity: Proximity,
        selection: Selection,
        prefix: str,
        check: Callable[[Space], None] = lambda _: None,
    ) -> Plan:
        if self.k is not None and self.height is not None:
            raise DbmineError("k and height both say where to cut the tree; give one")
        if self.k is None and self.height is None and output != "tree":
            raise DbmineError("give k or height to say where to cut the tree, or ask for output := 'tree'")
        if pairwise.has_distances(source, selection):
            if id:
                raise DbmineError(f"{source.label} holds distances, whose ids are in a and b; drop id")
            if output == "tree":
                return pairwise.distances_plan(source, selection, proximity, self._tree, TREE, prefix)
            return pairwise.from_distances(source, selection, proximity, self._clusters, output, prefix)
        names = source.pick([id] if id else None)
        reach = None if self.height is None else ("height", self.height)
        check(space := proximity.space(source, selection, names, reach=reach))
        if output != "tree":
            return pairwise.from_points(space, self._clusters, output, prefix)
        refuse_clashes(space.groups, [prefix + name for name in TREE.columns], "set prefix")
        context = {"id": names[0] if names else None, "prefix": prefix}
        return points_plan(space, functools.partial(self._trees, space), TREE, "points/tree.sql", context)

    def _clusters(self, pairs: "Pairs") -> Clusters:
        pairs.require_rows(self.k or 1)
        tree = self.grow(pairs)
        pairs.require_distinct(self.k or 1, tree.clusters_at(0))
        return Clusters(tree.cut(self.k or tree.clusters_at(self.height or 0)).astype(np.int32))

    def _tree(self, pairs: "Pairs", ids: "Ints", *_: object) -> pa.Table:
        if pairs.count < 2:
            return pa.table({})
        tree = self.grow(pairs)
        left, right, counts = np.ascontiguousarray(tree.nodes().T)
        leaves = (pa.array(ids.take(side, mode="clip"), mask=side >= pairs.count) for side in (left, right))
        nodes = np.arange(len(counts)) + pairs.count
        return pa.table([nodes, left, right, tree.heights, counts, *leaves], list(TREE.columns))

    def _trees(self, space: Space, job: Job) -> pa.Table | Deferred:
        from dbmine.points.answers import by_numbered_group
        from dbmine.points.loading import loaded
        from dbmine.points.pairs import Measured

        rows = loaded(job, space)
        order = np.arange(rows.matrix.count) if rows.slots is None else np.argsort(rows.slots)
        by_groups = np.split(order, np.cumsum(rows.sizes[:, 0]))

        def tree(number: int, points: "Points") -> pa.Table:
            positions = by_groups[number] if points.is_placed is None else by_groups[number][points.is_placed]
            return self._tree(Measured(points, points.scaled), positions)

        return by_numbered_group(rows, tree)
