"""A call on Spark. Its scratch tables are cached temporary views, and a tag on its jobs can stop them."""

import contextlib
import secrets
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException

from dbmine.core.tables import Column
from dbmine.warehouse.session import Field, Session, duckdb_types
from dbmine.warehouse.spelling import Dialect

_SUBSTITUTES = "spark.sql.variable.substitute"
_parsing = threading.Lock()


class SparkSession(Session):
    def __init__(self, spark: Any) -> None:
        super().__init__()
        self.dialect = Dialect("spark")
        self._spark = spark
        self._tag = f"dbmine-{secrets.token_hex(6)}"
        self._scratch: dict[str, list[Any]] = {}  # the cached parts of each view

    def begin(self) -> None:
        """Spark has no transactions."""

    def find(self, parts: Sequence[str]) -> tuple[str, bool]:
        name = ".".join(map(self.dialect.identifier, parts))
        with self._statement(f"-- find {name}"):
            return name, self._spark.catalog.getTable(name).tableType in ("MANAGED", "EXTERNAL")

    def fields(self, select: str) -> list[Field]:
        with self._statement(f"SELECT * FROM (\n{select}\n) LIMIT 0"):
            frame = self._frame(select)
            schema, own_types = frame.limit(0).toArrow().schema, frame.dtypes
        return [
            Field(Column(name, "VARCHAR"), "CAST({} AS STRING)", "CAST({} AS STRING)")
            if own.startswith(("void", "string collate"))
            else Field(Column(name, type_))
            for (name, own), type_ in zip(own_types, duckdb_types(schema), strict=True)
        ]

    @contextlib.contextmanager
    def stream(self, select: str) -> Iterator[pa.RecordBatchReader]:
        with self._statement(select):
            rows = self._frame(select).toArrow()
        yield rows.to_reader()

    def load(self, name: str, rows: pa.Table) -> None:
        with self._statement(f"-- load {name}"):
            self._scratch[name] = []
            self._spark.createDataFrame(rows).hint("broadcast").createTempView(name)

    def store(self, name: str, select: str, appends: bool) -> None:
        with self._statement(f"CACHE TABLE {name} AS {select}"):
            parts = self._scratch.setdefault(name, [])
            parts.append(self._frame(select).persist())
            parts[-1].count()
            whole = parts[0]
            for part in parts[1:]:
                whole = whole.union(part)
            whole.where("true").createOrReplaceTempView(name)  # to replace the view of a cached frame would free it

    def drop(self, name: str) -> None:
        with self._statement(f"-- drop {name}"):
            self._free(name)

    def save(self, parts: Sequence[str], select: str, replace: bool) -> None:
        name = ".".join(map(self.dialect.identifier, parts))
        with self._statement(f"CREATE TABLE {name} AS {select}"):
            self._frame(select).write.saveAsTable(name, mode="overwrite" if replace else "error")

    def _frame(self, select: str) -> Any:
        if "${" not in select:
            return self._spark.sql(select)
        with _parsing:  # a name cannot escape Spark's variables
            before = self._spark.conf.get(_SUBSTITUTES)
            self._spark.conf.set(_SUBSTITUTES, "false")
            try:
                return self._spark.sql(select)
            finally:
                self._spark.conf.set(_SUBSTITUTES, before)

    @contextlib.contextmanager
    def _statement(self, sql: str) -> Iterator[None]:
        with self._running(sql):
            self._spark.addTag(self._tag)
            try:
                yield
            except KeyboardInterrupt:
                self._cancel()
                raise
            finally:
                self._spark.removeTag(self._tag)

    def _free(self, name: str) -> None:
        self._spark.catalog.dropTempView(name)
        for part in self._scratch.pop(name):
            part.unpersist()

    def _cancel(self) -> None:
        with contextlib.suppress(Py4JError, PySparkException, ConnectionError):
            self._spark.interruptTag(self._tag)

    def _end(self) -> None:
        with contextlib.suppress(Py4JError, PySparkException, ConnectionError):  # a lost session took them along
            for name in reversed(list(self._scratch)):
                self._free(name)

    def _explained(self, failure: Exception) -> str | None:
        if not isinstance(failure, Py4JError | PySparkException | ConnectionError):
            return None
        said = str(failure)
        if not isinstance(failure, PySparkException | Py4JJavaError) or "stopped" in said.partition("\n\t")[0]:
            return "the connection to Spark was lost, or its session was stopped"
        if isinstance(failure, Py4JJavaError):
            said = failure.java_exception.getMessage() or said
        return f"Spark says: {said.partition(' SQLSTATE: ')[0].partition(chr(10) + chr(9))[0]}"
