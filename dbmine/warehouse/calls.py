"""A function's call where a source is in a warehouse."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from types import FrameType
from typing import Any

import duckdb
import pyarrow as pa

from dbmine import relations
from dbmine.core.errors import DbmineError, needs_rows, signed
from dbmine.core.parameters import Parameter
from dbmine.core.plans import Lazy
from dbmine.core.registry import Function
from dbmine.core.tables import Table, folded
from dbmine.engine import sources
from dbmine.warehouse.execution import Execution
from dbmine.warehouse.session import Field
from dbmine.warehouse.spelling import Dialect
from dbmine.warehouse.tables import WarehouseTable
from dbmine.warehouse.translation import Written

_KEYS = ("group_by", "basket", "item", "keep_together", "strata", "factor", "categorical")


def call(
    function: Function,
    arguments: Mapping[str, Any],
    remote: Mapping[str, WarehouseTable],
    con: duckdb.DuckDBPyConnection,
    caller: FrameType,
    show: bool,
) -> duckdb.DuckDBPyRelation | WarehouseTable:
    """`arguments` are as JSON has them, and `remote` are the other ones."""
    if not function.pushes_down:
        raise needs_rows("this function")
    warehouse, *others = (table.warehouse for table in remote.values())
    if any(other.target != warehouse.target for other in others):
        raise DbmineError(f"{' and '.join(remote)} are in different warehouses; .fetch() one of them")
    checked = function.check({**arguments, **{name: table.label for name, table in remote.items()}})
    with contextlib.ExitStack() as views, warehouse.session() as session:
        definitions = {}
        for parameter in function.sources:
            if table := remote.get(parameter.name):
                name = f"__dbmine_{parameter.name}"
                fields = [_guarded(field, function, checked, session.dialect) for field in table.fields]
                checked[parameter.name], definitions[name] = _remote_source(table, fields, name, session.dialect)
            elif checked[parameter.name] is not None:
                checked[parameter.name] = _local_source(parameter, checked[parameter.name], con, views, caller)
        plan, execution = function.plan(**checked), Execution(function.name, session, definitions, con, views)
        if show:
            return con.from_arrow(pa.table({"sql": [execution.opening(plan)]}))
        if not isinstance(plan, Lazy):
            return relations.run_once(con, execution.here(plan), caller)
        query, types = execution.there(plan)
        return WarehouseTable(warehouse, session, f"the result of {function.name}", query, types=types)


def _guarded(field: Field, function: Function, arguments: Mapping[str, Any], dialect: Dialect) -> Field:
    """A NUMERIC that is read as a DOUBLE must not merge two groups, baskets or items by losing their last digits."""
    lists = ([given] if isinstance(given, str) else given or () for given in map(arguments.get, _KEYS))
    if field.own_type != "numeric" or not any(folded(field.column.name) in map(folded, names) for names in lists):
        return field
    said = f'column "{field.column.name}" has numbers too long for a DOUBLE to tell apart; cast it to bigint or text'
    fails = dialect.macros["for_error"](dialect.string(signed(function.name, said)))
    is_refused = f"CASE WHEN abs(nullif({{0}}, 'NaN')) > {2**53} THEN {fails.replace('{', '{{').replace('}', '}}')} END"
    return replace(field, reading=f"CASE WHEN {is_refused} THEN NULL ELSE {field.reading.format('{0}')} END")


def _remote_source(table: WarehouseTable, fields: list[Field], name: str, dialect: Dialect) -> tuple[Table, Written]:
    columns, originals = [], {}
    for place, field in enumerate(fields):
        own = dialect.identifier(field.column.name)
        columns.append(own if field.reading == "{}" else f"{field.reading.format(own)} AS {own}")
        if field.reading != "{}":
            originals[field.column.name] = f"__dbmine_original_{place}"
            columns.append(f"{own} AS {originals[field.column.name]}")
    known = tuple(field.column for field in table.fields)
    own_types = {field.column.name: field.own_type for field in table.fields if field.own_type}
    source = Table(table.label, name, known, table.is_stored, None, dialect.name, originals, own_types)
    return source, Written(f"SELECT {', '.join(columns)} FROM (\n{table.query}\n) AS given")


def _local_source(
    parameter: Parameter, given: Any, con: duckdb.DuckDBPyConnection, views: contextlib.ExitStack, caller: FrameType
) -> Table:
    probe = sources.access_probe(parameter, given)
    ((access, threads),) = con.execute(f"SELECT {probe or 'NULL'}, current_setting('threads')").fetchall()
    reader = sources.reader(parameter, given, access, threads, frozenset())
    rows = relations.run_once(con, reader.sql, caller)
    name = relations.under_a_name(con, rows, views, parameter.name)["name"]
    return Table(reader.label, name, relations.columns_of(rows), stable=True)
