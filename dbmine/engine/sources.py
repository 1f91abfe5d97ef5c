"""What a source argument means: a name, a file path or glob, or the text of a SELECT."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Parameter
from dbmine.core.tables import Column, Table, folded
from dbmine.core.templates import identifier, literal
from dbmine.engine.csv import files
from dbmine.engine.csv.reader import select_lines, select_table

_SELECT = re.compile(r"(\s|--[^\n]*\n|/\*.*?\*/)*(\(\s*)*(select|from|with|values|pivot|unpivot)[\s(*'\"]", re.I | re.S)
_FILE = re.compile(r".*\.(parquet|csv|tsv|tab|txt|json|jsonl|ndjson)(\.gz|\.zst)?", re.I | re.S)
_OTHER_FILE = re.compile(r"[.~]*/.*|.*\.(dat|xlsx?|ods|arff|gz|zip)", re.I | re.S)
_NAME_PART = r'"(?:[^"]|"")+"|[^"./\\]+'
_QUALIFIED_NAME = re.compile(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART})){{0,2}}")
_UNTYPED = '"NULL"'
_STABLE, _UNSTABLE = "'BIGINT'", "'VARCHAR'"


@dataclass(frozen=True)
class Reader:
    label: str
    sql: str
    stability_probe: str  # an expression whose value goes to `is_stable`
    name: str | None = None


def access_probe(parameter: Parameter, given: str | dict[str, Any]) -> str | None:
    """For a file that dbmine inspects itself, an expression that the caller must be able to bind."""
    if isinstance(given, str) and (parameter.is_lines or _format(given) == "csv"):
        return files.access_probe(given)
    return None


def reader(
    parameter: Parameter, given: str | dict[str, Any], access: str | None, threads: int, labels: frozenset[str]
) -> Reader:
    if parameter.is_lines:
        if not isinstance(given, str):
            raise DbmineError(f"{parameter.name} must be {parameter.expectation}")
        return Reader(given, select_lines(given, files.LocalFiles.find(given, access, threads)), _UNSTABLE)
    if isinstance(given, dict):  # an object that the Python API has put under a name
        return Reader(given["label"], f"FROM {_name(given['name'])}", _STABLE if given["stable"] else _UNSTABLE)
    match _format(given):
        case "select":
            return Reader("the query", f"FROM query({literal(given)})", _UNSTABLE)
        case "parquet":
            return Reader(given, f"FROM read_parquet({literal(given)}, union_by_name := true)", _STABLE)
        case "csv":
            return Reader(given, select_table(given, files.LocalFiles.find(given, access, threads), labels), _UNSTABLE)
        case "json":
            options = "sample_size := -1, union_by_name := true"
            return Reader(given, f"FROM read_json({literal(given)}, {options})", _UNSTABLE)
    if _OTHER_FILE.fullmatch(given):
        raise DbmineError(
            f"cannot tell how to read {given}; a path must end in .csv, .tsv, .txt, .parquet, .json or .jsonl. "
            "For one basket a line use read_baskets, and for anything else pass a SELECT"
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
    return None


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
