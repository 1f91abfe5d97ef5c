"""Writes the SELECT that reads a text file, as a typed table or as lines."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import duckdb

from dbmine.core.errors import DbmineError, listing
from dbmine.core.reading import Reading, set_option
from dbmine.core.tables import Column, Table, folded
from dbmine.core.templates import identifier, literal, render
from dbmine.engine.csv import strays
from dbmine.engine.csv.files import LocalFiles, TextSource, lines_sql, wrong_encoding
from dbmine.engine.csv.formats import TEXT, VERBATIM, Format, allowed_formats, only_number, settle
from dbmine.engine.csv.layout import Layout, find_layout
from dbmine.engine.csv.survey import surveyed
from dbmine.engine.csv.types import find_formats

_HEAD_LINES = 500


@functools.lru_cache(maxsize=64)
def select_lines(source: TextSource, files: LocalFiles | None) -> str:
    if files is None:
        return f"FROM {lines_sql(source.path, source.reading.encoding or 'utf-8')}"
    with files.opened() as con:
        for name in files.names:
            _head(files, name)
            with files.text(name) as text:
                for number in (number for number, line in enumerate(text, 1) if "\x01" in line):
                    raise DbmineError(f"{files.label(name)} has a control character in line {number}; delete it")
        lines = lines_sql(source.path, files.encoding(files.names[0]))
        con.execute(f"SELECT max(line) FROM {lines}").fetchall()
    return f"FROM {lines}"


@functools.lru_cache(maxsize=64)
def select_table(source: TextSource, files: LocalFiles | None, labels: frozenset[str]) -> str:
    """`labels` are the folded names of the columns whose values the call tells apart, rather than measures."""
    if files is None:
        if source.reading != Reading():
            raise DbmineError(f"the options are for local files; copy {source.label}, or pass a SELECT over read_csv")
        return render("engine/csv/remote.sql", path=source.path, markers=TEXT.markers)
    with files.opened() as con:
        heads = {name: _head(files, name) for name in files.names}
        layouts = _layouts(files, heads)
        if not (source.reading.footer_lines or any(map(_mixes_line_ends, heads.values()))):
            try:
                return _typed(con, source, layouts, labels)
            except duckdb.InvalidInputException:
                pass  # the survey names the line at fault, or finds that there is none
        return _typed(con, source, _surveyed(con, files, layouts), labels)


def _head(files: LocalFiles, name: str) -> list[str]:
    reading = files.source.reading
    with files.text(name) as text:
        lines = list(itertools.islice(text, _HEAD_LINES + (reading.data_line or reading.header_line or 0)))
    if lines and "\0" in lines[0]:  # as in UTF-16 without a BOM
        raise wrong_encoding(files.label(name), files.encoding(name))
    return lines


def _mixes_line_ends(lines: Sequence[str]) -> bool:
    """DuckDB's strict reader would skip the wrong number of such lines, and say nothing."""
    return len({line[len(line.rstrip("\r\n")) :] for line in lines} - {""}) > 1


def _layouts(files: LocalFiles, heads: Mapping[str, Sequence[str]]) -> dict[str, Layout]:
    layouts: dict[str, Layout] = {}
    for name, head in heads.items():
        layout = find_layout(files.label(name), head, files.source.reading)
        layouts[name] = replace(layout, encoding=files.encoding(name))
        own, first = ({folded(cell) for cell in layouts[one].header if cell} for one in (name, files.names[0]))
        if own != first:
            both = f"{files.label(name)} and {files.label(files.names[0])}"
            raise DbmineError(f"{both} differ in the columns {listing(sorted(own ^ first))}")
    return layouts


def _surveyed(con: duckdb.DuckDBPyConnection, files: LocalFiles, layouts: Mapping[str, Layout]) -> dict[str, Layout]:
    reading, counted = files.source.reading, {}
    for name, layout in layouts.items():
        with files.text(name) as text:
            counted[name] = surveyed(files.label(name), text, layout, reading.footer_lines or 0)
        cells = _cells({name: counted[name]}, reading)
        if con.execute(f"SELECT count(*) FROM ({cells})").fetchall()[0][0] != counted[name].rows:
            raise DbmineError(f"the rows of {files.label(name)} can be told apart in two ways; save it again as CSV")
    return counted


def _cells(layouts: Mapping[str, Layout], reading: Reading) -> str:
    alike: dict[Layout, list[str]] = defaultdict(list)
    for name, layout in layouts.items():
        alike[layout].append(name)
    # A footer is cut off file by file.
    parts = [(layout, [name]) for name, layout in layouts.items()] if reading.footer_lines else list(alike.items())
    return render("engine/csv/cells.sql", parts=parts, has_footer=bool(reading.footer_lines))


def _typed(
    con: duckdb.DuckDBPyConnection, source: TextSource, layouts: Mapping[str, Layout], labels: frozenset[str]
) -> str:
    reading = source.reading
    written = _cells(layouts, reading)
    names = con.sql(written).columns
    header = Table(source.label, "", tuple(Column(name, "VARCHAR") for name in names))
    types = {header.column(name).name: type for name, type in (reading.types or {}).items()}
    cells = _cleaned(written, names, types, reading)
    point_is_usual = next(iter(layouts.values())).delimiter != ";" and not source.has_typed_points
    formats = settle(find_formats(con, cells, names, allowed_formats(reading)), point_is_usual, source.is_sheet)
    if reading.footer_lines is None and (not formats[names[0]] or names[0] in types):
        _refuse_totals(con, source.label, written, names)
    for name in names:
        if types.get(name, "number") != "number":
            formats[name] = [TEXT if types[name] == "text" else VERBATIM]
        elif folded(name) in labels and name not in types:
            formats[name] = [TEXT] if not formats[name] or _respells(con, cells, name, formats[name]) else formats[name]
    complaints = strays.complaints(con, source.label, cells, [name for name in names if not formats[name]])
    named = {folded(cell) for layout in layouts.values() for cell in layout.header}
    values = {
        name: _value(source.label, name, formats[name], complaints.get(name))
        for name in names
        if folded(name) in named or reading.header_line == 0 or _has_values(con, cells, name)
    }
    return render("engine/csv/typed.sql", cells=cells, values=values)


def _cleaned(cells: str, names: Sequence[str], types: Mapping[str, str], reading: Reading) -> str:
    """The cells without what the options declare to be missing."""
    if not (reading.missing_markers or "number" in types.values()):
        return cells
    values = {}
    for name in names:
        value = identifier(name)
        if reading.missing_markers:
            value = replace(TEXT, markers=tuple(map(str.strip, reading.missing_markers))).value(value)
        values[name] = only_number(value, reading.decimal_mark) if types.get(name) == "number" else value
    return render("engine/csv/typed.sql", cells=cells, values=values)


def _respells(con: duckdb.DuckDBPyConnection, cells: str, name: str, formats: Sequence[Format]) -> bool:
    """Whether labels would suffer from being read as numbers, as the codes 250.1 and 250.10 would."""
    if formats[0].convention != "decimal_mark":
        return False
    if len(formats) > 1 or not formats[0].is_plain:
        return True
    cell = identifier(name)
    values = f"SELECT {formats[0].value(cell)} AS value FROM (SELECT DISTINCT {cell} FROM ({cells}))"
    merges = f"SELECT count(value) > count(DISTINCT value) FROM ({values})"
    return bool(con.execute(merges).fetchall()[0][0])


def _refuse_totals(con: duckdb.DuckDBPyConnection, label: str, cells: str, names: Sequence[str]) -> None:
    """A row of totals would count as data, and turn a column of numbers or dates into text."""
    found = con.execute(render("engine/csv/totals.sql", cells=cells, first=names[0])).fetchall()
    if found and len(names) > 1:
        remedy = set_option("footer_lines", "1 to leave it out, or 0 to keep it")
        raise DbmineError(f'{label} ends in a row of totals ("{found[0][0]}"), which would count as data; {remedy}')


def _has_values(con: duckdb.DuckDBPyConnection, cells: str, name: str) -> bool:
    return bool(con.execute(f"SELECT 1 FROM ({cells}) WHERE {identifier(name)} <> '' LIMIT 1").fetchall())


def _value(label: str, name: str, formats: Sequence[Format], complaint: str | None) -> str:
    """Errors are raised by the rows, so that a call which does not use the column still works."""
    cell = identifier(name)
    if complaint:
        return f"CASE WHEN {cell} <> '' THEN error({literal('dbmine: ' + complaint)}) ELSE CAST(NULL AS DOUBLE) END"
    if len(formats) < 2:
        return (formats[0] if formats else TEXT).value(cell)
    first, second = formats
    doubt = "with either decimal mark" if first.convention == "decimal_mark" else "day first or month first"
    remedy = set_option(first.convention, f"'{first.reading}' or '{second.reading}'")
    message = f'dbmine: column "{name}" of {label} can be read {doubt}; {remedy}. It holds '
    differs = f"{first.value(cell)} <> {second.value(cell)}"
    return f"CASE WHEN {differs} THEN error({literal(message)} || {cell}) ELSE {first.value(cell)} END"
