"""Writes the SELECT that reads a CSV path. The caller's statement runs it.

Layout and types are found in a private DuckDB, which knows nothing of the caller's access rules.
So the caller's binder must first show that it can read the file's first line.
"""

import functools
import glob
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

from dbmine.core.errors import DbmineError
from dbmine.core.templates import identifier, literal, render
from dbmine.engine.csv.formats import FORMATS, TEXT, Format, rivals, settle
from dbmine.engine.csv.layout import Layout, find_layout, ragged
from dbmine.engine.row_types import row_type_sql

_HEAD_LINES = 500
_LINES = (
    "delim := chr(1), quote := '', escape := '', comment := '', skip := 0, strict_mode := false, "
    "hive_partitioning := false"
)


def access_probe(path: str) -> str:
    options = "header := true, all_varchar := true, sample_size := 1, files_to_sniff := 1, ignore_errors := true"
    return row_type_sql(f"read_csv({literal(path)}, {_LINES}, {options})")


def select(path: str, access: str | None, threads: int) -> str:
    expanded = str(Path(path).expanduser())
    files = sorted(glob.glob(expanded, recursive=True)) or [expanded]  # noqa: PTH207
    if not all(Path(file).is_file() for file in files):
        # Only the caller's database can reach it, with its secrets and file systems.
        return render("engine/csv_remote.sql", path=path, markers=TEXT.markers)
    versions = tuple((file, (stat := Path(file).stat()).st_ino, stat.st_size, stat.st_mtime_ns) for file in files)
    return _select(path, versions, access, threads)


@functools.lru_cache(maxsize=64)
def _select(path: str, versions: tuple[tuple[str, int, int, int], ...], access: str | None, threads: int) -> str:
    with duckdb.connect(config={"threads": threads, "temp_directory": ""}) as con:
        con.execute("SET enable_progress_bar = false")
        try:
            if con.execute(f"SELECT {access_probe(path)}").fetchall() != [(access,)]:
                raise DbmineError(f"{path} changed while it was being read; call again")
            files: dict[Layout, list[str]] = defaultdict(list)
            for file, *_ in versions:
                files[find_layout(file, _head(con, file))].append(file)
            names = list(dict.fromkeys(name for layout in files for name in layout.names))
            cells = render("engine/csv_cells.sql", files=files)
            formats = settle(_formats(con, cells, names), next(iter(files)).delimiter)
            if not formats[names[0]]:
                _refuse_totals(con, path, cells, names)
            unnamed = {name for layout in files for name in layout.names if name not in layout.header}
            names = [name for name in names if name not in unnamed or _has_values(con, cells, name)]
        except duckdb.Error as failure:
            raise _explained(path, str(failure)) from failure
    return render(
        "engine/csv_typed.sql",
        cells=cells,
        values={name: _value(path, name, formats[name]) for name in names},
    )


def _head(con: duckdb.DuckDBPyConnection, file: str) -> list[str]:
    options = "header := false, auto_detect := false, columns := {line: 'VARCHAR'}"
    lines = con.execute(f"FROM read_csv({literal(file)}, {_LINES}, {options}) LIMIT {_HEAD_LINES}").fetchall()
    return [line or "" for (line,) in lines]


def _refuse_totals(con: duckdb.DuckDBPyConnection, path: str, cells: str, names: Sequence[str]) -> None:
    """A row of totals would count as data, and turn a column of numbers or dates into text."""
    found = con.execute(render("engine/csv_totals.sql", cells=cells, first=names[0])).fetchall()
    if found and len(names) > 1:
        raise DbmineError(
            f'{path} ends in a row of totals ("{found[0][0]}"), which would count as data; delete that row'
        )


def _has_values(con: duckdb.DuckDBPyConnection, cells: str, name: str) -> bool:
    return bool(con.execute(f"SELECT 1 FROM ({cells}) WHERE {identifier(name)} <> '' LIMIT 1").fetchall())


def _formats(con: duckdb.DuckDBPyConnection, cells: str, names: Sequence[str]) -> dict[str, list[Format]]:
    """Each column's format, or two if it is ambiguous. The first lines narrow what the whole file is tested for."""
    head = con.execute(render("engine/csv_head.sql", cells=cells, lines=_HEAD_LINES, formats=FORMATS)).fetchall()
    misfits = dict(head)
    hopeful = {name: [f for i, f in enumerate(FORMATS) if i not in misfits.get(name, ())] for name in names}
    proven: dict[str, list[Format]] = {name: [] for name in names}
    # Even with nothing to test, one pass finds broken lines.
    tests = {name: rivals(formats) for name, formats in hopeful.items()}
    while True:
        for (name, format), fits in _test(con, cells, tests).items():
            (proven[name].append if fits else hopeful[name].remove)(format)
        tests = {
            name: [f for f in hopeful[name] if f not in proven[name]]
            for name in names
            if not set(rivals(hopeful[name])) <= set(proven[name])
        }
        if not tests:
            return {name: rivals(formats) for name, formats in hopeful.items()}


def _test(
    con: duckdb.DuckDBPyConnection, cells: str, tests: Mapping[str, Sequence[Format]]
) -> dict[tuple[str, Format], bool]:
    pairs = [(name, format) for name, formats in tests.items() for format in formats]
    ((_, *verdicts),) = con.execute(render("engine/csv_test.sql", cells=cells, pairs=pairs)).fetchall()
    return dict(zip(pairs, verdicts, strict=True))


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


def _explained(path: str, failure: str) -> DbmineError:
    line = re.search(r"Error on Line: (\d+)", failure)
    place = f"line {line[1]}" if line else "a line"
    if re.search(r"^Original Line: *$", failure, re.M):
        return DbmineError(f"{path} has nothing but spaces in {place}; delete that line")
    if "state machine" in failure:
        return DbmineError(f"{path} mixes kinds of line ends, or has a stray quotation mark; save it again as CSV")
    if widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", failure):
        than = "more" if int(widths[2]) > int(widths[1]) else "fewer"
        return ragged(path, f"{place} has {than} fields than the header's {widths[1]}")
    if "Invalid unicode" in failure:
        return DbmineError(
            f"{path} is not UTF-8 ({place}); save it as UTF-8, or pass a SELECT over read_csv with encoding"
        )
    if "unterminated quote" in failure:
        return DbmineError(f"{path} has a quotation mark in {place} that is never closed")
    return DbmineError(f"cannot read {path} as CSV: {failure.splitlines()[0]}")
