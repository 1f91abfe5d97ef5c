"""The Python surface: each declared function as a call that returns a DuckDB relation."""

import contextlib
import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import FrameType
from typing import Any, Protocol

import duckdb
import numpy as np

from dbmine import relations
from dbmine.core.errors import DbmineError, signed, suggestion, without_passwords
from dbmine.core.registry import Function, lookup
from dbmine.core.templates import literal
from dbmine.engine.copies import with_copies
from dbmine.engine.registration import install_udfs, register
from dbmine.engine.run import INTERRUPTED
from dbmine.engine.sources import FileArgument
from dbmine.warehouse.tables import WarehouseTable, is_instance


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


SourceLike = str | os.PathLike[str] | duckdb.DuckDBPyRelation | _ArrowStream
Result = duckdb.DuckDBPyRelation | WarehouseTable


def connect(
    database: str | os.PathLike[str] = ":memory:",
    read_only: bool = False,
    config: Mapping[str, Any] | None = None,
) -> duckdb.DuckDBPyConnection:
    """Open a plain DuckDB connection on which `FROM dbmine.<function>(...)` works."""
    con = duckdb.connect(os.fspath(database), read_only=read_only, config=dict(config or {}))
    try:
        register(con)
    except BaseException:
        con.close()
        raise
    return con


def generated_sql(name: str, /, *args: Any, con: duckdb.DuckDBPyConnection | None = None, **kwargs: Any) -> str:
    """The SQL that the call `dbmine.<name>(*args, **kwargs)` would run. In a warehouse, that of its first tallies."""
    shown = _call(lookup(name), args, kwargs, con, sys._getframe(1), show=True)
    assert isinstance(shown, duckdb.DuckDBPyRelation)
    ((sql,),) = shown.fetchall()
    return str(sql)


def python_function(function: Function) -> Callable[..., Result]:
    def call(*args: Any, con: duckdb.DuckDBPyConnection | None = None, **kwargs: Any) -> Result:
        return _call(function, args, kwargs, con, sys._getframe(1))

    con_parameter = inspect.Parameter("con", inspect.Parameter.KEYWORD_ONLY, default=None)
    signature = _signature(function)
    call.__signature__ = signature.replace(parameters=[*signature.parameters.values(), con_parameter])  # type: ignore[attr-defined]
    call.__name__ = call.__qualname__ = function.name
    call.__module__ = "dbmine"
    call.__doc__ = function.manual
    return call


def call_sql(function: str, arguments: Mapping[str, Any], show: bool = False) -> str:
    """A call that skips the macro, which DuckDB would refuse over a view of the same macro."""
    call = json.dumps({"function": function, "arguments": _plain(arguments), "show": show})
    return f"FROM query(__dbmine_bind({literal(call)}))"


def with_named_sources(
    con: duckdb.DuckDBPyConnection, function: Function, arguments: Mapping[str, Any], views: contextlib.ExitStack
) -> dict[str, Any]:
    """Arguments for `call_sql`, in which Python's objects and decoded files can be read until `views` closes."""
    install_udfs(con)
    named = dict(arguments)
    for name in (parameter.name for parameter in function.sources):
        given = arguments.get(name)
        if is_instance(given, "pyspark.sql", "DataFrame"):  # DuckDB would download it
            raise DbmineError(
                f"{name} is a Spark DataFrame; name it with createOrReplaceTempView(name), "
                "and pass dbmine.Warehouse(spark).table(name)"
            )
        if not isinstance(given, str | os.PathLike | FileArgument | None):
            named[name] = relations.under_a_name(con, given, views, name)
    return with_copies(con, function, {name: _plain(given) for name, given in named.items()}, views)


def plain_message(failure: Exception) -> str:
    """One line: dbmine's own message if DuckDB has wrapped one, or else the start of DuckDB's."""
    text = re.split(r"\n+LINE \d+:", str(failure))[0]
    if ours := re.match(r"[\w ]+ Error: (dbmine[.:].*)", text, re.S):
        text = ours[1]
    return without_passwords(" ".join(text.split()))


def cause_of(failure: Exception) -> str:
    """The message without its function's name, for a call that is made of others."""
    return re.sub(r"^dbmine[\w.]*: ", "", plain_message(failure))


def _signature(function: Function) -> inspect.Signature:
    declared = inspect.signature(function.plan).parameters.values()
    return inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in declared])


def _call(
    function: Function,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    con: duckdb.DuckDBPyConnection | None,
    caller: FrameType,
    show: bool = False,
) -> Result:
    arguments = _named_arguments(function, args, kwargs)
    remote = {
        p.name: arguments.pop(p.name) for p in function.sources if isinstance(arguments.get(p.name), WarehouseTable)
    }
    receivers = (table.warehouse.con for table in remote.values())
    con = con or next(filter(None, receivers), None) or relations.connection_for(arguments.values())
    try:
        with contextlib.ExitStack() as views:
            arguments = with_named_sources(con, function, arguments, views)
            if not remote:
                return relations.run_once(con, call_sql(function.name, arguments, show), caller)
            from dbmine.warehouse import calls

            return calls.call(function, json.loads(json.dumps(_plain(arguments))), remote, con, caller, show)
    except duckdb.InterruptException:
        raise
    except (DbmineError, duckdb.Error, RuntimeError) as failure:
        raise translated(function.name, failure) from None


def translated(function: str, failure: Exception) -> BaseException:
    """What a caller should see of a statement's failure."""
    message = plain_message(failure)
    if re.search(rf"^(dbmine\.\w+:|Query) {INTERRUPTED}$|UDF: KeyboardInterrupt", message):
        return KeyboardInterrupt()
    if "__dbmine_bind does not exist" in message:
        message = "this transaction began before dbmine was set up; call dbmine.register(con) before BEGIN"
    return DbmineError(message if message.startswith("dbmine.") else signed(function, message.removeprefix("dbmine: ")))


def _named_arguments(function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    signature = _signature(function)
    for name in kwargs.keys() - signature.parameters.keys():
        raise DbmineError(signed(function.name, f'no argument "{name}"; {suggestion(name, signature.parameters)}'))
    try:
        return dict(signature.bind(*args, **kwargs).arguments)
    except TypeError as mismatch:
        raise DbmineError(signed(function.name, f"{mismatch}; the call is {function.signature}")) from None


def _plain(value: Any) -> object:
    """What JSON should carry for an argument."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {(str(key) if isinstance(key, tuple) else _plain(key)): _plain(entry) for key, entry in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value) + "/" * Path(value).is_dir()  # a bare name would be a table's
    if hasattr(value, "as_integer_ratio"):  # Decimal, Fraction
        return int(value) if value % 1 == 0 else float(value)
    return list(map(_plain, value)) if isinstance(value, Iterable) and not isinstance(value, bytes) else str(value)
