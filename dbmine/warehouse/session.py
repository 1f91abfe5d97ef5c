"""What dbmine needs of a warehouse for the length of one call."""

import abc
import logging
import re
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import T
from dbmine.core.tables import Column
from dbmine.warehouse.spelling import Dialect

STOPPED = "the call was stopped"
_REFUSAL = re.compile(r"(dbmine\.\w+: .*?) \[dbmine\]", re.S)  # as `for_error` in sql/dialects/ marks it
_log = logging.getLogger("dbmine")


@dataclass(frozen=True)
class Field:
    column: Column  # with the DuckDB type that it counts as
    reading: str = "{}"  # the warehouse's SQL that makes it a value of that type
    transport: str = "{}"  # the same for a value that Arrow carries, and DuckDB casts to that type
    own_type: str | None = None  # the warehouse's name of a type that DuckDB lacks, and that not any text can be
    is_json: bool = False  # whether a MAP is kept as a JSON object


class Session(abc.ABC):
    """Statements run one at a time on a thread of its own, as both drivers mishandle Ctrl-C on the main one."""

    dialect: Dialect
    has_snapshot = True  # false if a stored table may change between two statements, and a copy of it is the remedy
    scratch_obstacle: str | None = None  # why there can be no scratch tables
    rehearsed: list[str] | None = None  # if set, tallies are noted here and give no rows

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "dbmine-warehouse")
        self._is_stopped = False

    @abc.abstractmethod
    def begin(self) -> None: ...

    @abc.abstractmethod
    def find(self, parts: Sequence[str]) -> tuple[str, bool]:
        """SQL for the table of this name, and whether it is stored rather than a view."""

    @abc.abstractmethod
    def fields(self, select: str) -> list[Field]: ...

    @abc.abstractmethod
    def stream(self, select: str) -> pa.RecordBatchReader:
        """It is valid until the next statement."""

    @abc.abstractmethod
    def fetch(self, select: str) -> pa.Table: ...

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

    def scratch_name(self, purpose: str) -> str:
        if self.scratch_obstacle:
            raise DbmineError(f"this needs temporary tables, but {self.scratch_obstacle}")
        return f"__dbmine_{purpose.removeprefix('__dbmine_')}_{secrets.token_hex(6)}"

    def stop(self) -> None:
        """Refuses every later statement."""
        self._is_stopped = True

    def close(self) -> None:
        """Stops the statement that is running, if an interrupt or another thread has left one."""
        self.stop()
        idle = self._thread.submit(int)
        while wait([idle], timeout=0.1).not_done:
            self._cancel()
        self._thread.submit(self._end).result()
        self._thread.shutdown()

    def _run(self, sql: str | None, work: Callable[[], T]) -> T:
        def explained() -> T:
            if self._is_stopped:
                raise DbmineError(STOPPED)
            try:
                return work()
            except Exception as failure:
                if (message := self._explained(failure)) is None:
                    raise
            refusal = _REFUSAL.search(message)
            raise DbmineError(refusal[1] if refusal else " ".join(message.split()))

        if sql:
            _log.debug("%s", sql)
        return self._thread.submit(explained).result()


def duckdb_types(schema: pa.Schema) -> list[str]:
    numbered = pa.schema(field.with_name(f"c{place}") for place, field in enumerate(schema))
    with duckdb.default_connection().cursor() as con:
        return [str(type_) for type_ in con.from_arrow(numbered.empty_table()).types]
