"""Co-moments of average ranks, where each pair of columns is ranked among the rows that have both."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job, Rows
from dbmine.kernels import blas
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.ranks import assign_ranks, pair_sums
from dbmine.tallies.comoments import CoMoments, floats, of_parts
from dbmine.tallies.distribution import Distribution

_SORTING_BYTES = 28  # a row, on each thread that ranks a column
_MOST_ROWS_IN_MEMORY = 1 << 29  # doubled ranks are 32-bit
_PART_CELLS = 1 << 19


def rank_comoments(job: Job, feed: str, names: Sequence[str]) -> CoMoments:
    rows = job.rows(feed)
    spare = job.free_memory * 3 // 4 - 4 * len(names) * rows.count
    threads = min(job.threads, spare // max(_SORTING_BYTES * rows.count, 1))
    with blas.single_threaded():
        if threads < 1 or rows.count > _MOST_ROWS_IN_MEMORY:
            return _on_disk(job, rows, names)
        return _in_memory(job, rows, names, threads)


def _ranked_apart(moments: CoMoments) -> Ints:
    loses_rows = moments.loses_rows()
    return np.argwhere(np.triu(loses_rows | loses_rows.T))


def _in_memory(job: Job, rows: Rows, names: Sequence[str], threads: int) -> CoMoments:
    ranks = np.zeros((len(names), rows.count), np.int32)

    def rank(first: int) -> None:
        for column in range(first, len(names) if rows.count else 0, threads):
            job.report("ranking columns")
            values = np.concatenate([floats(array) for array in rows.column(names[column])])
            values[~(is_finite := np.isfinite(values))] = np.inf  # NaN would take numpy off its vectorised sort
            places = np.argsort(values)[: np.count_nonzero(is_finite)]
            assign_ranks(values[places], places, ranks[column])

    def parts() -> Iterator[list[Floats]]:
        size = _PART_CELLS // len(names) + 1
        for start in range(0, rows.count, size):
            part = ranks[:, start : start + size]
            yield list(np.where(part > 0, part / 2, np.nan))

    job.map(rank, range(threads))
    moments = of_parts(job, parts, len(names))
    pairs = _ranked_apart(moments)
    if len(pairs):
        job.report("ranking pairs of columns with gaps")
        shares = [np.ascontiguousarray(share) for share in np.array_split(pairs, threads)]
        sums = np.concatenate(job.map(lambda share: pair_sums(ranks, share, job.stop), shares))
        i, j = pairs.T
        moments.squares[i, j], moments.squares[j, i] = sums[:, 0], sums[:, 1]
        moments.products[i, j] = moments.products[j, i] = sums[:, 2]
        moments.center[i, j] = moments.center[j, i] = (moments.count[i, j] + 1) / 2
        moments.offset[i, j] = moments.offset[j, i] = 0
    return moments


def _on_disk(job: Job, rows: Rows, names: Sequence[str]) -> CoMoments:
    def ranked_together(chosen: Sequence[str], shared_rows_only: bool) -> CoMoments:
        with job.scratch_file() as file:
            for position, name in enumerate(chosen):
                _write_ranks(job, rows, name, chosen if shared_rows_only else (), file, position * rows.count)

            def parts() -> Iterator[list[Floats]]:
                size = _PART_CELLS // len(chosen) + 1
                for start in range(0, rows.count, size):
                    length = min(size, rows.count - start)
                    yield [_read(file, position * rows.count + start, length) for position in range(len(chosen))]

            return of_parts(job, parts, len(chosen))

    moments = ranked_together(names, shared_rows_only=False)
    for i, j in _ranked_apart(moments).tolist():
        moments.put_pair(i, j, ranked_together([names[i], names[j]], shared_rows_only=True))
    return moments


def _write_ranks(job: Job, rows: Rows, name: str, needed: Sequence[str], file: IO[bytes], first: int) -> None:
    """Write a column's ranks among the rows that have all `needed` columns, and NaN for the other rows."""

    def arrays() -> Iterator[Floats]:
        for own, *others in zip(*map(rows.column, [name, *needed]), strict=True):
            is_wanted = np.all([np.isfinite(floats(array)) for array in (own, *others)], axis=0)
            yield np.where(is_wanted, floats(own), np.nan)

    file.seek(8 * first)
    for values in arrays():
        file.write(np.full(len(values), np.nan).data)
    with contextlib.closing(Distribution(job, map(pa.array, arrays()), rows.count)) as distribution:
        for known, known_ranks in _rank_tables(distribution, job.free_memory // 128):
            job.report("ranking columns on disk")
            start = first
            for values in arrays():
                here = np.flatnonzero((values >= known[0]) & (values <= known[-1]))
                here = here[np.argsort(values[here])]  # a search is much faster in order
                ranks = _read(file, start, len(values))
                ranks[here] = known_ranks[np.searchsorted(known, values[here])]
                file.seek(8 * start)
                file.write(ranks.data)
                start += len(values)


def _rank_tables(distribution: Distribution, size: int) -> Iterator[tuple[Floats, Floats]]:
    """The different values in ascending order with their average ranks, about `size` at a time."""
    passed, tallies = 0, distribution.tallies()
    while True:
        held, length = [], 0
        for tally in tallies:
            held.append(tally)
            if (length := length + len(tally[0])) >= size:
                break
        if not held:
            return
        values, counts = map(np.concatenate, zip(*held, strict=True))
        ends = passed + np.cumsum(counts)
        yield values, ends - (counts - 1) / 2
        passed = ends[-1]


def _read(file: IO[bytes], start: int, length: int) -> Floats:
    file.seek(8 * start)
    return np.frombuffer(file.read(8 * length)).copy()
