"""Writes a result as a table, CSV, JSON or Parquet."""

import itertools
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb

from dbmine.core.drafts import draft_of
from dbmine.core.errors import DbmineError
from dbmine.core.templates import identifier, literal

FORMATS = ("table", "csv", "json", "parquet")
_ROWS_ON_SCREEN = 40
_ROWS_FOR_WIDTHS = 10_000
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), 127)}
_FORMULA = r"^([\s]*[=+\-@]|[\t\r])"
_PLAIN_NUMBER = r"[+-]?\d*\.?\d+"


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None

    @classmethod
    def chosen(cls, format: str | None, out: str | None) -> "Output":
        if out is None:
            if format == "parquet" and sys.stdout.isatty():
                raise DbmineError("dbmine: Parquet is not for the screen; add --out FILE")
            return cls(format or "table", None)
        path = Path(out).expanduser()
        format = format or {".txt": "table"}.get(path.suffix, path.suffix[1:].lower())
        if format not in FORMATS:
            raise DbmineError(f"dbmine: cannot tell a format from the name {out}; add --format {'|'.join(FORMATS)}")
        if not path.parent.is_dir():
            raise DbmineError(f"dbmine: cannot write {out}: there is no folder {path.parent}")
        return cls(format, path)

    def write(self, rows: duckdb.DuckDBPyRelation) -> None:
        if self.format == "table" and self.path is None and sys.stdout.isatty():
            rows.project(_cells(rows, _screen_cell)).show(max_rows=_ROWS_ON_SCREEN, max_col_width=60)
            return
        sys.stdout.flush()
        if self.path:
            with draft_of(self.path) as draft:
                self._save(rows, draft)
            return
        with tempfile.TemporaryDirectory(prefix="dbmine-") as folder:
            draft = Path(folder) / "result"
            self._save(rows, draft)
            with draft.open("rb") as saved:
                shutil.copyfileobj(saved, sys.stdout.buffer)

    def _save(self, rows: duckdb.DuckDBPyRelation, path: Path) -> None:
        if self.format == "table":
            with path.open("w", encoding="utf-8") as file:
                file.writelines(_aligned(rows))
            return
        cell = {"csv": _spreadsheet_cell, "json": _json_cell}.get(self.format)
        cells = _cells(rows, cell) if cell else "*"
        options = f"FORMAT {self.format}" + (", ARRAY true" if self.format == "json" else "")
        rows.query("__dbmine_rows", f"COPY (SELECT {cells} FROM __dbmine_rows) TO {literal(str(path))} ({options})")


def _aligned(rows: duckdb.DuckDBPyRelation) -> Iterator[str]:
    """Every row in full, which DuckDB's own box does not offer."""
    texts = rows.project(", ".join(f"coalesce(CAST(#{n + 1} AS VARCHAR), 'NULL')" for n in range(len(rows.columns))))
    cells = itertools.chain([rows.columns], texts.iter_rows())
    lines = ([cell.translate(_CONTROLS) for cell in line] for line in cells)
    header, *first = itertools.islice(lines, _ROWS_FOR_WIDTHS)
    widths = [max(map(len, column)) for column in zip(header, *first, strict=True)]
    for line in itertools.chain([header, ["-" * width for width in widths]], first, lines):
        yield "  ".join(map(str.ljust, line, widths)).rstrip() + "\n"


def _cells(rows: duckdb.DuckDBPyRelation, cell: Callable[[str, str, str], str]) -> str:
    columns = enumerate(zip(rows.columns, rows.types, strict=True), 1)
    return ", ".join(cell(f"#{position}", name, sql_type.id) for position, (name, sql_type) in columns)


def _screen_cell(column: str, name: str, type_id: str) -> str:
    """Sixteen digits would push other columns off the screen."""
    if type_id == "double":
        column = (
            f"CASE WHEN abs({column}) < 1 THEN CAST(printf('%.4g', {column}) AS DOUBLE) ELSE round({column}, 4) END"
        )
    return f"{column} AS {identifier(name)}"


def _spreadsheet_cell(column: str, name: str, type_id: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    header = identifier("'" + name if re.match(_FORMULA, name) else name)
    if type_id not in ("varchar", "enum", "blob", "union", "variant"):
        return f"{column} AS {header}"
    text = f"CAST({column} AS VARCHAR)"
    runs = f"regexp_matches({text}, {literal(_FORMULA)}) AND NOT regexp_full_match({text}, {literal(_PLAIN_NUMBER)})"
    return f"CASE WHEN {runs} THEN '''' || {text} ELSE {text} END AS {header}"


def _json_cell(column: str, name: str, type_id: str) -> str:
    """JSON has no number for infinity, so it goes as text."""
    if type_id in ("float", "double"):
        spelt = f"CASE WHEN {column} > 0 THEN 'Infinity' ELSE '-Infinity' END"
        column = f"CASE WHEN isfinite({column}) THEN to_json({column}) WHEN isinf({column}) THEN to_json({spelt}) END"
    return f"{column} AS {identifier(name)}"
