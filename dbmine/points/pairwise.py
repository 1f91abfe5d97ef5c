"""The plans of methods that need only distances. Their source has rows to measure, or else the distances themselves."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import Deferred, Plan, Run, Shape
from dbmine.core.tables import Column, Table, refuse_clashes
from dbmine.points.clusters import ROWS, Clusters, clustered
from dbmine.points.options import Proximity, Selection
from dbmine.points.space import Space

if TYPE_CHECKING:
    from dbmine.points.pairs import Pairs
    from dbmine.points.points import Points

Pairwise: TypeAlias = Callable[["Pairs"], Clusters]

MEDOIDS = Shape(cluster="INTEGER", count="BIGINT", diameter="DOUBLE", id="BIGINT")
_COLUMNS = ("a", "b", "distance")


def with_id(rows: Shape) -> Shape:
    return Shape(id="BIGINT", **rows.columns)


def has_distances(source: Table, selection: Selection) -> bool:
    left = {*source.columns} - {*source.pick(selection.exclude)}
    return selection.columns is None and all(source.find(name) in left for name in _COLUMNS)


def refuse_distances(source: Table, selection: Selection) -> None:
    """For a method that takes any metric, but would mistake pairs for points."""
    if has_distances(source, selection):
        raise DbmineError(
            f"{source.label} has the columns a, b and distance, so it holds distances, which only agglomerative, "
            "divisive and kmedoids take; give the rows themselves, or if these are points, name their columns"
        )


def from_points(space: Space, clusterer: Pairwise, output: str, prefix: str, rows: Shape = ROWS) -> Plan:
    def cluster(points: "Points") -> Clusters:
        from dbmine.points.pairs import Measured

        return clusterer(Measured(points, points.scaled))

    return clustered(space, cluster, output, prefix, rows)


def from_distances(
    source: Table,
    selection: Selection,
    proximity: Proximity,
    clusterer: Pairwise,
    output: str,
    prefix: str,
    rows: Shape = ROWS,
) -> Plan:
    if output == "model":
        raise DbmineError(f"{source.label} holds distances, but a model needs the rows themselves to place new ones")

    def answer(*found: Any) -> pa.Table:
        from dbmine.points.given import by_cluster, by_id

        return by_id(clusterer, list(rows.columns), *found) if output == "rows" else by_cluster(clusterer, *found)

    return distances_plan(source, selection, proximity, answer, with_id(rows) if output == "rows" else MEDOIDS, prefix)


def distances_plan(
    source: Table,
    selection: Selection,
    proximity: Proximity,
    answer: Callable[..., pa.Table],
    shape: Shape,
    prefix: str,
) -> Plan:
    """`answer` is that of `given.answered`. Its columns whose names end in `id` hold the numbers of ids."""
    for option in fields(proximity):
        if getattr(proximity, option.name) is not None:
            raise DbmineError(
                f"{source.label} has the columns a, b and distance, so it holds distances and {option.name} does not "
                "apply; if its rows are points, name their columns"
            )
    a, b, distance = reads = source.pick(_COLUMNS)
    if source.numeric(distance.name).is_temporal:
        raise DbmineError(f'column "{distance.name}" is {distance.type}, but distances are numbers')
    if a.type != b.type and not (a.is_integer and b.is_integer):
        raise DbmineError(f'column "{a.name}" is {a.type} and "{b.name}" is {b.type}, but ids have one type; cast one')
    groups: tuple[Column, ...] = source.pick(selection.group_by)
    refuse_clashes(groups, [*_COLUMNS, *(prefix + name for name in shape.columns)], "rename it")
    context = {"a": a, "b": b, "distance": distance, "prefix": prefix}
    feeds = {"pairs": ("group_id", *_COLUMNS), "names": ("number", "name")}
    return Run("points/distances.sql", context, source, reads, feeds, functools.partial(_run, answer), shape, groups, 3)


def _run(answer: Callable[..., pa.Table], job: Job) -> pa.Table | Deferred:
    from dbmine.points.given import answered

    return answered(answer, job)
