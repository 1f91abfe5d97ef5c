"""A call on Spark. Its scratch tables are temporary views of checkpoints, and a tag on its jobs can stop them."""

import contextlib
import functools
import re
import secrets
import threading
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import PySparkException

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column
from dbmine.warehouse.session import Field, Session, duckdb_types
from dbmine.warehouse.spelling import Dialect

_SUBSTITUTES = "spark.sql.variable.substitute"
_READ_AS_TEXT = re.compile(r"void|string collate|variant|vector|matrix|interval($| year| month)")
_TEXT = "CAST({} AS STRING)"
_parsing = threading.Lock()


class SparkSession(Session):
    def __init__(self, spark: Any) -> None:
        super().__init__()
        self.dialect = Dialect("spark")
        self._spark = spark
        self._tag = f"dbmine-{secrets.token_hex(6)}"
        self._scratch: dict[str, list[Any]] = {}  # the stored parts of each view

    def begin(self) -> None:
        self._run(None, lambda: self._spark.addTag(self._tag))  # which holds for the session's thread

    def find(self, parts: Sequence[str]) -> tuple[str, bool]:
        name = self._qualified(parts)
        return name, self._run(None, lambda: self._spark.catalog.getTable(name).tableType in ("MANAGED", "EXTERNAL"))

    def fields(self, select: str) -> list[Field]:
        # Spark would run a bare command at once.
        frame = self._run(None, lambda: self._frame(f"SELECT * FROM (\n{select}\n) AS given"))
        texts = [_READ_AS_TEXT.match(own) for _, own in self._run(None, lambda: frame.dtypes)]
        names = [f"c{place}" for place in range(len(texts))]
        carried = ["''" if is_text else name for name, is_text in zip(names, texts, strict=True)]
        schema = self._run(None, lambda: frame.toDF(*names).selectExpr(*carried).limit(0).toArrow().schema)
        return [
            Field(Column(name, type_), _TEXT, _TEXT) if is_text else Field(Column(name, type_))
            for name, type_, is_text in zip(frame.columns, duckdb_types(schema), texts, strict=True)
        ]

    def fetch(self, select: str) -> pa.Table:
        return self._run(select, lambda: self._frame(select).toArrow())

    def stream(self, select: str) -> pa.RecordBatchReader:
        return self.fetch(select).to_reader()

    def load(self, name: str, rows: pa.Table) -> None:
        self._scratch[name] = []
        self._run(f"-- load {name}", lambda: self._spark.createDataFrame(rows).hint("broadcast").createTempView(name))

    def store(self, name: str, select: str, appends: bool) -> None:
        """A cache would not do: Spark overlooks one whose SELECT has CTEs, and the text of a plan doubles with each
        cached table that it is made from. If an executor is lost with its part, the call fails.
        """

        def checkpoint() -> None:
            parts = self._scratch.setdefault(name, [])
            parts.append(self._frame(select).localCheckpoint(eager=False))
            parts[-1].count()
            functools.reduce(lambda earlier, part: earlier.union(part), parts).createOrReplaceTempView(name)

        self._run(f"-- checkpoint as {name}\n{select}", checkpoint)

    def drop(self, name: str) -> None:
        self._run(None, lambda: self._free(name))

    def save(self, parts: Sequence[str], select: str, replace: bool) -> None:
        name, catalog = self._qualified(parts), self._spark.catalog
        if not self._run(None, lambda: catalog.tableExists(name)):
            self._write(name, select, "error")
        elif self._run(None, lambda: catalog.getTable(name).isTemporary):
            raise DbmineError(f"a temporary view {name} already exists, and would hide the table; choose another name")
        elif replace:
            self._replace(name, self._qualified([*parts[:-1], f"dbmine_new_{secrets.token_hex(6)}"]), select)
        else:
            raise DbmineError(f"{name} already exists")

    def _replace(self, name: str, spare: str, select: str) -> None:
        """Spark drops the old table before it has the new rows, so they are first made safe in a spare one."""
        self._write(spare, select, "error")
        try:
            self._write(name, f"SELECT * FROM {spare}", "overwrite")
        except DbmineError as failure:
            raise DbmineError(f"{failure}; the new rows are kept in {spare}") from None
        self._run(None, lambda: self._spark.sql(f"DROP TABLE {spare}"))

    def _write(self, name: str, select: str, mode: str) -> None:
        self._run(f"CREATE TABLE {name} AS {select}", lambda: self._frame(select).write.saveAsTable(name, mode=mode))

    def _qualified(self, parts: Sequence[str]) -> str:
        return ".".join(map(self.dialect.identifier, parts))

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

    def _free(self, name: str) -> None:
        self._spark.catalog.dropTempView(name)
        for part in self._scratch.pop(name):
            part._jdf.logicalPlan().rdd().unpersist(False)  # there is no public way

    def _cancel(self) -> None:
        with contextlib.suppress(Py4JError, PySparkException, ConnectionError):
            self._spark.interruptTag(self._tag)

    def _end(self) -> None:
        with contextlib.suppress(Py4JError, PySparkException, ConnectionError):  # a lost session took them along
            for name in reversed(list(self._scratch)):
                self._free(name)

    def _is_alive(self) -> bool:
        with contextlib.suppress(Py4JError, PySparkException, ConnectionError):
            context = self._spark.sparkContext._jsc
            return context is not None and not context.sc().isStopped()
        return False

    def _explained(self, failure: Exception) -> str | None:
        if not self._is_alive():  # then pyspark fails in all sorts of ways
            return "the connection to Spark was lost, or its session was stopped"
        if not isinstance(failure, Py4JError | PySparkException | ConnectionError):
            return None
        said = str(failure)
        if isinstance(failure, Py4JJavaError):
            cause = failure.java_exception
            while cause.getCause():
                cause = cause.getCause()
            said = cause.toString()
        return f"Spark says: {said.partition(' SQLSTATE: ')[0].partition(chr(10) + chr(9))[0]}"
