"""A private, locked-down DuckDB in which level-wise algorithms run their tallies."""

import contextlib
import logging
import tempfile
import threading
from collections.abc import Iterator, Mapping

import duckdb
import pyarrow as pa

from dbmine.core.errors import DbmineError, byte_size
from dbmine.core.templates import render
from dbmine.engine.budget import Budget

_MEMORY_PER_THREAD = 64 << 20
_log = logging.getLogger("dbmine")


class ScratchDatabase:
    def __init__(self, con: duckdb.DuckDBPyConnection, memory: int) -> None:
        self.memory = memory
        self._con = con
        self._stored: set[str] = set()
        self._lock = threading.Lock()
        self._busy: set[duckdb.DuckDBPyConnection] = set()

    def load(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        with self._cursor(f"-- load {name}", {"loaded": rows}) as cursor:
            cursor.execute(f"CREATE TABLE {name} AS FROM loaded")

    def store(self, name: str, template: str, context: Mapping[str, object]) -> None:
        verb = f"INSERT INTO {name}" if name in self._stored else f"CREATE TABLE {name} AS"
        self._stored.add(name)
        sql = f"{verb}\n{render(template, **context)}"
        with self._cursor(sql, {}) as cursor:
            cursor.execute(sql)

    def drop(self, name: str) -> None:
        self._stored.discard(name)
        with self._cursor(f"-- drop {name}", {}) as cursor:
            cursor.execute(f"DROP TABLE {name}")

    def fetch(self, template: str, context: Mapping[str, object], **tables: pa.Table) -> pa.Table:
        sql = render(template, **context)
        with self._cursor(sql, tables) as cursor:
            return cursor.sql(sql).to_arrow_table()

    def interrupt(self) -> None:
        with self._lock:
            for cursor in self._busy:
                cursor.interrupt()

    @contextlib.contextmanager
    def _cursor(self, sql: str, tables: Mapping[str, object]) -> Iterator[duckdb.DuckDBPyConnection]:
        _log.debug("%s", sql)
        with self._con.cursor() as cursor:
            with self._lock:
                self._busy.add(cursor)
            try:
                cursor.execute("SET enable_progress_bar = false")
                for name, table in tables.items():
                    cursor.register(name, table)
                yield cursor
            finally:
                with self._lock:
                    self._busy.remove(cursor)


@contextlib.contextmanager
def scratch_database(budget: Budget, spills: bool) -> Iterator[ScratchDatabase]:
    share = budget.free * 3 // 4
    threads = max(min(budget.threads, share // _MEMORY_PER_THREAD), 1)
    with contextlib.ExitStack() as stack:
        directory = ""
        if spills and budget.temp_directory:
            directory = stack.enter_context(tempfile.TemporaryDirectory(prefix="dbmine-", dir=budget.spill_directory()))
        con = stack.enter_context(
            duckdb.connect(config={"threads": threads, "memory_limit": f"{share}B", "temp_directory": directory})
        )
        # Tally templates put the streaming side of each join first; estimates would only undo that.
        con.execute("""
            SET disabled_optimizers = 'join_order,build_side_probe_side';
            SET preserve_insertion_order = false;
            SET enable_external_access = false""")
        budget.hold(share)
        stack.callback(budget.hold, -share)
        try:
            yield ScratchDatabase(con, share)
        except duckdb.OutOfMemoryException as exhausted:
            raise DbmineError(
                f"counting needs more than its {byte_size(share)} share of memory; "
                "raise memory_limit, lower threads, or give temp_directory more room"
            ) from exhausted
