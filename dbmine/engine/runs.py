"""The UDFs through which a statement drives its runs (open, feed, step, emit, apply), and the runs' lifetime."""

import dataclasses
import functools
import itertools
import json
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.engine.run import BoundCall, LiveRun

OUTCOME_TYPE = "STRUCT(rows BIGINT, failure VARCHAR, failed_group INTEGER, calls_reserve BOOLEAN)"
_REMEMBERED_CALLS = 4096
_IDLE_SECONDS = 3600
_ORPHAN_SECONDS = 30
_MOST_FEEDS = 1000


class _Statement(NamedTuple):
    database: str
    connection: int
    query: int


_lock = threading.Lock()
_calls: OrderedDict[str, BoundCall] = OrderedDict()
_runs: dict[int, tuple[_Statement, LiveRun]] = {}
_run_ids = itertools.count(step=_MOST_FEEDS)


def remember(key: str, call: BoundCall) -> None:
    with _lock:
        _calls[key] = call
        _calls.move_to_end(key)
        if len(_calls) > _REMEMBERED_CALLS:
            _calls.popitem(last=False)


def open_run(call_key: str, settings_text: str) -> int:
    settings = json.loads(settings_text)
    statement = _Statement(settings["database"], settings["connection"], settings["query"])
    if (call := _calls.get(call_key)) is None:
        raise DbmineError("dbmine: this process does not know the statement's plan; call the function again")
    with _lock:
        stale = list(_stale(statement, settings["open_connections"]))
        run_id = next(_run_ids)
        _runs[run_id] = (statement, LiveRun(call, settings))
    for stale_id in stale:
        _close(stale_id)
    return run_id


def feed(channels: pa.ChunkedArray, rows: pa.ChunkedArray) -> pa.Table:
    """A channel is a run's id plus the place of one of its feeds. All that happens here holds up the other threads."""
    chunk = _whole(rows)
    for channel, positions in _by_run(channels):
        place = channel % _MOST_FEEDS
        _live(channel - place).feed(place, chunk if positions is None else chunk.take(positions))
    return _nothing(len(chunk))


@functools.lru_cache(maxsize=8)
def _nothing(size: int) -> pa.Table:
    """DuckDB would make a table of an array."""
    return pa.table({"ok": pa.nulls(size, pa.bool_())})


def step(run_id: int, _fed: int) -> dict[str, Any] | None:
    """`_fed` is there to make DuckDB finish feeding first."""
    outcome = _live(run_id).step()
    if outcome and not (outcome.rows or outcome.calls_reserve):
        _close(run_id)
    return dataclasses.asdict(outcome) if outcome else None


def emit(run_ids: pa.ChunkedArray, rows: pa.ChunkedArray) -> pa.Array:
    def emitted(run_id: int, wanted: NDArray[np.int64]) -> pa.Array:
        part, is_complete = _live(run_id).emit(wanted)
        if is_complete:
            _close(run_id)
        return part

    return _answers(run_ids, rows.to_numpy(), emitted)


def apply(run_ids: pa.ChunkedArray, rows: pa.ChunkedArray) -> pa.Array:
    return _answers(run_ids, _whole(rows), lambda run_id, own: _live(run_id).apply(own))


def live_runs() -> int:
    return len(_runs)


def _whole(rows: pa.ChunkedArray) -> pa.Array:
    return rows.chunk(0) if rows.num_chunks == 1 else rows.combine_chunks()


def _answers(run_ids: pa.ChunkedArray, rows: Any, answer: Callable[[int, Any], pa.Array]) -> pa.Array:
    """What each run has to say to its own rows of the chunk, in the chunk's order."""
    parts, places = [], []
    for run_id, positions in _by_run(run_ids):
        if positions is None:
            return answer(run_id, rows)
        parts.append(answer(run_id, rows.take(positions)))
        places.append(positions)
    return pa.concat_arrays(parts).take(np.argsort(np.concatenate(places)))


def _by_run(run_ids: pa.ChunkedArray) -> Iterator[tuple[int, Any]]:
    """Each run in a chunk with its positions (None for all). A correlated subquery mixes several."""
    words = _whole(run_ids).buffers()[1].to_pybytes()[: 8 * len(run_ids)]  # numpy would let go of the GIL
    if words.startswith(words[8:]):
        yield int.from_bytes(words[:8], sys.byteorder), None
    else:
        ids = run_ids.to_numpy()
        for run_id in np.unique(ids).tolist():
            yield run_id, np.flatnonzero(ids == run_id)


def _live(run_id: int) -> LiveRun:
    if (entry := _runs.get(run_id)) is None:
        raise DbmineError("dbmine: the result was left unread for too long and was freed; call the function again")
    return entry[1]


def _close(run_id: int) -> None:
    with _lock:
        entry = _runs.pop(run_id, None)
    if entry:
        entry[1].close()


def _stale(current: _Statement, open_connections: int) -> Iterator[int]:
    """The runs of statements that ended early, by an error, an interrupt or a LIMIT.

    A connection runs one statement at a time, so its older runs are over. A closed connection makes no
    next call, and DuckDB tells only how many are open: beyond that many, the longest idle count as closed.
    """
    now = time.monotonic()
    holders = {current.connection}
    for run_id, (statement, run) in sorted(_runs.items(), key=lambda entry: -entry[1][1].touched):
        idle = now - run.touched
        if statement.database != current.database:
            is_over = False
        elif statement.connection == current.connection:
            is_over = statement != current
        else:
            holders.add(statement.connection)
            is_over = len(holders) > open_connections and idle > _ORPHAN_SECONDS
        if is_over or (idle > _IDLE_SECONDS and statement != current):
            yield run_id
