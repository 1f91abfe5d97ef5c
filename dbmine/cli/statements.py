"""`dbmine sql`: a statement, a script, or a prompt."""

import contextlib
import sys
from pathlib import Path

import duckdb

from dbmine.api import plain_message
from dbmine.cli.output import Output
from dbmine.core.errors import DbmineError

_ACKNOWLEDGEMENTS = (["Count"], ["Success"])


def run_sql(con: duckdb.DuckDBPyConnection, given: str | None, output: Output) -> None:
    if given is None and sys.stdin.isatty():
        _prompt(con, output)
    elif given in (None, "-"):
        _run_script(con, sys.stdin.read(), output)
    elif given and given.lower().endswith(".sql") and "\n" not in given:
        _run_script(con, Path(given).read_text(encoding="utf-8-sig"), output)
    else:
        _run_script(con, given or "", output)


def _run_script(con: duckdb.DuckDBPyConnection, script: str, output: Output) -> None:
    """Print each result as a table. A file, or any other format, can hold only one: the last query's."""
    statements = con.extract_statements(script)
    shows_all = output.format == "table" and output.path is None
    queries = [statement for statement in statements if statement.type == duckdb.StatementType.SELECT]
    wanted = (queries or statements)[-1:]
    has_written = False
    for statement in statements:
        rows: duckdb.DuckDBPyRelation | None = con.sql(statement)
        if rows is None or (statement.type != duckdb.StatementType.SELECT and rows.columns in _ACKNOWLEDGEMENTS):
            continue
        if shows_all and statement.type == duckdb.StatementType.EXPLAIN:
            print(*(plan for *_, plan in rows.fetchall()))
        elif shows_all or statement is wanted[0]:
            output.write(rows)
            has_written = True
        else:
            rows.materialize()
    if output.path and not has_written:
        raise DbmineError(f"dbmine.sql: no statement gave rows to write to {output.path}")


def _prompt(con: duckdb.DuckDBPyConnection, output: Output) -> None:
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401 - gives input() its history and editing
    print("End each statement with a semicolon. Try: FROM dbmine.functions();  Ctrl-D quits.")
    script = ""
    while True:
        try:
            script += input("   ...> " if script else "dbmine> ") + "\n"
            if script.strip().rstrip(";") in (".quit", ".exit", "quit", "exit"):
                return
            if script.strip() and not _is_complete(script):
                continue
            _run_script(con, script, output)
        except EOFError:
            print()
            return
        except KeyboardInterrupt:
            print()
        except (duckdb.Error, DbmineError, RuntimeError) as failure:
            print(plain_message(failure), file=sys.stderr)
        script = ""


def _is_complete(script: str) -> bool:
    tokens = duckdb.tokenize(script)
    return bool(tokens) and script.encode()[tokens[-1][0] :].startswith(b";")
