"""Holds the rows that SQL hands over, split by group, and spills them when memory runs short."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pyarrow as pa

from dbmine.engine.budget import Budget

GROUP = "group_id"
# Feeds leave three quarters of the budget to the algorithm.
_FEED_SHARE = 4
_LARGEST_BATCH = 64 << 20
# However narrow it is, a chunk keeps about this much of DuckDB's alive until it is copied.
_LEAST_CHUNK = 64 << 10


@dataclass(frozen=True)
class _Spilled:
    offsets: list[int]  # where each column starts, and where the last one ends


@dataclass
class FedRows:
    feed: "Feed"
    pieces: list[pa.RecordBatch | _Spilled] = field(default_factory=list)
    count: int = 0
    nbytes: int = 0

    def batches(self) -> Iterator[pa.RecordBatch]:
        schema = self.feed.schema
        for piece in self.pieces:
            if isinstance(piece, _Spilled):
                yield pa.record_batch([self.feed.read(piece, index) for index in range(len(schema))], schema)
            else:
                yield piece

    def column(self, name: str) -> Iterator[pa.Array]:
        index = self.feed.schema.get_field_index(name)
        for piece in self.pieces:
            yield self.feed.read(piece, index) if isinstance(piece, _Spilled) else piece.column(index)

    def table(self) -> pa.Table:
        return pa.Table.from_batches(self.batches(), self.feed.schema)


class Feed:
    def __init__(self, budget: Budget) -> None:
        self.schema = pa.schema([])
        self._budget = budget
        self._lock = threading.Lock()  # guards the arrivals
        self._filing = threading.Lock()  # guards the groups and the file
        self._arrived: list[pa.StructArray] = []
        self._arrived_bytes = 0
        self._groups: dict[int | None, FedRows] = defaultdict(lambda: FedRows(self))
        self._file: IO[bytes] | None = None

    @property
    def group_ids(self) -> set[int]:
        return {group for group in self._groups if group is not None}

    def add(self, chunk: pa.StructArray) -> None:
        with self._lock:
            self._arrived.append(chunk)
            self._arrived_bytes += max(chunk.get_total_buffer_size(), _LEAST_CHUNK)
            is_full = self._arrived_bytes > min(self._budget.total // 32, _LARGEST_BATCH)
        # While one thread files, the others go on feeding; but not so far ahead that memory grows.
        if is_full:
            self.seal()

    def seal(self) -> None:
        with self._filing:
            with self._lock:
                arrived, self._arrived, self._arrived_bytes = self._arrived, [], 0
            if arrived:
                self._file_away(pa.RecordBatch.from_struct_array(pa.concat_arrays(arrived)))

    def rows(self, group: int | None) -> FedRows:
        """The rows of `group`; a feed without groups is shared by all."""
        return self._groups.get(group) or self._groups.get(None) or FedRows(self)

    def read(self, piece: _Spilled, column: int) -> pa.Array:
        assert self._file
        with self._filing:  # a plain read, as a memory map would count as resident
            start = self._file.seek(piece.offsets[column])
            message = self._file.read(piece.offsets[column + 1] - start)
        return pa.ipc.read_record_batch(message, pa.schema([self.schema.field(column)])).column(0)

    def close(self) -> None:
        with self._filing, self._lock:
            self._arrived.clear()
            self._groups.clear()
            if self._file:
                self._file.close()

    def _file_away(self, batch: pa.RecordBatch) -> None:
        in_memory = self._budget.held + batch.nbytes <= self._budget.total // _FEED_SHARE
        if in_memory:
            self._budget.hold(batch.nbytes)
        for group, part in _by_group(batch):
            self.schema = part.schema
            rows = self._groups[group]
            rows.pieces.append(part if in_memory else self._spill(part))
            rows.count += len(part)
            rows.nbytes += part.nbytes

    def _spill(self, batch: pa.RecordBatch) -> _Spilled:
        self._file = self._file or self._budget.scratch_file()
        offsets = [self._file.seek(0, 2)]
        for column in range(batch.num_columns):
            offsets.append(offsets[-1] + self._file.write(batch.select([column]).serialize()))
        self._file.flush()
        return _Spilled(offsets)


def _by_group(batch: pa.RecordBatch) -> Iterator[tuple[int | None, pa.RecordBatch]]:
    if GROUP not in batch.schema.names:
        yield None, batch
        return
    groups = batch[GROUP].to_numpy()
    order = np.argsort(groups, kind="stable")
    grouped = batch.drop_columns(GROUP).take(order)
    ids, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    for group, start, size in zip(ids.tolist(), starts.tolist(), sizes.tolist(), strict=True):
        yield group, grouped.slice(start, size)
