"""The run that feeds points in the order of their ids, for a result that names pairs of them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Labels
from dbmine.core.plans import Deferred, Query, Shape
from dbmine.core.tables import Table, refuse_clashes
from dbmine.points import plans
from dbmine.points.options import Proximity, Selection

if TYPE_CHECKING:
    from dbmine.points.loading import Loaded

Id = Annotated[str, Labels, "The column that names the rows. Within a group, each needs a value of its own."]
ID = "__dbmine_id"
_SMALL_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")


def pair_shapes(**columns: str) -> dict[str, Shape]:
    """By the type in which ids pass through Python. All but small integers do as their text."""
    return {name: Shape(a=name, b=name, **columns) for name in ("BIGINT", "VARCHAR")}


def paired(
    source: Table,
    id: str,
    proximity: Proximity,
    selection: Selection,
    algorithm: Callable[["Loaded"], Deferred],
    shapes: dict[str, Shape],
    other: Table | None = None,
) -> Query:
    """`b` is a row of `other`, if there is one."""
    tables = [source, other] if other else [source]
    ids = [table.column(id) for table in tables]
    space = proximity.space(source, selection, ids[:1], in_units=True)
    if ids[0] in space.groups:
        raise DbmineError(f'column "{ids[0].name}" is both the id and in group_by; drop it there')

    def run(job: Job) -> Deferred:
        from dbmine.points.loading import loaded

        return algorithm(loaded(job, space, has_history=other is not None))

    id_type = "BIGINT" if all(column.type in _SMALL_INTEGERS for column in ids) else "VARCHAR"
    outputs = {name: f'result."{name}"' for name in shapes[id_type].columns}
    outputs |= {"a": f"CAST(result.a AS {ids[0].type})", "b": f"CAST(result.b AS {ids[-1].type})"}
    refuse_clashes(space.groups, outputs, "rename it")
    plan = plans.points_plan(space, run, shapes[id_type], "points/table.sql", {"outputs": outputs}, other, {ID: ID})
    groups = [table.pick(selection.group_by) for table in tables]
    return Query("points/identified.sql", {**plan.context, "ids": ids, "id_type": id_type, "groups": groups})
