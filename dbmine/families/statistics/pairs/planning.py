"""The run that feeds points in the order of their ids, and turns the numbers `a` and `b` back into ids."""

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


def paired(
    source: Table,
    id: str,
    proximity: Proximity,
    selection: Selection,
    algorithm: Callable[["Loaded"], Deferred],
    shape: Shape,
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

    outputs = {name: f'result."{name}"' for name in shape.columns}
    outputs["a"] = "(SELECT ids FROM __dbmine_a_ids)[result.a + 1]"
    outputs["b"] = f"(SELECT ids FROM __dbmine_{'b' if other else 'a'}_ids)[result.b + 1]"
    refuse_clashes(space.groups, outputs, "rename it")
    plan = plans.points_plan(space, run, shape, "points/table.sql", {"outputs": outputs}, other)
    groups = [table.pick(selection.group_by) for table in tables]
    return Query("points/identified.sql", {**plan.context, "ids": ids, "groups": groups})
