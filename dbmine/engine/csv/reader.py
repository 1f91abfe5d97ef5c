"""Writes the SELECT that reads a text file, as a typed table or as lines."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import duckdb

from dbmine.core.errors import DbmineError, listing
from dbmine.core.tables import folded
from dbmine.core.templates import identifier, literal, render
from dbmine.engine.csv.files import LocalFiles, lines_sql
from dbmine.engine.csv.formats import TEXT, Format, settle
from dbmine.engine.csv.layout import Layout, find_layout
from dbmine.engine.csv.types import find_formats

_HEAD_LINES = 500


@functools.lru_cache(maxsize=64)
def select_lines(path: str, files: LocalFiles | None) -> str:
    if files:
        with files.opened() as con:
            con.execute(f"SELECT max(line) FROM {lines_sql(path)}").fetchall()
    return f"FROM {lines_sql(path)}"


@functools.lru_cache(maxsize=64)
def select_table(path: str, files: LocalFiles | None, labels: frozenset[str]) -> str:
    """`labels` are the folded names of the columns whose values the call tells apart, rather than measures."""
    if files is None:
        return render("engine/csv/remote.sql", path=path, markers=TEXT.markers)
    with files.opened() as con:
        layouts = _layouts(con, files)
        names = list(dict.fromkeys(name for layout in layouts for name in layout.names))
        cells = render("engine/csv/cells.sql", files=layouts)
        formats = settle(find_formats(con, cells, names), next(iter(layouts)).delimiter)
        if not formats[names[0]]:
            _refuse_totals(con, path, cells, names)
        for name in names:
            if folded(name) in labels and _respells(con, cells, name, formats[name]):
                formats[name] = ()
        unnamed = {name for layout in layouts for name in layout.names if name not in layout.header}
        names = [name for name in names if name not in unnamed or _has_values(con, cells, name)]
    values = {name: _value(path, name, formats[name]) for name in names}
    return render("engine/csv/typed.sql", cells=cells, values=values)


def _layouts(con: duckdb.DuckDBPyConnection, files: LocalFiles) -> dict[Layout, list[str]]:
    layouts: dict[Layout, list[str]] = defaultdict(list)
    for file in files.names:
        head = con.execute(f"FROM {lines_sql(file, is_strict=False)} LIMIT {_HEAD_LINES}").fetchall()
        layout = find_layout(file, [line or "" for (line,) in head])
        if differing := set(filter(None, layout.header)) ^ set(filter(None, next(iter(layouts), layout).header)):
            raise DbmineError(f"{file} and {files.names[0]} differ in the columns {listing(sorted(differing))}")
        layouts[layout].append(file)
    return layouts


def _respells(con: duckdb.DuckDBPyConnection, cells: str, name: str, formats: Sequence[Format]) -> bool:
    """Whether labels would suffer from being read as numbers, as the codes 250.1 and 250.10 would."""
    if not formats or formats[0].convention != "decimal":
        return False
    if len(formats) > 1 or not formats[0].is_plain:
        return True
    cell = identifier(name)
    values = f"SELECT {formats[0].value(cell)} AS value FROM (SELECT DISTINCT {cell} FROM ({cells}))"
    merges = f"SELECT count(value) > count(DISTINCT value) FROM ({values})"
    return bool(con.execute(merges).fetchall()[0][0])


def _refuse_totals(con: duckdb.DuckDBPyConnection, path: str, cells: str, names: Sequence[str]) -> None:
    """A row of totals would count as data, and turn a column of numbers or dates into text."""
    found = con.execute(render("engine/csv/totals.sql", cells=cells, first=names[0])).fetchall()
    if found and len(names) > 1:
        raise DbmineError(
            f'{path} ends in a row of totals ("{found[0][0]}"), which would count as data; delete that row'
        )


def _has_values(con: duckdb.DuckDBPyConnection, cells: str, name: str) -> bool:
    return bool(con.execute(f"SELECT 1 FROM ({cells}) WHERE {identifier(name)} <> '' LIMIT 1").fetchall())


def _value(path: str, name: str, formats: Sequence[Format]) -> str:
    cell = identifier(name)
    if len(formats) < 2:
        return (formats[0] if formats else TEXT).value(cell)
    first, second = formats
    message = (
        f'dbmine: column "{name}" of {path} can be read {first.reading} or {second.reading}; write it the ISO '
        "way (2024-12-31, 1234.5), or pass a SELECT over read_csv with dateformat or decimal_separator. It holds "
    )
    # Raised by the rows, so that a call which does not use the column still works.
    differs = f"{first.value(cell)} <> {second.value(cell)}"
    return f"CASE WHEN {differs} THEN error({literal(message)} || {cell}) ELSE {first.value(cell)} END"
