"""How Python objects reach a statement, and how its result is kept as a relation."""

import contextlib
import secrets
import threading
import weakref
from collections.abc import Iterable
from types import FrameType
from typing import Any

import duckdb
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column

# A result of up to so many cells moves to Python's memory. A larger one stays where DuckDB can spill it.
_SMALL_RESULT = 2_000_000
# DuckDB finds data frames by name in the calling frame. This runs in a copy of the user's, not in ours.
_EXECUTE = compile("__dbmine_con.execute(__dbmine_sql).fetchall()", "<dbmine>", "eval")
_this_thread = threading.local()
_results: "weakref.WeakValueDictionary[int, duckdb.DuckDBPyRelation]" = weakref.WeakValueDictionary()
_unwanted: "weakref.WeakKeyDictionary[duckdb.DuckDBPyConnection, list[str]]" = weakref.WeakKeyDictionary()


def connection_for(arguments: Iterable[object]) -> duckdb.DuckDBPyConnection:
    for given in arguments:
        if isinstance(given, duckdb.DuckDBPyRelation):
            return _connection_of(given)
    if threading.current_thread() is threading.main_thread():
        return duckdb.default_connection()
    if not hasattr(_this_thread, "con"):  # a connection serves one thread at a time
        _this_thread.con = duckdb.default_connection().cursor()
    con: duckdb.DuckDBPyConnection = _this_thread.con
    return con


def under_a_name(
    con: duckdb.DuckDBPyConnection, given: Any, views: contextlib.ExitStack, parameter: str
) -> dict[str, Any]:
    """Make a relation or data frame readable by name until `views` closes."""
    label = "the data frame"
    stable = hasattr(type(given), "shape")  # a stream can be read only once
    if isinstance(given, duckdb.DuckDBPyRelation):
        label = given.alias if given.type in ("TABLE_RELATION", "VIEW_RELATION") else "the relation"
        stable = given.type == "TABLE_RELATION" or id(given) in _results
        if _connection_of(given) is not con:
            given = given.to_arrow_table()
    name = _new_name()
    try:
        con.register(name, given)
    except duckdb.InvalidInputException:
        expected = "a name, a path, a SELECT, a relation, or a pandas, Polars or Arrow table"
        raise DbmineError(f"{parameter} must be {expected}, not {type(given).__name__}") from None
    views.callback(_unregister, con, name)
    return {"name": name, "label": label, "stable": stable}


def columns_of(relation: duckdb.DuckDBPyRelation) -> tuple[Column, ...]:
    return tuple(Column(name, str(type_)) for name, type_ in zip(relation.columns, relation.types, strict=True))


def run_once(con: duckdb.DuckDBPyConnection, select: str, caller: FrameType) -> duckdb.DuckDBPyRelation:
    """Run the SELECT now, and return a relation over its rows."""
    # A finalizer may run while the connection is busy, so it leaves the dropping to the next call.
    unwanted = _unwanted.setdefault(con, [])
    while unwanted:
        con.execute(f"DROP TABLE IF EXISTS temp.main.{unwanted.pop()}").fetchall()
    name = _new_name()
    statement = {"__dbmine_con": con, "__dbmine_sql": f"CREATE TEMP TABLE {name} AS {select}"}
    ((count,),) = eval(_EXECUTE, {**caller.f_globals, **caller.f_locals, **statement})
    result = con.table(name)
    if count * len(result.columns) > _SMALL_RESULT:
        # DuckDB keeps an Arrow source alive for every relation and view that is built on it.
        keeper = pa.table({name: pa.nulls(1, pa.bool_())})
        weakref.finalize(keeper, unwanted.append, name)
        result = result.cross(con.from_arrow(keeper)).drop(name)
    else:
        result = result.materialize()
        con.execute(f"DROP TABLE temp.main.{name}").fetchall()
    _results[id(result)] = result
    return result


def _new_name() -> str:
    return f"__dbmine_{secrets.token_hex(8)}"


def _connection_of(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyConnection:
    return relation._con  # DuckDB has no public way to ask


def _unregister(con: duckdb.DuckDBPyConnection, name: str) -> None:
    with contextlib.suppress(duckdb.Error):  # a transaction that failed takes the view with it
        con.unregister(name)
