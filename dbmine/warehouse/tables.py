"""What users hold: a warehouse, and its tables."""

import contextlib
import re
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace as changed
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from dbmine import relations
from dbmine.core.errors import DbmineError, extra_needed, signed, without_passwords
from dbmine.core.tables import Column, folded
from dbmine.engine.sources import name_parts

if TYPE_CHECKING:
    from dbmine.warehouse.session import Field, Session

_URI = re.compile(r"postgres(ql)?://")


def is_uri(text: str) -> bool:
    return _URI.match(text) is not None


def is_instance(given: object, module: str, name: str) -> bool:
    """Without importing a library that the caller has no use for."""
    return any(kind.__module__.startswith(module) and kind.__name__ == name for kind in type(given).__mro__)


class Warehouse:
    """PostgreSQL or Spark. Functions run there on its tables, and only tallies come back.

    `target` is a PostgreSQL URI, an ADBC connection to PostgreSQL, or a SparkSession. With a URI each call has a
    connection of its own, so there is nothing to close. `con` is the DuckDB connection that receives results.
    """

    def __init__(self, target: Any, con: duckdb.DuckDBPyConnection | None = None) -> None:
        self.target, self.con = target, con
        if is_instance(target, "pyspark.sql.connect", "SparkSession"):
            raise DbmineError(
                "dbmine.Warehouse: Spark Connect is not supported; use a classic session, "
                "made with SparkSession.builder.master(...) and not .remote(...)"
            )
        self._is_spark = is_instance(target, "pyspark.sql", "SparkSession")
        is_connection = is_instance(target, "adbc_driver_manager", "Connection")
        if not (self._is_spark or is_connection or (isinstance(target, str) and is_uri(target))):
            expected = "a URI that starts with postgresql://, an ADBC connection or a SparkSession"
            found = "other text" if isinstance(target, str) else type(target).__name__
            raise DbmineError(f"dbmine.Warehouse: the target must be {expected}, not {found}")
        self._turn = threading.RLock() if is_connection else contextlib.nullcontext()

    def __repr__(self) -> str:
        shown = without_passwords(self.target) if isinstance(self.target, str) else type(self.target).__name__
        return f"Warehouse({shown})"

    def table(self, name: str) -> "WarehouseTable":
        """A table or view, as `name` or `schema.name`."""
        with _signing("Warehouse.table"), self.session() as session:
            found, is_stored = session.find(name_parts(name))
            return WarehouseTable(self, session, name, f"SELECT * FROM {found}", is_stored)

    def sql(self, text: str) -> "WarehouseTable":
        """A SELECT in the warehouse's own dialect. It is checked now, and run by the calls that read it."""
        with _signing("Warehouse.sql"), self.session() as session:
            return WarehouseTable(self, session, "the query", text.rstrip("; \t\r\n"))

    @contextlib.contextmanager
    def session(self) -> Iterator["Session"]:
        """The engine's hold on the warehouse for one call."""
        with extra_needed("Warehouse", "spark" if self._is_spark else "postgres"):
            if self._is_spark:
                from dbmine.warehouse.spark import SparkSession as Kind
            else:
                from dbmine.warehouse.postgres import PostgresSession as Kind  # type: ignore[assignment]
        with self._turn, contextlib.closing(Kind(self.target)) as session:
            session.begin()
            yield session


class WarehouseTable:
    """Rows that stay in a warehouse: a source for any function that runs there."""

    def __init__(
        self,
        warehouse: Warehouse,
        session: "Session",
        label: str,
        query: str,
        is_stored: bool = False,
        types: Mapping[str, str] | None = None,
    ) -> None:
        self.warehouse, self.label, self.is_stored = warehouse, label, is_stored
        self.query = query  # the SELECT of its rows, in the warehouse's dialect
        self.fields: list[Field] = [
            _declared(field, (types or {}).get(field.column.name, field.column.type)) for field in session.fields(query)
        ]
        for name, count in Counter(map(folded, self.columns)).items():
            if count > 1:
                raise DbmineError(f'{label} has {count} columns named "{name}", whatever their case; rename them')

    def __repr__(self) -> str:
        columns = ", ".join(f"{field.column.sql} {field.column.type}" for field in self.fields)
        return f"<{self.label} in {self.warehouse!r}: {columns}; .fetch() brings its rows here>"

    @property
    def columns(self) -> list[str]:
        return [field.column.name for field in self.fields]

    @property
    def _types(self) -> dict[str, str]:
        return {field.column.name: field.column.type for field in self.fields}

    def filter(self, condition: str) -> "WarehouseTable":
        """The rows that meet a condition in the warehouse's own SQL, such as `part = 'train'`. They stay there."""
        query = f"SELECT * FROM (\n{self.query}\n) AS filtered WHERE (\n{condition}\n)"
        with _signing("filter"), self.warehouse.session() as session:
            return WarehouseTable(self.warehouse, session, f"a part of {self.label}", query, types=self._types)

    def to_table(self, name: str, replace: bool = False) -> "WarehouseTable":
        """Save the rows in the warehouse, as `name` or `schema.name`, and return that table."""
        with _signing("to_table"), self.warehouse.session() as session:
            session.save(name_parts(name), self.query, replace)
        saved = self.warehouse.table(name)
        saved.fields = [_declared(field, self._types[field.column.name]) for field in saved.fields]
        return saved

    def fetch(self, con: duckdb.DuckDBPyConnection | None = None) -> duckdb.DuckDBPyRelation:
        """Bring all the rows here, in no set order."""
        con = con or self.warehouse.con or relations.connection_for(())
        with _signing("fetch"), self.warehouse.session() as session, contextlib.ExitStack() as views:
            carried = (field.transport.format(session.dialect.identifier(field.column.name)) for field in self.fields)
            columns = ", ".join(f"{sql} AS c{place}" for place, sql in enumerate(carried))
            casts = ", ".join(
                f"{_arrived(field, f'c{n}')} AS {field.column.sql}" for n, field in enumerate(self.fields)
            )
            reader = session.stream(f"SELECT {columns} FROM (\n{self.query}\n) AS fetched")
            name = relations.under_a_name(con, views.enter_context(_relayed(reader)), views, "the rows")["name"]
            return relations.run_once(con, f"SELECT {casts} FROM {name}", sys._getframe())


def _declared(field: "Field", type_: str) -> "Field":
    """The field as one of a type that the warehouse may lack."""
    is_json = type_.startswith("MAP(") and not field.column.type.startswith("MAP(")
    return changed(field, column=Column(field.column.name, type_), is_json=is_json)


def _arrived(field: "Field", carried: str) -> str:
    if not field.is_json:
        return f"CAST({carried} AS {field.column.type})"
    entries = f"map_entries(CAST(CAST(CAST({carried} AS JSON) AS MAP(VARCHAR, DOUBLE)) AS {field.column.type}))"
    return f"map_from_entries(list_sort({entries}, 'ASC'))"  # jsonb has an order of its own


@contextlib.contextmanager
def _relayed(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatchReader]:
    """The same batches. DuckDB would wrap their failure in its own, so the first one is raised."""
    failures: list[BaseException] = []

    def batches() -> Iterator[pa.RecordBatch]:
        try:
            yield from reader
        except (DbmineError, KeyboardInterrupt) as failure:
            failures.append(failure)
            raise

    try:
        yield pa.RecordBatchReader.from_batches(reader.schema, batches())
    except duckdb.Error as failure:
        raise failures[0] if failures else DbmineError(str(failure)) from None


@contextlib.contextmanager
def _signing(method: str) -> Iterator[None]:
    try:
        yield
    except DbmineError as failure:
        raise DbmineError(without_passwords(signed(method, failure))) from None
