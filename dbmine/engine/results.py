"""Holds what the algorithms returned, and cuts it into the chunks that SQL asks for."""

import bisect
import functools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.plans import Deferred, Shape, Streamed, StreamShape
from dbmine.engine.feeds import GROUP

# Below this many rows, a thread costs more than it saves.
_WORTH_A_THREAD = 4096


def emitted_type(shape: Shape) -> str:
    fields = shape.columns if isinstance(shape, StreamShape) else {GROUP: "INTEGER", **shape.columns}
    return "STRUCT(" + ", ".join(f'"{name}" {sql_type}' for name, sql_type in fields.items()) + ")"


class Result:
    def __init__(self, shape: Shape, threads: int) -> None:
        self._names = list(shape.columns)
        self.apply: Callable[[pa.StructArray], pa.StructArray] | None = None
        self._starts = [0]
        self._makers: list[Callable[[], pa.StructArray]] = []
        self._made: dict[int, Future[pa.StructArray]] = {}
        self._lookahead = 2 * (threads - 1)
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "dbmine-emit")
        self._current: tuple[int, int, pa.StructArray] = (0, 0, None)

    @property
    def count(self) -> int:
        return self._starts[-1]

    def add(self, group: int, rows: pa.Table | Deferred | Streamed) -> int:
        """Append a group's rows; return the bytes that they hold."""
        if isinstance(rows, Streamed):
            self.apply, rows = rows.apply, rows.rows
        if isinstance(rows, pa.Table):
            batches = rows.to_batches()
            rows = Deferred([len(batch) for batch in batches], batches.__getitem__, rows.get_total_buffer_size())
        for part, size in enumerate(rows.sizes):
            if size:
                self._starts.append(self.count + size)
                self._makers.append(functools.partial(self._struct, self._names, group, rows.make, part, size))
        return rows.nbytes

    def take(self, rows: NDArray[np.int64]) -> pa.StructArray:
        first, last = int(rows[0]), int(rows[-1])
        if last - first + 1 == len(rows) and (rows[1:] > rows[:-1]).all():
            return self._slice(first, last + 1)
        lowest = int(rows.min())
        return self._slice(lowest, int(rows.max()) + 1).take(rows - lowest)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    @staticmethod
    def _struct(
        names: list[str], group: int, make: Callable[[int], pa.RecordBatch], part: int, size: int
    ) -> pa.StructArray:
        batch = make(part).slice(0, size)
        groups = batch[GROUP] if GROUP in batch.schema.names else np.full(size, group, np.int32)
        return pa.StructArray.from_arrays([groups, *batch.select(names).columns], [GROUP, *names])

    def _slice(self, start: int, end: int) -> pa.StructArray:
        pieces = []
        while start < end:
            if not self._current[0] <= start < self._current[1]:
                part = bisect.bisect_right(self._starts, start) - 1
                self._current = (self._starts[part], self._starts[part + 1], self._part(part))
            pieces.append(self._current[2].slice(start - self._current[0], end - start))
            start += len(pieces[-1])
        return pieces[0] if len(pieces) == 1 else pa.concat_arrays(pieces)

    def _part(self, part: int) -> pa.StructArray:
        """Other threads make the next parts while DuckDB takes in this one."""
        ahead = range(part + 1, min(part + 1 + self._lookahead, len(self._makers)))
        for later in ahead:
            if later not in self._made and self._starts[later + 1] - self._starts[later] > _WORTH_A_THREAD:
                self._made[later] = self._pool.submit(self._makers[later])
        wanted = self._made.pop(part, None)
        if wanted is None or wanted.cancel():
            return self._makers[part]()
        for later in ahead:  # rather than wait, take over a part that no thread has begun
            if not wanted.done() and later in self._made and self._made[later].cancel():
                self._made[later] = Future()
                self._made[later].set_result(self._makers[later]())
        return wanted.result()
