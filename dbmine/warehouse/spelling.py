"""Names, constants and small tables in a warehouse's own SQL."""

import functools
import math
from typing import Any

import pyarrow as pa
from sqlglot import exp

from dbmine.core.templates import macros

_TYPES = {
    pa.bool_(): "BOOLEAN",
    pa.int32(): "INTEGER",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.string(): "VARCHAR",
    pa.large_string(): "VARCHAR",
}


class Dialect:
    def __init__(self, name: str) -> None:
        self.name = name
        self.hints_inlining = name == "postgres"  # whether a CTE may say MATERIALIZED
        self.macros = macros(f"dialects/{name}.sql")
        self.identifier, self.string = self.macros["name"], self.macros["string"]

    def table(self, rows: pa.Table) -> str:
        """A SELECT of these rows."""
        types = [_type_name(self.name, field.type) for field in rows.schema]
        names = [self.identifier(name) for name in rows.column_names]
        records = list(zip(*(column.to_pylist() for column in rows.columns), strict=True)) or [(None,) * len(names)]
        values = ", ".join(f"({', '.join(map(self._constant, record, types))})" for record in records)
        columns = ", ".join(f"CAST({name} AS {type_}) AS {name}" for name, type_ in zip(names, types, strict=True))
        return (
            f"SELECT {columns} FROM (VALUES {values}) AS given({', '.join(names)}){'' if len(rows) else ' WHERE false'}"
        )

    def _constant(self, value: Any, type_name: str | None = None) -> str:
        match value:
            case str():
                return self.string(value)
            case float() if math.isfinite(value):
                return self.macros["double"](repr(value))
            case float():
                return self.macros["as_double"](f"'{value}'")
            case int():
                return str(value)
        untyped = "NULL" if value is None else self.macros["array"](map(self._constant, value))
        return f"CAST({untyped} AS {type_name})" if type_name else untyped


@functools.cache
def _type_name(dialect: str, type_: pa.DataType) -> str:
    name = f"{_TYPES[type_.value_type]}[]" if pa.types.is_list(type_) else _TYPES[type_]
    return exp.DataType.build(name, dialect="duckdb").sql(dialect)
