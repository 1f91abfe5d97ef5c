"""A transformation as a pair: a fit that gives parameters, and SQL that applies them to a row."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.plans import Lazy, Plan, Query, Select
from dbmine.core.tables import Column, Kind, Table, folded
from dbmine.core.templates import macro
from dbmine.transforms.parameters import FittedParameters

# From a parameter's name and a column's position among the fitted ones, from 1, to SQL for its value.
Parameters = Callable[[str, int], str]


@dataclass(frozen=True)
class Transform:
    columns: tuple[Column, ...]
    # From the parameters to SQL for each column that is changed or added, by name. None drops a column.
    apply: Callable[[Parameters], Mapping[str, str | None]]
    # From a table, its group columns and its copies of `columns`, to rows of the group columns, a column's
    # position, and its `parameters`. A column that gets no row has NULL for them.
    fit: Callable[[Table, tuple[Column, ...], tuple[Column, ...]], Plan] | None = None
    parameters: tuple[str, ...] = ()
    # A parameter without which a value cannot be transformed. It is NULL where the fit saw no values.
    essential: str | None = None
    partner: Column | None = None  # the fit sees only the rows in which this column is finite too
    # What stands in for a NULL parameter of the source's own fit, as when a column has only infinities.
    neutral: Mapping[str, float] = field(default_factory=dict)
    # Expressions over the row that `apply` uses more than once, by a name that starts with __dbmine_.
    shared: Mapping[str, str] = field(default_factory=dict)
    # The same, from the parameters. The added columns are made of these, so only these need `essential` checked.
    prepare: Callable[[Parameters], Mapping[str, str]] | None = None
    # For a warehouse, as in a `Select`.
    native: Mapping[str, str] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)


def numeric_columns(
    source: Table,
    fit_on: Table | None,
    columns: Sequence[str] | None,
    exclude: Sequence[str] | None,
    reserved: Iterable[Column],
    jointly: bool = False,
) -> tuple[Column, ...]:
    """The source's columns to transform. What is a number in `fit_on` is never passed over for being text here.

    Where columns are fitted `jointly`, the source must also have all of those that `fit_on` has.
    """
    reserved = tuple(reserved)
    if fit_on and columns is None:
        left_out = {folded(name) for name in (*(exclude or ()), *(column.name for column in reserved))}
        for copy in fit_on.columns:
            if copy.kind is Kind.NUMERIC and folded(copy.name) not in left_out:
                column = source.find(copy.name)
                if column.kind is not Kind.NUMERIC if column else jointly:
                    found = f"is {column.type} in" if column else "is absent from"
                    raise DbmineError(
                        f'column "{copy.name}" of {fit_on.label} is {copy.type}, but {found} {source.label}; '
                        "mend that, or name the others in columns"
                    )
    return source.choose_numeric(columns, exclude, reserved)


def transformed(
    function: str, transform: Transform, source: Table, fit_on: Table | None, groups: tuple[Column, ...]
) -> Plan:
    """Every row of `source`, in its order, with the transform fitted per group and applied."""
    fit = None
    if transform.fit and fit_on:
        fit = transform.fit(*training_copies(fit_on, groups, transform.columns))
    elif transform.fit:
        own = source if source.is_remote else replace(source, sql="__dbmine_input", stable=True)
        fit = transform.fit(own, groups, transform.columns)
    neutral = {} if fit_on else transform.neutral
    key_types = [common_type(column, (fit_on or source).column(column.name)) for column in groups]
    context = {"source": source, "groups": groups if fit else (), "key_types": key_types}

    def in_lists(name: str, position: int) -> str:
        return f"__dbmine_{name}[{'__dbmine_start + ' if groups else ''}{position}]"

    def select(rows: pa.Table) -> Select:
        fitted = FittedParameters(rows, len(groups) if fit else 0, transform.parameters, neutral)
        applied = _applied(function, transform, fitted.sql, source, fit_on, groups)
        tables = {"__dbmine_fitted": fitted.table()} if fit and groups else {}
        changed = transform.apply(fitted.sql)
        types = {name: type_ for name, type_ in source.types.items() if name not in changed} | dict(transform.types)
        return Select("transforms/lazy.sql", context | applied, tables, transform.native, types, transform.texts)

    if source.is_remote:
        return Lazy(fit, select, groups)
    context |= {"fit": fit, "read_twice": fit and not fit_on, "width": len(transform.columns)}
    context |= {"parameters": transform.parameters, "neutral": neutral}
    return Query("transforms/apply.sql", context | _applied(function, transform, in_lists, source, fit_on, groups))


def _applied(
    function: str,
    transform: Transform,
    parameter: Parameters,
    source: Table,
    fit_on: Table | None,
    groups: tuple[Column, ...],
) -> dict[str, object]:
    """The result's `outputs`, and the expressions that are `shared` among them."""
    changed = dict(transform.apply(parameter))
    prepared: dict[str, str | None] = dict(transform.prepare(parameter)) if transform.prepare else {}
    if fit_on and transform.essential:
        guard = macro("transforms/guard.sql", "guarded")
        checked = prepared or changed
        for name, expression in checked.items():
            # A changed column needs its own parameters, and an added one needs those of all.
            needs = [(c, p) for p, c in enumerate(transform.columns, 1) if c.name == name or not source.find(name)]
            essentials = [(column, parameter(transform.essential, position)) for column, position in needs]
            checked[name] = expression and guard(
                function, expression, essentials, fit_on.label, bool(groups), transform.partner
            )
    outputs = {name: expression for name, expression in (source.untouched | changed).items() if expression}
    return {"shared": {**transform.shared, **prepared}, "outputs": outputs}


def common_type(column: Column, copy: Column) -> str:
    """Equal keys have equal hashes only within one type."""
    if column.type == copy.type:
        return column.type
    if column.kind is not Kind.NUMERIC:
        return "VARCHAR"
    return "TIMESTAMP" if column.is_temporal else "HUGEINT" if column.is_integer and copy.is_integer else "DOUBLE"


def training_copies(
    fit_on: Table, groups: tuple[Column, ...], columns: tuple[Column, ...]
) -> tuple[Table, tuple[Column, ...], tuple[Column, ...]]:
    copies = {column: fit_on.column(column.name) for column in (*groups, *columns)}
    for column, copy in copies.items():
        is_number = column.kind is copy.kind is Kind.NUMERIC and column.is_temporal == copy.is_temporal
        is_category = column.kind is copy.kind is Kind.CATEGORICAL and "BOOLEAN" not in (column.type, copy.type)
        if column.type != copy.type and not (is_number or is_category):
            raise DbmineError(
                f'column "{column.name}" is {column.type} in the source, but {copy.type} in {fit_on.label}; cast one'
            )
    return fit_on, tuple(copies[column] for column in groups), tuple(copies[column] for column in columns)
