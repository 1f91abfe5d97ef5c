"""What a source argument means: a name, a file path or glob, or the text of a SELECT."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Parameter
from dbmine.core.reading import Reading, set_option
from dbmine.core.registry import Function
from dbmine.core.tables import Column, Table, folded
from dbmine.core.templates import identifier, literal
from dbmine.engine.csv import files
from dbmine.engine.csv.reader import select_lines, select_table

_SELECT = re.compile(r"(\s|--[^\n]*\n|/\*.*?\*/)*(\(\s*)*(select|from|with|values|pivot|unpivot)[\s(*'\"]", re.I | re.S)
_FILE = re.compile(r".*\.(parquet|csv|tsv|tab|txt|json|jsonl|ndjson)(\.gz|\.zst)?", re.I | re.S)
_WORKBOOK = re.compile(r".*\.(xlsx|xlsm)", re.I | re.S)
_FOLDER = re.compile(r".*/|[.~]*/(.*/)?[^./]+", re.S)
_OTHER_FILE = re.compile(r"[.~]*/.*|.*\.(dat|data|xls|xlsb|ods|arff|gz|zip)", re.I | re.S)
_NAME_PART = r'"(?:[^"]|"")+"|[^"./\\]+'
_QUALIFIED_NAME = re.compile(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART})){{0,2}}")
FILE_OPTIONS = tuple(map(Parameter.read, inspect.signature(Reading).parameters.values()))
_UNTYPED = '"NULL"'
_STABLE, _UNSTABLE = "'BIGINT'", "'VARCHAR'"


@dataclass(frozen=True)
class Reader:
    label: str
    sql: str
    stability_probe: str  # an expression whose value goes to `is_stable`
    name: str | None = None


class FileArgument(dict[str, Any]):
    """A source that is a `path` with `options`, as a call's JSON carries it."""


def with_options(function: Function, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments, with the function's file options moved into its source."""
    names = [p.name for p in function.parameters if p.is_file_option]
    options = {name: arguments[name] for name in names if arguments.get(name) is not None}
    moved = dict(arguments)
    if options:
        source = function.sources[0]
        if not takes_options(source, moved.get(source.name), options):
            raise misplaced(options)
        moved |= dict.fromkeys(options) | {source.name: FileArgument(path=moved[source.name], options=options)}
    return moved


def misplaced(options: Iterable[str]) -> DbmineError:
    return DbmineError(f"{next(iter(options))} is an option for the path of a CSV file or a workbook")


def takes_options(parameter: Parameter, given: object, options: Mapping[str, Any]) -> bool:
    """With a delimiter, a path of an unknown ending is a CSV file's too."""
    if not isinstance(given, str):
        return False
    is_other = _format(given) is None and _OTHER_FILE.fullmatch(given) is not None
    return parameter.is_lines or _format(given) in ("csv", "workbook") or (is_other and "delimiter" in options)


def text_source(parameter: Parameter, given: str | dict[str, Any]) -> files.TextSource | None:
    """For a file that dbmine inspects itself."""
    if isinstance(given, str):
        return files.TextSource(given, given) if takes_options(parameter, given, {}) else None
    if "path" not in given:
        return None
    reading = Reading(**{p.name: p.check(given.get("options", {}).get(p.name)) for p in FILE_OPTIONS})
    copied = tuple(given.get("originals", ())), given.get("is_sheet", False), given.get("has_typed_points", False)
    return files.TextSource(given["path"], given.get("label", given["path"]), reading, *copied)


def access_probe(parameter: Parameter, given: str | dict[str, Any]) -> str | None:
    """For a file that dbmine inspects itself, an expression that the caller must be able to bind."""
    source = text_source(parameter, given)
    if source and is_workbook(source.path):
        raise DbmineError(
            f"{source.label} is a workbook, which SQL cannot open; "
            "read a local one from Python or with a function's own command, or save the sheet as CSV"
        )
    return files.access_probe(source.path) if source else None


def reader(
    parameter: Parameter, given: str | dict[str, Any], access: str | None, threads: int, labels: frozenset[str]
) -> Reader:
    if source := text_source(parameter, given):
        if source.reading.sheet is not None:
            raise DbmineError(f"sheet is an option for a workbook, and {source.label} is none")
        local = files.LocalFiles.find(source, access, threads)
        sql = select_lines(source, local) if parameter.is_lines else select_table(source, local, labels)
        return Reader(source.label, sql, _UNSTABLE)
    if parameter.is_lines or (isinstance(given, dict) and "name" not in given):
        raise DbmineError(f"{parameter.name} must be {parameter.expectation}")
    if isinstance(given, dict):  # an object that the Python API has put under a name
        return Reader(given["label"], f"FROM {_name(given['name'])}", _STABLE if given["stable"] else _UNSTABLE)
    match _format(given):
        case "select":
            return Reader("the query", f"FROM query({literal(given)})", _UNSTABLE)
        case "parquet":
            return Reader(given, f"FROM read_parquet({literal(given)}, union_by_name := true)", _STABLE)
        case "json":
            # Left to itself, DuckDB takes 01-02-2024 for the first of February.
            options = "sample_size := -1, union_by_name := true, dateformat := 'iso', timestampformat := 'iso'"
            return Reader(given, f"FROM read_json({literal(given)}, {options})", _UNSTABLE)
    if _OTHER_FILE.fullmatch(given):
        raise DbmineError(
            f"cannot tell how to read {given}; a path must end in .csv, .tsv, .txt, .xlsx, .parquet, .json or .jsonl, "
            f"or in / for a folder of Parquet files. For other delimited text {set_option('delimiter', 'its own')}, "
            "for one basket a line use read_baskets, and for anything else pass a SELECT"
        )
    name = _name(given)
    # Only a stored table has a rowid; for anything else the name binds to the outer text column.
    rowid_type = f"typeof((SELECT (SELECT rowid FROM {name}) FROM (SELECT '' AS rowid)))"
    return Reader(given, f"FROM {name}", rowid_type, name)


def is_stable(probed: str, columns: Iterable[Column]) -> bool:
    return probed == "BIGINT" and all(folded(column.name) != "rowid" for column in columns)


def _format(text: str) -> str | None:
    if _SELECT.match(text):
        return "select"
    if file := _FILE.fullmatch(text):
        extension = file[1].lower()
        return extension if extension == "parquet" else "json" if "json" in extension else "csv"
    return "workbook" if is_workbook(text) else "parquet" if _FOLDER.fullmatch(text) else None


def is_workbook(path: str) -> bool:
    return _WORKBOOK.fullmatch(path) is not None


def is_select(text: str) -> bool:
    return _format(text) == "select"


def is_file(text: str) -> bool:
    return _format(text) not in ("select", None)


def name_parts(text: str) -> list[str]:
    """A table's name, after those of its database and schema if it has them."""
    if not _QUALIFIED_NAME.fullmatch(text):
        return [text]
    return [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in re.findall(_NAME_PART, text)]


def _name(text: str) -> str:
    return ".".join(map(identifier, name_parts(text)))


def with_types(tables: Mapping[str, Table]) -> dict[str, Table]:
    """A column of nothing but NULL takes the type of its namesake in the call's other sources, or else is text."""

    def typed(column: Column) -> Column:
        namesakes = (table.find(column.name) for table in tables.values())
        return replace(column, type=next((c.type for c in namesakes if c and c.type != _UNTYPED), "VARCHAR"))

    def with_casts(table: Table) -> Table:
        cast = {column: typed(column) for column in table.columns if column.type == _UNTYPED}
        if not cast:
            return table
        select = ", ".join(f"CAST(NULL AS {cast[c].type}) AS {c.sql}" if c in cast else c.sql for c in table.columns)
        columns = tuple(cast.get(column, column) for column in table.columns)
        return replace(table, sql=f"(SELECT {select} FROM {table.sql})", columns=columns, name=None)

    return {name: with_casts(table) for name, table in tables.items()}
