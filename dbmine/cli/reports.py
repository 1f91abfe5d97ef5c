"""`dbmine report`."""

import argparse
import inspect
import re
from pathlib import Path
from typing import Any

from dbmine import api
from dbmine.cli.warehouse import FETCH_ROWS
from dbmine.core.errors import DbmineError, needs_rows
from dbmine.reporting.api import report
from dbmine.warehouse.tables import is_uri

_OPTIONS = ("target", "basket", "item", "exclude", "include", "title")


def add_verb(commands: Any) -> argparse.ArgumentParser:
    summary, _, arguments = (inspect.getdoc(report) or "").partition("\n\n")
    docs = dict(re.findall(r"(\w+): (.*)", arguments))
    verb: argparse.ArgumentParser = commands.add_parser("report", help=summary, description=summary)
    verb.add_argument("source", help="A file, or a table or SELECT of --database.")
    for name in _OPTIONS:
        verb.add_argument(f"--{name}", help=docs[name], nargs="+" if name.endswith("clude") else None)
    verb.add_argument("--out", metavar="FILE", default="report.html", help=f"{docs['out']} Default: report.html.")
    verb.add_argument("--database", metavar="FILE", help="The DuckDB file that holds the source, and is only read.")
    return verb


def run_report(options: argparse.Namespace, reading: dict[str, Any]) -> None:
    """Prints the main findings too."""
    source, database = options.source, options.database
    if is_uri(database or ""):
        raise needs_rows("the report", FETCH_ROWS)
    if database and not Path(database).exists():
        raise DbmineError(f"there is no database {database}")
    with api.connect(database or ":memory:", read_only=bool(database)) as con:
        con.execute("SET enable_progress_bar = false")
        arguments = {name: getattr(options, name) for name in _OPTIONS}
        print(report(source, out=options.out, con=con, **arguments, **reading))
    print(f"The report is in {options.out}.")
