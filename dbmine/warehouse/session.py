"""What dbmine needs of a warehouse for the length of one call."""

import abc
import contextlib
import logging
import re
import secrets
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column
from dbmine.warehouse.spelling import Dialect

_REFUSAL = re.compile(r"(dbmine\.\w+: .*?) \[dbmine\]", re.S)  # as `for_error` in sql/dialects/ marks it
_log = logging.getLogger("dbmine")


@dataclass(frozen=True)
class Field:
    column: Column  # with the DuckDB type that it counts as
    reading: str = "{}"  # the warehouse's SQL that makes it a value of that type
    transport: str = "{}"  # the same for a value that Arrow carries, and DuckDB casts to that type


class Session(abc.ABC):
    """Statements run one at a time. `close` may come from another thread, and stops the one that is running."""

    dialect: Dialect
    has_snapshot = True  # false if a stored table may change between two statements, and a copy of it is the remedy
    scratch_obstacle: str | None = None  # why there can be no scratch tables
    rehearsed: list[str] | None = None  # if set, tallies are noted here and give no rows

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_closed = False

    @abc.abstractmethod
    def begin(self) -> None: ...

    @abc.abstractmethod
    def find(self, parts: Sequence[str]) -> tuple[str, bool]:
        """SQL for the table of this name, and whether it is stored rather than a view."""

    @abc.abstractmethod
    def fields(self, select: str) -> list[Field]: ...

    @abc.abstractmethod
    def stream(self, select: str) -> contextlib.AbstractContextManager[pa.RecordBatchReader]: ...

    @abc.abstractmethod
    def load(self, name: str, rows: pa.Table) -> None:
        """Make a scratch table."""

    @abc.abstractmethod
    def store(self, name: str, select: str, appends: bool) -> None:
        """The same, from a SELECT."""

    @abc.abstractmethod
    def drop(self, name: str) -> None: ...

    @abc.abstractmethod
    def save(self, parts: Sequence[str], select: str, replace: bool) -> None:
        """Make a table that outlasts the session."""

    @abc.abstractmethod
    def _cancel(self) -> None: ...

    @abc.abstractmethod
    def _end(self) -> None:
        """Leave no scratch table behind."""

    @abc.abstractmethod
    def _explained(self, failure: Exception) -> str | None:
        """A failure of the warehouse, in one line."""

    def fetch(self, select: str) -> pa.Table:
        with self.stream(select) as reader:
            return reader.read_all()

    def scratch_name(self, purpose: str) -> str:
        if self.scratch_obstacle:
            raise DbmineError(f"this needs temporary tables, but {self.scratch_obstacle}")
        return f"__dbmine_{purpose}_{secrets.token_hex(6)}"

    def close(self) -> None:
        self._is_closed = True
        while not self._lock.acquire(timeout=0.05):
            self._cancel()
        try:
            self._end()
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def _running(self, sql: str) -> Iterator[None]:
        with self._lock:
            if self._is_closed:
                raise DbmineError("the call was stopped")
            _log.debug("%s", sql, extra={"dialect": self.dialect.name})
            try:
                yield
            except Exception as failure:
                if (message := self._explained(failure)) is None:
                    raise
                refusal = _REFUSAL.search(message)
                raise DbmineError(refusal[1] if refusal else " ".join(message.split())) from None


def duckdb_types(schema: pa.Schema) -> list[str]:
    numbered = pa.schema(field.with_name(f"c{place}") for place, field in enumerate(schema))
    with duckdb.default_connection().cursor() as con:
        return [str(type_) for type_ in con.from_arrow(numbered.empty_table()).types]
