"""Tallies fed scores in descending order, a range of scores at a time, so that memory never holds all rows."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows
from dbmine.families.evaluation.measures.ranking import ScoreTally

Piece: TypeAlias = Sequence[NDArray[Any]]  # of some rows: the scores, which are positive, and perhaps the weights

_BYTES_PER_ROW = 100  # while a range is sorted and tallied
_WORTH_A_THREAD = 1 << 16
_DRAWS_PER_RANGE = 1000


def score_tallies(job: Job, rows: Rows, positive: str | None) -> Iterator[ScoreTally]:
    """`rows` have `score`, their `actual` class, and perhaps `weight`."""
    return tallied_pieces(job, rows.count, lambda: _pieces(job, rows, positive), rows.column("score"))


def tallied_pieces(
    job: Job, count: int, pieces: Callable[[], Iterator[Piece]], scores: Iterable[Any]
) -> Iterator[ScoreTally]:
    """`scores` has those of the pieces alone. Takes half of the free memory."""
    room = max(job.free_memory // 2 // _BYTES_PER_ROW, _WORTH_A_THREAD)
    lows = _range_lows(scores, count, math.ceil(count / room) * job.threads if count > _WORTH_A_THREAD else 1)
    if count <= room:
        yield from _by_range(job, lows, lambda _: pieces())
    else:
        with job.scratch_file() as file:
            yield from _by_range(job, lows, _filed(file, pieces(), lows))


def _range_lows(scores: Iterable[Any], count: int, range_count: int) -> NDArray[np.float64]:
    """Descending scores that part the rows about evenly. They come from a sample, as no result depends on them."""
    if range_count == 1:
        return np.array([-math.inf])
    chance, share = np.random.default_rng(0), range_count * _DRAWS_PER_RANGE / count
    drawn = [chance.choice(np.asarray(part), math.ceil(share * len(part))) for part in scores]
    sample = np.sort(np.concatenate(drawn))
    return np.unique([-math.inf, *sample[np.arange(1, range_count) * len(sample) // range_count]])[::-1]


def _pieces(job: Job, rows: Rows, positive: str | None) -> Iterator[Piece]:
    for batch in rows.batches():
        job.report("sorting scores")
        is_positive = pc.equal(batch["actual"], pa.scalar(positive).cast(batch["actual"].type))
        weights = [batch["weight"].to_numpy()] if "weight" in batch.schema.names else []
        yield batch["score"].to_numpy(), is_positive.to_numpy(zero_copy_only=False), *weights


def _filed(file: IO[bytes], pieces: Iterable[Piece], lows: NDArray[np.float64]) -> Callable[[int], Iterator[Piece]]:
    """Write each piece in order, and return what reads a range's rows alone."""
    ends, lock = [], threading.Lock()
    for piece in pieces:
        order = np.argsort(piece[0])
        records = np.rec.fromarrays([column[order] for column in piece])
        record = np.dtype(records.dtype.descr)
        ends.append(file.tell() + np.append(len(order), records["f0"].searchsorted(lows)) * record.itemsize)
        file.write(records.tobytes())

    def read(number: int) -> Iterator[Piece]:
        for offsets in ends:
            with lock:
                found = np.frombuffer(file.read(offsets[number] - file.seek(offsets[number + 1])), record)
            yield [found[name] for name in record.names or ()]

    return read


def _by_range(job: Job, lows: NDArray[np.float64], read: Callable[[int], Iterator[Piece]]) -> Iterator[ScoreTally]:
    def tallied(number: int) -> list[ScoreTally]:
        return _range_tallies(read(number), lows[number], lows[number - 1] if number else None)

    for first in range(0, len(lows), job.threads):
        for tallies in job.map(tallied, range(len(lows))[first : first + job.threads]):
            yield from (tally for tally in tallies if len(tally.scores))


def _range_tallies(pieces: Iterable[Piece], low: float, high: float | None) -> list[ScoreTally]:
    """The scores between the bounds, and then those equal to `low`, which are only summed: they may be most rows."""
    inside: list[Piece] = []
    at_low = np.zeros(2)
    for piece in pieces:
        scores, is_positive, *weights = piece
        places = np.flatnonzero(scores > low if high is None else (scores > low) & (scores < high))
        inside.append([column.take(places) for column in piece])
        tied = np.flatnonzero(scores == low)
        at_low += np.bincount(is_positive[tied], weights[0][tied] if weights else None, 2)
    joined = [np.concatenate(columns) for columns in zip(*inside, strict=True)]
    inside.clear()
    tallies = [ScoreTally.of_rows(*joined)] if joined else []
    return [*tallies, ScoreTally(np.array([low]), at_low[1:], at_low[:1])] if at_low.any() else tallies
