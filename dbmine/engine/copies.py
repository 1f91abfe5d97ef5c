"""Copies what DuckDB cannot read, a sheet or text in another encoding, to a CSV file that lasts for one call.

Only Python and the command line can do this. The shared reader then finds the copy's layout and types.
"""

import codecs
import contextlib
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from dbmine.core.errors import DbmineError, extra_needed, listing, suggestion
from dbmine.core.reading import Reading, set_option
from dbmine.core.registry import Function
from dbmine.core.templates import literal, render
from dbmine.engine import sources
from dbmine.engine.csv import files

_NEEDS_NO_COPY = ("utf-8", "utf-8-sig", "iso8859-1")
# What Windows-1252 would turn into nonsense: another script, Polish letters within a word, or UTF-8 in part.
_NOT_WESTERN = re.compile(rb"[\xb0-\xff]{4}|[a-z][\x9f\xb3\xb9\xbf][a-z]|[\xc2\xc3\xe2][\x80-\xbf]")
_BLOCK = 1 << 20
_TYPED_POINT = r"^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$"


def with_copies(
    con: duckdb.DuckDBPyConnection, function: Function, arguments: Mapping[str, Any], cleanup: contextlib.ExitStack
) -> dict[str, Any]:
    """The arguments, with a copy in place of each source that needs one. `cleanup` deletes the copies."""
    arguments = sources.with_options(function, arguments)
    for parameter in function.sources:
        given = arguments.get(parameter.name)
        source = sources.text_source(parameter, given) if isinstance(given, str | dict) else None
        if source is None or "://" in source.path:
            continue
        is_sheet = sources.is_workbook(source.path)
        named = source.reading.encoding and files.codec(source.reading.encoding)
        if named in _NEEDS_NO_COPY and not is_sheet:
            continue
        # This fails unless the caller's database may open the files.
        if not con.execute(f"SELECT size FROM read_blob({literal(source.path)})").fetchall():
            continue
        originals = files.local_names(source.path)
        encodings = [named or _usual_encoding(original) for original in originals if not is_sheet]
        if {*encodings} == {"utf-8"}:
            continue
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="dbmine-")))
        copies = [(original, folder / f"{number:09}.csv") for number, original in enumerate(originals)]
        copied: dict[str, Any] = {"path": str(folder / "*.csv"), "label": source.label, "originals": originals}
        options = vars(source.reading) | {"encoding": None}
        if is_sheet:
            typed_points = [_copy_sheet(original, source.reading, copy) for original, copy in copies]
            copied |= {"is_sheet": True, "has_typed_points": any(typed_points)}
            options |= {"sheet": None, "delimiter": ","}
        else:
            for (original, copy), encoding in zip(copies, encodings, strict=True):
                _copy_text(original, encoding, copy)
        arguments[parameter.name] = copied | {"options": options}
    return arguments


def _usual_encoding(path: str) -> str:
    """Of a file for which none is named. If it is of another kind, the reader says that it is not UTF-8."""
    with files.decoded(path, "latin-1", path) as text:
        try:
            for _ in codecs.iterdecode(iter(lambda: bytes(text.buffer.read(_BLOCK)), b""), "utf-8"):
                pass
        except UnicodeDecodeError as failure:
            if failure.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                return "utf-16"
            return "utf-8" if _NOT_WESTERN.search(failure.object) else "cp1252"
    return "utf-8"


def _copy_text(path: str, encoding: str, copy: Path) -> None:
    with files.decoded(path, encoding, path) as text, copy.open("w", encoding="utf-8", newline="") as recoded:
        shutil.copyfileobj(text, recoded)


def _copy_sheet(path: str, reading: Reading, copy: Path) -> bool:
    """Returns whether it has text such as 2.500."""
    import pyarrow.compute as pc

    with extra_needed("read", "excel"):
        import fastexcel

    def load(name: str, dtype: "fastexcel.DType") -> pa.RecordBatch:
        return book.load_sheet(name, header_row=None, skip_rows=0, schema_sample_rows=None, dtypes=dtype).to_arrow()

    try:
        book = fastexcel.read_excel(path)
        name = _chosen_sheet(path, book, reading.sheet)
        # As text, a number is rounded to nine places. Only a cell that is no text has a truth value.
        text, number, truth = load(name, "string"), load(name, "float"), load(name, "boolean")
    except fastexcel.FastExcelError as failure:
        raise DbmineError(f"cannot read {path} as a workbook: {str(failure).splitlines()[0]}") from None
    if not text.num_columns:
        raise DbmineError(f'sheet "{name}" of {path} is empty')
    loaded = {"text": text, "number": number, "truth": truth}
    cells = {f"{kind}{place}": column for kind, batch in loaded.items() for place, column in enumerate(batch.columns)}
    with duckdb.connect(config={"temp_directory": ""}) as con:
        con.execute("SET enable_progress_bar = false")
        con.register("sheet", pa.table(cells))
        mark = reading.decimal_mark or "."
        con.execute(render("engine/csv/sheet.sql", width=text.num_columns, decimal_mark=mark, copy=str(copy)))
    typed = (texts.filter(truths.is_null()) for texts, truths in zip(text.columns, truth.columns, strict=True))
    return any(pc.any(pc.match_substring_regex(texts, _TYPED_POINT)).as_py() for texts in typed)


def _chosen_sheet(path: str, book: Any, wanted: str | None) -> str:
    names: list[str] = book.sheet_names
    if wanted is not None:
        for name in (name for name in names if name.strip().casefold() == wanted.strip().casefold()):
            return name
        raise DbmineError(f'no sheet "{wanted}" in {path}; {suggestion(wanted, names)}')
    sheets = (book.load_sheet(name, header_row=None) for name in names) if len(names) > 1 else ()
    filled: list[str] = [sheet.name for sheet in sheets if sheet.width and sheet.visible == "visible"]
    if len(filled) > 1:
        raise DbmineError(f"{path} has the sheets {listing(filled)}; {set_option('sheet', 'one of them')}")
    return (filled or names)[0]
