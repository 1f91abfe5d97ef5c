"""Runs one command, and turns any failure into one line."""

import argparse
import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from dbmine import api
from dbmine.cli.arguments import file_options, parse
from dbmine.cli.output import Output
from dbmine.cli.reports import run_report
from dbmine.cli.statements import run_sql
from dbmine.cli.warehouse import run_there
from dbmine.core.errors import DbmineError
from dbmine.core.registry import FUNCTIONS, Function
from dbmine.engine import sources
from dbmine.engine.copies import with_copies
from dbmine.engine.csv.files import matches
from dbmine.warehouse.tables import is_uri

_INTERRUPTED = 130


def main(words: Sequence[str] | None = None) -> int:
    verb = ""
    try:
        options = parse(list(sys.argv[1:] if words is None else words))
        verb = options.verb
        run_report(options, file_options(options)) if verb == "report" else _run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (DbmineError, duckdb.Error, OSError, RuntimeError, UnicodeError) as failure:
        translated = api.translated(verb, failure)
        if isinstance(translated, KeyboardInterrupt):
            return _INTERRUPTED
        print(translated, file=sys.stderr)
        return 1
    return 0


def _run(options: argparse.Namespace) -> None:
    output = Output.chosen(options.format, options.out)
    function = FUNCTIONS.get(options.verb)
    arguments = {p.name: getattr(options, p.name) for p in function.parameters if p.name in options} if function else {}
    for given in (options.database, *arguments.values()):
        if (
            output.path
            and isinstance(given, str)
            and os.path.realpath(output.path) in map(os.path.realpath, matches(given))
        ):
            raise DbmineError(f"dbmine: --out would overwrite the input {given}; choose another file")
    is_remote = is_uri(options.database or "")
    if is_remote and not function:
        raise DbmineError("this runs in DuckDB; to mine in PostgreSQL, give the URI to a function's own command")
    if getattr(options, "to_table", None) and not is_remote:
        raise DbmineError("--to-table needs --database postgresql://...; to keep the result here, use --out")
    database = None if is_remote else options.database
    if function and database and not Path(database).exists():
        raise DbmineError(f"dbmine: there is no database {database}")
    if function:
        arguments = _with_files(function, arguments, options)
    with api.connect(database or ":memory:", read_only=bool(function and database)) as con:
        con.execute(f"SET enable_progress_bar = {sys.stdout.isatty()}")  # DuckDB draws its own among the rows
        if function is None:
            run_sql(con, options.sql, output)
        elif is_remote:
            run_there(con, function, arguments, options, output)
        elif options.show_sql:
            print(api.generated_sql(function.name, con=con, **arguments))
        else:  # not through the Python API, whose result would have to fit in memory
            with contextlib.ExitStack() as copies:
                output.write(con.sql(api.call_sql(function.name, with_copies(con, function, arguments, copies))))


def _with_files(function: Function, arguments: dict[str, Any], options: argparse.Namespace) -> dict[str, Any]:
    """The file options go to each source that can take them. Without a database, a bare name may be a folder's."""
    shared = {name: value for name, value in file_options(options).items() if name not in arguments}
    changed: dict[str, Any] = {}
    for parameter in function.sources:
        given = arguments.get(parameter.name)
        if shared and sources.takes_options(parameter, given, shared):
            changed[parameter.name] = sources.FileArgument(path=given, options=shared)
    if shared and not changed:
        raise sources.misplaced(shared)
    for parameter in function.sources:
        given = arguments.get(parameter.name)
        if given and not options.database and os.path.isdir(given):  # noqa: PTH112 - a SELECT is too long for Path
            changed[parameter.name] = given.rstrip("/") + "/"
    return arguments | changed
