"""Fills gaps with a column's mean, median or mode, or with a constant."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import pyarrow as pa

from dbmine.core.errors import DbmineError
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


def suits(column: Column, constant: str) -> bool:
    """Whether a constant is meant for such a column, going by its look."""
    if _NUMBER.fullmatch(constant):
        return column.kind is Kind.NUMERIC and not column.is_temporal
    if _DATE.fullmatch(constant):
        return column.is_temporal
    if constant in ("true", "false"):
        return column.type == "BOOLEAN"
    return column.type == "VARCHAR" or constant in (column.levels or ())


def filling(
    function: str,
    constants: Mapping[Column, str],
    methods: Mapping[Column, str] | None = None,
    exclude: Sequence[str] | None = None,
    guesses: Mapping[Column, str] | None = None,
) -> Transform:
    """`methods` has `mode` for some columns, and either `mean` or `median` for the others.

    `exclude` is the call's own, which an error extends. `guesses` has SQL for a DOUBLE or a text that goes before
    the statistic unless it is NULL.
    """
    methods = methods or {}
    averaged = tuple(column for column, method in methods.items() if method != "mode")
    columns = (*averaged, *(column for column, method in methods.items() if method == "mode"))

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        training = replace(table, sql="__dbmine_training", stable=True)
        context: dict[str, object] = {"source": table, "groups": groups, "centers": None, "modes": None}
        if averaged:
            context["centers"] = _centers(training, groups, fitted[: len(averaged)], methods[averaged[0]])
        if counted := fitted[len(averaged) :]:
            _refuse_foreign_modes(columns[len(averaged) :], counted, table.label)
            context["modes"] = _modes(training, groups, counted, len(averaged) + 1)
        return Query("transforms/imputation_fit.sql", context)

    def apply(parameter: Parameters) -> dict[str, str]:
        filled, from_center, from_mode = (macro(_APPLY, name) for name in ("filled", "from_center", "from_mode"))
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
        return {column.name: filled(function, column, *fill, list(exclude or ())) for column, fill in fills.items()}

    return Transform(columns, apply, fit if columns else None, ("center", "mode"))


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
