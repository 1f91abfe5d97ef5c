"""The runs that feed points to Python, and lay out its answer beside the source's rows or as a table of its own."""

from collections.abc import Mapping
from dataclasses import replace

from dbmine.core.plans import Algorithm, Query, Run, Shape
from dbmine.core.tables import Column, Table, refuse_clashes
from dbmine.core.templates import macro
from dbmine.points.space import Space
from dbmine.transforms.positions import FEED, POSITION, RESULT
from dbmine.transforms.transform import common_type, training_copies

COHORT = "__dbmine_group"
IS_HISTORY = "__dbmine_is_history"
TAG = "__dbmine_tag"
RANK = "__dbmine_rank"  # a row's place in the space's order, if that has one


def axis_names(space: Space) -> list[str]:
    return [f"__dbmine_axis_{place}" for place in range(1, len(space.axes) + 1)]


def beside_rows(space: Space, algorithm: Algorithm, shape: Shape, prefix: str, history: Table | None = None) -> Query:
    """Every row of the source, in order, with the columns of `shape`. The algorithm gives a row for each position."""
    source = space.source
    refuse_clashes(source.columns, [prefix + name for name in shape.columns], "set prefix")
    outputs = {column.name: column.sql for column in source.columns}
    outputs |= {prefix + name: f'{RESULT}."{name}"' for name in shape.columns}
    context = {"source": source, "outputs": outputs, "kept": None, "copies": None}
    return points_plan(space, algorithm, shape, "transforms/by_position.sql", context, history)


def as_table(space: Space, algorithm: Algorithm, shape: Shape, outputs: Mapping[str, str] | None = None) -> Query:
    """The group columns, and `outputs` over `result`: by default those of `shape`. The algorithm adds `group_id`."""
    outputs = outputs or {name: f'result."{name}"' for name in shape.columns}
    refuse_clashes(space.groups, outputs, "rename it")
    return points_plan(space, algorithm, shape, "points/table.sql", {"outputs": outputs})


def points_plan(
    space: Space,
    algorithm: Algorithm,
    shape: Shape,
    template: str,
    context: Mapping[str, object],
    history: Table | None = None,
    also: Mapping[str, str] | None = None,
) -> Query:
    """A run for all groups at once, whose template extends engine/columns.sql. `loading.loaded` reads its feed.

    `also` has more to feed: expressions over the source's row, by names that start with __dbmine_.
    """
    source, columns = space.source, (*space.groups, *space.axes)
    copies = columns
    if history:
        _, groups, axes = training_copies(history, space.groups, space.axes)
        copies = (*groups, *axes)
    fed = _fed(space, columns, copies) | dict(also or {})
    if space.tag:
        fed[TAG] = space.tag
    if space.order:
        fed[RANK] = macro("fragments/values.sql", "rank")(space.order, POSITION)
    past = {**_fed(space, copies, columns), **dict.fromkeys(also or (), "NULL")} if history else None
    names = (*list(fed)[len(space.groups) :], *[IS_HISTORY] * bool(history))
    reads = tuple(Column(name, "ANY") for name in names)
    is_stable = not history or history.stable
    rows = Table(source.label, "__dbmine_points" if history else "__dbmine_fed", (*space.groups, *reads), is_stable)
    feeds = {FEED: (*[COHORT] * bool(space.groups), *names)}
    run = Run(template, context, rows, reads, feeds, algorithm, shape, space.groups, per_group=False)
    return Query("points/numbered.sql", {"source": source, "fed": fed, "history": history, "past": past, "query": run})


def _fed(space: Space, columns: tuple[Column, ...], copies: tuple[Column, ...]) -> dict[str, str]:
    """From one of the two sources. What is compared for equality gets a type that suits both."""
    number, category = (macro("fragments/values.sql", name) for name in ("number", "fed_category"))
    names, fed = [*(column.sql for column in space.groups), *axis_names(space)], {}
    for place, (name, column, copy) in enumerate(zip(names, columns, copies, strict=True), -len(space.groups)):
        common = replace(column, type=common_type(column, copy))
        value = column.sql if common == column else f"CAST({column.sql} AS {common.type})"
        fed[name] = value if place < 0 else number(column) if place < len(space.numbers) else category(common, value)
    return {**fed, POSITION: POSITION}
