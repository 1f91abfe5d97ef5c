"""Fills gaps with a column's mean, median or mode, or with a constant."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import pyarrow as pa

from dbmine.core.errors import DbmineError, needs_rows
from dbmine.core.jobs import Job
from dbmine.core.plans import Plan, Query, Shape
from dbmine.core.tables import Column, Kind, Table
from dbmine.core.templates import macro
from dbmine.tallies.distribution import per_distribution
from dbmine.tallies.numbers import number_names, numbers_run
from dbmine.transforms.transform import Parameters, Transform

MEDIAN_FIT = Shape(position="INTEGER", center="DOUBLE")
_APPLY = "transforms/imputation.sql"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")
_EXTRA_PLACES = 6
_MOST_DIGITS = 38


def suits(source: Table, column: Column, constant: str) -> bool:
    """Whether a constant is meant for such a column, going by its look."""
    if _NUMBER.fullmatch(constant):
        return column.kind is Kind.NUMERIC and not column.is_temporal
    if _DATE.fullmatch(constant):
        return column.is_temporal
    if constant in ("true", "false"):
        return column.type == "BOOLEAN"
    return (column.type == "VARCHAR" and column.name not in source.own_types) or constant in (column.levels or ())


def filling(
    function: str,
    constants: Mapping[Column, str],
    methods: Mapping[Column, str] | None = None,
    exclude: Sequence[str] | None = None,
    guesses: Mapping[Column, str] | None = None,
    source: Table | None = None,
) -> Transform:
    """`methods` has `mode` for some columns, and either `mean` or `median` for the others.

    `exclude` is the call's own, which an error extends. `guesses` has SQL for a DOUBLE or a text that goes before
    the statistic unless it is NULL. A `source` in a warehouse is given the fills as texts.
    """
    methods = methods or {}
    averaged = tuple(column for column, method in methods.items() if method != "mode")
    columns = (*averaged, *(column for column, method in methods.items() if method == "mode"))

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        training = table if table.is_remote else replace(table, sql="__dbmine_training", stable=True)
        context: dict[str, object] = {"table": table, "groups": groups, "centers": None, "modes": None}
        if averaged:
            context["centers"] = _centers(training, groups, fitted[: len(averaged)], methods[averaged[0]])
        if counted := fitted[len(averaged) :]:
            _refuse_foreign_modes(columns[len(averaged) :], counted, table.label)
            context["modes"] = _modes(training, groups, counted, len(averaged) + 1)
        return Query("transforms/imputation_fit.sql", context)

    def fills(parameter: Parameters) -> dict[Column, tuple[str, str]]:
        """Each column's type in the result, and SQL for its fill."""
        from_center, from_mode = macro(_APPLY, "from_center"), macro(_APPLY, "from_mode")
        typed = macro("fragments/values.sql", "typed")
        fills = {}
        for column, text in constants.items():
            result_type = _with_more_places(column) if _has_more_places(text, column) else column.type
            fills[column] = result_type, typed(function, column, text, result_type)
        for position, column in enumerate(columns, 1):
            statistic = parameter("center" if position <= len(averaged) else "mode", position)
            fill = f"coalesce({guesses[column]}, {statistic})" if guesses else statistic
            if position <= len(averaged):
                result_type = _with_more_places(column)
                fills[column] = result_type, from_center(function, column, result_type, fill)
            else:
                fills[column] = column.type, from_mode(function, column, fill)
        return fills

    def filled(column: Column, result_type: str, fill: str) -> str:
        return macro(_APPLY, "filled")(function, column, result_type, fill, list(exclude or ()))

    def apply(parameter: Parameters) -> dict[str, str]:
        return {column.name: filled(column, *fill) for column, fill in fills(parameter).items()}

    transform = Transform(columns, apply, fit if columns else None, ("center", "mode"))
    return (
        _from_texts(transform, source, fills(lambda name, _: name), filled)
        if source and source.is_remote
        else transform
    )


def _from_texts(
    transform: Transform,
    source: Table,
    fills: Mapping[Column, tuple[str, str]],
    filled: Callable[[Column, str, str], str],
) -> Transform:
    """The same for a warehouse, which has no TRY_CAST. So DuckDB rounds and checks each fill, and spells it out."""
    positions = {column: position for position, column in enumerate(transform.columns, 1)}
    names = {column: f"__dbmine_fill_{place}" for place, column in enumerate(fills)}
    for column in fills:
        if column.kind is Kind.LIST or column.type.startswith(("STRUCT", "MAP", "BLOB")):
            raise needs_rows(f'filling the {column.type} column "{column.name}"')

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        assert transform.fit
        context = {"groups": groups, "fills": [fills[column][1] for column in positions]}
        return Query("transforms/fills.sql", context | {"statistics": transform.fit(table, groups, fitted)})

    def apply(parameter: Parameters) -> dict[str, str]:
        outputs = {}
        for column, (result_type, _) in fills.items():
            text = parameter("fill", positions[column]) if column in positions else names[column]
            if column.name in source.own_types:
                original = source.untouched[column.name]
                outputs[column.name] = macro(_APPLY, "filled_as_it_was")(
                    column, original, f"{names[column]}_type", text
                )
            else:
                outputs[column.name] = filled(column, result_type, f"CAST({text} AS {result_type})")
        return outputs

    return Transform(
        transform.columns,
        apply,
        transform.fit and fit,
        ("fill",),
        native={f"{names[c]}_type": source.own_types[c.name] for c in fills if c.name in source.own_types},
        texts={names[column]: fill for column, (_, fill) in fills.items() if column not in positions},
        types={column.name: result_type for column, (result_type, _) in fills.items()},
    )


def _has_more_places(text: str, column: Column) -> bool:
    if column.places is None or not _NUMBER.fullmatch(text):
        return False
    return (Fraction(text) * Fraction(10) ** column.places).denominator > 1


def _with_more_places(column: Column) -> str:
    if column.places == 0:
        return "DOUBLE"
    if column.digits and column.places:
        extra = min(_EXTRA_PLACES, _MOST_DIGITS - column.digits)
        return f"DECIMAL({column.digits + extra},{column.places + extra})"
    return column.type


def _centers(table: Table, groups: tuple[Column, ...], columns: tuple[Column, ...], method: str) -> Plan:
    names = number_names(columns)
    if method == "median":
        return numbers_run(table, groups, columns, functools.partial(_medians, names), MEDIAN_FIT)
    return Query("transforms/means.sql", {"source": table, "groups": groups, "columns": columns, "names": names})


def _medians(names: list[str], job: Job) -> pa.Table:
    medians = per_distribution(job, "numbers", names, lambda _, one: one.quantiles([0.5])[0] if one.count else None)
    positions = pa.array(range(1, len(names) + 1), pa.int32())
    return pa.table({"position": positions, "center": pa.array(medians, pa.float64())})


def _modes(table: Table, groups: tuple[Column, ...], columns: tuple[Column, ...], first: int) -> Plan:
    """Columns of one type are counted together, so that values keep every digit and compare as that type does."""
    by_type: dict[str, dict[str, Column]] = defaultdict(dict)
    for position, column in enumerate(columns, first):
        by_type["VARCHAR" if column.kind is Kind.CATEGORICAL else column.type][f"x{position}"] = column
    return Query("transforms/modes.sql", {"source": table, "groups": groups, "columns": columns, "by_type": by_type})


def _refuse_foreign_modes(columns: tuple[Column, ...], copies: tuple[Column, ...], label: str) -> None:
    for column, copy in zip(columns, copies, strict=True):
        holds_any = column.type in (copy.type, "VARCHAR", "DOUBLE") or (column.is_integer and copy.is_integer)
        if not (holds_any or (copy.levels and set(copy.levels) <= set(column.levels or ()))):
            raise DbmineError(
                f'column "{column.name}" is {column.type} in the source, '
                f"which may not hold the mode of its {copy.type} in {label}; cast one"
            )
