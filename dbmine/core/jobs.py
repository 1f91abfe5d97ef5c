"""What the engine offers an algorithm: its rows, threads, memory, and a database to count in."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import IO, TYPE_CHECKING, NoReturn, Protocol, TypeVar

import pyarrow as pa

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")
R = TypeVar("R")


class Rows(Protocol):
    """The rows of one feed and group, in no set order. They may lie on disk.

    Of rows in a warehouse there is only the `count`, and to ask for more refuses the call.
    """

    @property
    def count(self) -> int: ...

    @property
    def nbytes(self) -> int: ...

    def batches(self) -> Iterator[pa.RecordBatch]: ...

    def column(self, name: str) -> Iterator[pa.Array]:
        """One column, batch by batch, without reading the others."""

    def table(self) -> pa.Table:
        """All rows in memory; call `Job.require` first if they may be many."""


class Tallies(Protocol):
    """SQL in, Arrow out. Templates keep to the subset that a warehouse can run too.

    In a warehouse they may also read the CTEs of the run's template, which then hold the current group alone.
    """

    @property
    def memory(self) -> int:
        """The bytes that its statements have between them. Those that need more are slow, or fail."""

    def load(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        """Keep rows as a scratch table."""

    def store(self, name: str, template: str, context: Mapping[str, object]) -> None:
        """Add the result of a SELECT to a scratch table, which the first call creates."""

    def drop(self, name: str) -> None:
        """Free a scratch table, and its name."""

    def fetch(self, template: str, context: Mapping[str, object], **tables: pa.Table) -> pa.Table:
        """Run a SELECT, which may also read `tables` by their names. Threads may call this at once."""


class Remote(Protocol):
    """A run's rows in a warehouse: those of one group, or of all."""

    def rows(self, feed: str, group: int | None) -> Rows: ...

    def tallies(self, group: int | None) -> AbstractContextManager[Tallies]: ...


class Job(Protocol):
    """One group's share of a call."""

    @property
    def is_remote(self) -> bool:
        """Whether the rows are in a warehouse, where only `tallies` reach them."""

    @property
    def threads(self) -> int: ...

    @property
    def stop(self) -> "NDArray[np.int64]":
        """Its one entry turns 1 when the statement is gone. Long kernels watch it and return early."""

    @property
    def rows_returned(self) -> int:
        """How many rows the groups before this one gave."""

    @property
    def free_memory(self) -> int:
        """The bytes that the algorithm may still take."""

    def rows(self, feed: str) -> Rows: ...

    def call_reserve(self) -> NoReturn:
        """Have SQL hand over the plan's reserve feeds, which are empty until then, and start the algorithm again."""

    def each_group(self, count: int) -> Iterator[int]:
        """The groups' numbers, for an algorithm that serves them all. An error names the current one."""

    def hold(self, owner: object, nbytes: int) -> None:
        """Count `nbytes` as taken for as long as `owner` lives."""

    def require(self, nbytes: float, purpose: str, remedy: str) -> None:
        """Refuse the call unless `nbytes` are free."""

    def report(self, stage: str, done: Callable[[], float] | None = None) -> None:
        """Name the current stage for the progress bar. Like `map`, raises if the statement is gone."""

    def map(self, work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
        """`work` on each task, in parallel, with the results in order."""

    def scratch_file(self) -> IO[bytes]:
        """A new file in DuckDB's temp directory, which is gone when it is closed."""

    def tallies(self) -> AbstractContextManager[Tallies]:
        """The warehouse, or else a scratch database, which takes three quarters of the free memory while it is open."""

    def tallied_together(self, key: str, work: Callable[[Tallies], Mapping[int, T]]) -> T | None:
        """This group's entry, if any, of what `work` finds by group number in a warehouse.

        Its templates read all groups. It runs once for each `key`, so statements do not grow with the groups.
        """


def in_slices(job: Job, rows: Rows, size: int, work: Callable[[pa.RecordBatch], None]) -> None:
    """`work` on slices of at most `size` rows, in parallel."""
    slices = (batch.slice(start, size) for batch in rows.batches() for start in range(0, len(batch), size))
    lock = threading.Lock()

    def take_turns(_: int) -> None:
        while not job.stop[0]:
            with lock:
                batch = next(slices, None)
            if batch is None:
                return
            work(batch)

    job.map(take_turns, range(job.threads if rows.count > 2 * size else 1))
