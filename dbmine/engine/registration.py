"""Installs dbmine in a database: UDFs in its system catalog, macros in an attached in-memory one."""

import secrets
import threading
from collections.abc import Callable
from typing import Any

import duckdb

from dbmine.core.errors import DbmineError
from dbmine.core.plans import StreamShape
from dbmine.core.registry import FUNCTIONS
from dbmine.core.templates import identifier, literal
from dbmine.engine import binding, runs
from dbmine.engine.results import emitted_type

_MARK = "dbmine's table functions"
_lock = threading.Lock()
# DuckDB holds no reference to a UDF's callable, and crashes on one that was collected.
_database_ids: list[Callable[[], str]] = []


def register(con: duckdb.DuckDBPyConnection) -> None:
    """Make `FROM dbmine.<function>(...)` work on every connection to the database of `con`.

    Nothing is written to that database. A second call does nothing.
    """
    install_udfs(con)
    # A cursor keeps the set-up out of the caller's transaction and open result.
    with _lock, con.cursor() as side:
        if _has_catalog(side):
            return
        side.execute("ATTACH ':memory:' AS dbmine (READ_WRITE)")
        side.execute(";\n".join([f"CREATE MACRO dbmine.__dbmine_mark() AS {literal(_MARK)}", *map(_macro, FUNCTIONS)]))


def install_udfs(con: duckdb.DuckDBPyConnection) -> None:
    """All that the Python API needs: it calls the engine without going through the macros."""
    with _lock, con.cursor() as side:
        if _binds(side, "SELECT __dbmine_database()"):
            return
        volatile: dict[str, Any] = {"side_effects": True, "null_handling": "special"}
        chunked: dict[str, Any] = {"type": "arrow", **volatile}
        for stage in (binding.bind, binding.read_sources, binding.plan, binding.probe):
            side.create_function(f"__dbmine_{stage.__name__}", stage, ["VARCHAR"], "VARCHAR")
        side.create_function("__dbmine_open", runs.open_run, ["VARCHAR"] * 2, "BIGINT", **volatile)
        side.create_function("__dbmine_feed", runs.feed, None, "BOOLEAN", **chunked)
        side.create_function("__dbmine_step", runs.step, ["BIGINT"] * 2, runs.OUTCOME_TYPE, **volatile)
        for key, shape in {s.key: s for function in FUNCTIONS.values() for s in function.shapes}.items():
            row_type = emitted_type(shape)
            if isinstance(shape, StreamShape):
                side.create_function(f"__dbmine_apply_{key}", runs.apply, None, row_type, **chunked)
            else:
                side.create_function(f"__dbmine_emit_{key}", runs.emit, ["BIGINT"] * 2, row_type, **chunked)
        # Connection ids repeat from one database to the next, so runs are filed under this too.
        database_id = secrets.token_hex(8)
        _database_ids.append(lambda: database_id)
        side.create_function("__dbmine_database", _database_ids[-1], [], "VARCHAR")


def _has_catalog(side: duckdb.DuckDBPyConnection) -> bool:
    if _binds(side, "SELECT dbmine.main.__dbmine_mark()"):
        return True
    rivals = side.execute(
        """SELECT database_name FROM duckdb_schemas() WHERE lower(database_name) = 'dbmine'
           OR (lower(schema_name) = 'dbmine' AND database_name = current_database())"""
    ).fetchall()
    if not rivals:
        return False
    (database,) = rivals[0]
    if database.lower() == "dbmine":
        found, remedy = "a database", "rename its file, or ATTACH it under another name"
    else:
        found, remedy = f'a schema of "{database}"', "ATTACH that database to a dbmine.connect() instead"
    raise DbmineError(f'dbmine.register: {found} is named "dbmine", which the functions need; {remedy}')


def _binds(side: duckdb.DuckDBPyConnection, sql: str) -> bool:
    try:
        side.execute(sql).fetchall()
    except (duckdb.CatalogException, duckdb.BinderException):
        return False
    return True


def _macro(name: str) -> str:
    parameters = FUNCTIONS[name].parameters
    declared = ", ".join(identifier(p.name) + ("" if p.required else " := NULL") for p in parameters)
    arguments = ", ".join(f"{literal(p.name)}, {identifier(p.name)}" for p in parameters)
    call = f"json_object('function', {literal(name)}, 'arguments', json_object({arguments}))"
    return f"CREATE MACRO dbmine.{name}({declared}) AS TABLE FROM query(__dbmine_bind({call}))"
