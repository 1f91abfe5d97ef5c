"""`dbmine.report`, which loads the pictures' libraries only when it is called."""

import contextlib
import inspect
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from dbmine import api, relations
from dbmine.core.errors import DbmineError, extra_needed, needs_rows, signed, suggestion
from dbmine.core.registry import lookup
from dbmine.engine.registration import register
from dbmine.engine.sources import FILE_OPTIONS, is_file, is_select
from dbmine.warehouse.tables import WarehouseTable

if TYPE_CHECKING:
    from dbmine.reporting.page import Report


def report(
    source: api.SourceLike,
    target: str | None = None,
    *,
    basket: str | None = None,
    item: str | None = None,
    exclude: Sequence[str] | None = None,
    include: Sequence[str] | None = None,
    title: str | None = None,
    out: str | os.PathLike[str] | None = None,
    con: duckdb.DuckDBPyConnection | None = None,
    **reading: Any,
) -> "Report":
    """Explore a table, and write the findings as one page that a manager can read.

    Arguments:
        source: The rows, as for any other function.
        target: The column to explain and predict.
        basket: With `item`, the column that says which basket a row belongs to.
        item: The column of items, or a LIST of them. It makes the report one of market baskets.
        exclude: Columns to leave out altogether.
        include: Columns to use even if they look like identifiers, or seem to give the target away.
        title: The page's heading.
        out: The HTML file to write.
        reading: For a file, the options of `read`.
    """
    with extra_needed("report", "plot"):
        import altair  # noqa: F401
    from dbmine.plot.rows import listed
    from dbmine.reporting.page import Section
    from dbmine.reporting.process import reported
    from dbmine.reporting.study import ROWS, Study

    text = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    label = "the source" if text is None or is_select(text) else Path(text).name if is_file(text) else text
    exclude, include = listed(exclude), listed(include)
    try:
        if isinstance(source, WarehouseTable):
            raise needs_rows("the report")
        if (basket and not item) or (item and target):
            raise DbmineError("give target for a report on a table, or basket and item for one on baskets")
        if out and (Path(out).suffix.lower() not in (".html", ".htm") or not Path(out).expanduser().parent.is_dir()):
            raise DbmineError(f"out must be an .html file in a folder that exists, not {out}")
        for name in reading.keys() - {option.name for option in FILE_OPTIONS}:
            raise DbmineError(f'no argument "{name}"; {suggestion(name, inspect.signature(report).parameters)}')
        reading |= {"exclude": exclude or None, "codes": [name for name in (basket, item) if name] or None}
        con = con or relations.connection_for([source])
        register(con)
        with contextlib.ExitStack() as tables:
            study = Study(con, tables)
            study.section = Section("Data quality")
            with contextlib.ExitStack() as views:
                named = api.with_named_sources(con, lookup("read"), {"source": source, **reading}, views)
                rows = study.keep(ROWS, api.call_sql("read", named), _shown(text, named["source"], reading))
            heading = title or ("Report" if label == "the source" else f"Report on {label}")
            made = reported(study, rows, heading, label, target=target, basket=basket, item=item, include=include)
        if out:
            made.save(out)
    except duckdb.InterruptException:
        raise
    except (DbmineError, duckdb.Error) as failure:
        raise DbmineError(signed("report", api.cause_of(failure))) from None
    return made


def _shown(text: str | None, source: object, reading: dict[str, Any]) -> str:
    """The SELECT by which a reader gets the rows."""
    from dbmine.reporting.study import call

    if isinstance(source, dict) and "originals" in source:
        advice = "SQL cannot open this file. First run, with the same options: dbmine read FILE --out rows.parquet"
        return f"\n-- {advice}\n{call('read', 'rows.parquet', exclude=reading['exclude'])}"
    return call("read", text or "your_table", **reading)
