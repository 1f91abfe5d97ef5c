"""A column's values in order, exactly, however many there are. All quantiles come from here."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows
from dbmine.tallies.ranked import Numbers as Numbers
from dbmine.tallies.ranked import Ranked, Tally, Tie
from dbmine.tallies.slicing import per_slices

C = TypeVar("C")
T = TypeVar("T")

_BLOCK = 1 << 16
_FEW_RANKS = 8
_PAGE = 1024


class Distribution(Ranked):
    """The finite values among `arrays`."""

    def __init__(self, job: Job, arrays: Iterable[pa.Array], rows: int) -> None:
        """`rows` is at least the arrays' total length. Each of the job's threads may hold one distribution."""
        self.count = self.missing = self.below = self.above = 0
        self._job = job
        self._room = max(job.free_memory // job.threads // 12, _BLOCK)
        self._values: Numbers = np.zeros(0)
        self._is_sorted = False
        self._spilled: _SortedRuns | None = None
        filled = 0
        for array in arrays:
            for values in self._finite(array):
                if not self.count:
                    self._values = np.empty(min(rows, self._room), values.dtype)
                if filled + len(values) > len(self._values):
                    self._spill(filled)
                    filled = 0
                self._values[filled : filled + len(values)] = values
                filled += len(values)
                self.count += len(values)
        if self._spilled:
            self._spill(filled)
        self._values = self._values[:0].copy() if self._spilled else self._values[:filled]

    def tallies(self) -> Iterator[Tally]:
        """All values in ascending blocks. No value is in two of them."""
        if self._spilled:
            return self._spilled.merged(self._room // 8)
        if not self._is_sorted:
            self._values.sort()
            self._is_sorted = True
        return _tallied(self._values)

    def in_memory(self) -> Numbers | None:
        """All values in ascending order, unless they lie on disk."""
        if self._spilled:
            return None
        self.tallies()
        return self._values

    def at(self, ranks: Sequence[int] | NDArray[np.int64]) -> Numbers:
        wanted, back = np.unique(np.asarray(ranks, np.int64), return_inverse=True)
        if self._spilled:
            found, passed = [], 0
            for values, counts in self.tallies():
                ends = passed + np.cumsum(counts)
                here = wanted[(wanted >= passed) & (wanted < ends[-1])]
                found.append(values[np.searchsorted(ends, here, side="right")])
                passed = ends[-1]
            return np.concatenate(found)[back]
        if len(wanted) > _FEW_RANKS or self.count < _BLOCK:
            self.tallies()
        elif not self._is_sorted:
            _select(self._values, wanted)
        return self._values[wanted[back]]

    def ties(self) -> Callable[[int], Tie]:
        blocks = self.tallies()
        values, counts, start, stop = np.zeros(0), np.zeros(0, np.int64), 0, 0
        ends: Numbers | None = None

        def tie_at(rank: int) -> Tie:
            nonlocal values, counts, start, stop, ends
            while rank >= stop:
                values, counts = next(blocks)
                start, stop, ends = stop, stop + int(counts.sum()), None
            ends = start + np.cumsum(counts) if ends is None else ends
            at = ends.searchsorted(rank, side="right")
            return Tie(values[at], int(ends[at] - counts[at]), int(ends[at]))

        return tie_at

    def summed(self, cuts: NDArray[np.float64]) -> Iterator[Tally]:
        return self.tallies()

    def close(self) -> None:
        if self._spilled:
            self._spilled.file.close()

    def _finite(self, array: pa.Array) -> Iterator[Numbers]:
        self.missing += array.null_count
        present = (array.drop_null() if array.null_count else array).to_numpy()
        for start in range(0, len(present), _BLOCK):
            values = present[start : start + _BLOCK]
            if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
                self.missing += int(np.isnan(values).sum())
                self.below += int(np.isneginf(values).sum())
                self.above += int(np.isposinf(values).sum())
                values = values[finite]
            yield values

    def _spill(self, filled: int) -> None:
        self._spilled = self._spilled or _SortedRuns(self._job, self._values.dtype)
        self._values[:filled].sort()
        self._spilled.add(_tallied(self._values[:filled]))


def per_distribution(
    job: Job, feed: str, names: Sequence[str], work: Callable[[str, Ranked], T], means: bool = False
) -> list[T]:
    """`work` on the name and the distribution of each of these columns of a feed.

    In a warehouse the terms of `per_slices` hold, and `summed` needs `means`.
    """
    if job.is_remote:
        return per_slices(job, feed, names, work, means=means)
    return per_sorted(job, feed, names, work)


def per_sorted(job: Job, feed: str, names: Sequence[str], work: Callable[[str, Distribution], T]) -> list[T]:
    """The same for work that reads every value."""
    rows = job.rows(feed)

    def distributed(name: str) -> T:
        with contextlib.closing(Distribution(job, rows.column(name), rows.count)) as distribution:
            return work(name, distribution)

    return per_column(job, rows, names, distributed)


def per_column(job: Job, rows: Rows, columns: Sequence[C], work: Callable[[C], T]) -> list[T]:
    """`work` that sorts each of these columns of `rows`, in parallel and with progress."""
    begun: list[C] = []

    def one(column: C) -> T:
        begun.append(column)
        return work(column)

    job.report("sorting columns", lambda: len(begun) / max(len(columns), 1))
    # On few rows, threads would only contend for the interpreter.
    return job.map(one, columns) if rows.count > _BLOCK // 4 else [one(column) for column in columns]


def _tallied(ordered: Numbers) -> Iterator[Tally]:
    start = 0
    while start < len(ordered):
        block = ordered[start : start + _BLOCK]
        firsts = np.flatnonzero(np.append(True, block[1:] != block[:-1]))
        end = int(np.searchsorted(ordered, block[-1], side="right"))
        yield block[firsts], np.diff(firsts, append=end - start)
        start = end


def _select(values: Numbers, ranks: NDArray[np.int64]) -> None:
    """Put the right values at these ascending ranks. numpy's selection is vectorised only for one at a time."""
    if len(ranks):
        middle = len(ranks) // 2
        values.partition(ranks[middle])
        _select(values[: ranks[middle]], ranks[:middle])
        _select(values[ranks[middle] + 1 :], ranks[middle + 1 :] - ranks[middle] - 1)


class _SortedRuns:
    """An external merge sort of tallies. Memory holds only the first value of each page of each run."""

    def __init__(self, job: Job, dtype: np.dtype[Any]) -> None:
        self.file: IO[bytes] = job.scratch_file()
        self._job = job
        self._record = np.dtype([("value", dtype), ("count", np.int64)])
        self._runs: list[tuple[int, int, Numbers]] = []  # its first record, its length, and its pages' values
        self._written = 0

    def add(self, tallies: Iterable[Tally]) -> None:
        self._job.report("sorting columns on disk")
        length, pages = 0, []
        for values, counts in tallies:
            records = np.empty(len(values), self._record)
            records["value"], records["count"] = values, counts
            self.file.write(records.data)
            pages.append(values[-length % _PAGE :: _PAGE].copy())
            length += len(values)
        if length:
            self._runs.append((self._written, length, np.concatenate(pages)))
            self._written += length

    def merged(self, size: int) -> Iterator[Tally]:
        """Blocks of about `size` values."""
        bounds = np.unique(np.sort(np.concatenate([pages for *_, pages in self._runs]))[:: size // _PAGE])
        for low, high in itertools.pairwise([*bounds, None]):
            self._job.report("merging sorted columns")
            records = np.concatenate([self._between(run, low, high) for run in self._runs])
            order = np.argsort(records["value"])
            values = records["value"][order]
            firsts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
            yield values[firsts], np.add.reduceat(records["count"][order], firsts)

    def _between(self, run: tuple[int, int, Numbers], low: Any, high: Any) -> Numbers:
        offset, length, pages = run
        first = max(int(np.searchsorted(pages, low, side="right")) - 1, 0) * _PAGE
        end = length if high is None else min(int(np.searchsorted(pages, high)) * _PAGE, length)
        self.file.seek((offset + first) * self._record.itemsize)
        records = np.frombuffer(self.file.read(max(end - first, 0) * self._record.itemsize), self._record)
        values = records["value"]
        return records[np.searchsorted(values, low) : None if high is None else np.searchsorted(values, high)]
