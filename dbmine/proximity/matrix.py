"""Points in their order, in memory or on disk, and read block by block."""

import functools
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.core.array_file import ArrayFile
from dbmine.core.jobs import Job, R
from dbmine.proximity.metric import Floats

Ints: TypeAlias = NDArray[np.int64]
# The number of a block's first row, and the block. It is C-contiguous, and must not be written to.
Blocks: TypeAlias = Iterator[tuple[int, Floats]]

_BLOCK_VALUES = 1 << 16  # which stay in the cache
_FEWEST_ROWS = 512
# Sums are taken over this many shares unless there are more threads, so that they mostly agree to the last bit.
_SHARES = 8
_KEPT_SHARE = 1 / 3


class Extent(NamedTuple):
    """Of each column. Where one has no value, all but its count are NaN."""

    counts: Floats
    means: Floats
    least: Floats
    greatest: Floats

    @classmethod
    def of(cls, parts: Floats) -> "Extent":
        """Each part has the columns' counts, sums, least and greatest values."""
        counts = parts[:, 0].sum(axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            least, greatest = np.where(counts > 0, [parts[:, 2].min(axis=0), parts[:, 3].max(axis=0)], np.nan)
            return cls(counts, np.clip(parts[:, 1].sum(axis=0) / counts, least, greatest), least, greatest)

    @property
    def units(self) -> Floats:
        """In which tiny values have squares."""
        return np.where(self.greatest - self.least > 1e-300, self.greatest - self.least, 1)

    def deviations(self, sums: Floats) -> tuple[Floats, Floats]:
        """From the sums of the departures' magnitudes and of their squares, in `units`."""
        magnitudes, squares = sums / np.maximum(self.counts, 1)
        return magnitudes * self.units, np.sqrt(squares) * self.units


@dataclass(eq=False)
class Matrix:
    job: Job
    count: int
    width: int
    read: Callable[[int, int], Floats]  # the rows from a start to a stop; threads call it at once
    array: Floats | None = None  # all rows, if they are in memory

    @classmethod
    def of(cls, job: Job, array: Floats) -> "Matrix":
        return cls(job, len(array), array.shape[1], lambda start, stop: array[start:stop], array)

    @property
    def nbytes(self) -> int:
        return 8 * self.count * self.width

    @property
    def block_rows(self) -> int:
        return max(_BLOCK_VALUES // self.width, _FEWEST_ROWS)

    def blocks(self) -> Blocks:
        for start in range(0, self.count, self.block_rows):
            yield start, self.job.map(self._block, [start])[0]  # which raises if the statement is gone

    def shares(self, work: Callable[[Blocks], R]) -> list[R]:
        """`work` on a few runs of blocks, in parallel, with the results in their order. There is at least one."""
        starts = range(0, self.count, self.block_rows)
        count = max(min(max(_SHARES, self.job.threads), len(starts)), 1)

        def share(number: int) -> R:
            own = starts[len(starts) * number // count : len(starts) * (number + 1) // count]
            return work((start, self._block(start)) for start in own if not self.job.stop[0])

        return self.job.map(share, range(count))

    def map(self, work: Callable[[int, Floats], R]) -> list[R]:
        """`work` on each block and the number of its first row, in parallel, with the results in order."""
        return [result for share in self.shares(lambda blocks: [work(*block) for block in blocks]) for result in share]

    def whole(self, remedy: str) -> Floats:
        if self.array is None:
            self.job.require(self.nbytes, f"holding {self.count:,} rows", remedy)
            array = np.empty((self.count, self.width))
            self.map(lambda start, block: np.copyto(array[start : start + len(block)], block))
            self.job.hold(array, self.nbytes)
            self.array, self.read = array, Matrix.of(self.job, array).read
        return self.array

    def take(self, rows: Ints) -> Floats:
        if self.array is not None:
            return self.array[rows]
        taken, order = np.empty((len(rows), self.width)), np.argsort(rows)
        for own in np.split(order, np.flatnonzero(np.diff(rows[order] // self.block_rows)) + 1) if len(rows) else ():
            first = int(rows[own[0]])
            taken[own] = self.read(first, int(rows[own[-1]]) + 1)[rows[own] - first]
        return taken

    def part(self, start: int, stop: int) -> "Matrix":
        if (start, stop) == (0, self.count):
            return self
        if self.array is not None:
            return Matrix.of(self.job, self.array[start:stop])
        return Matrix(self.job, stop - start, self.width, lambda low, high: self.read(start + low, start + high))

    def changed(self, change: Callable[[Floats], Floats]) -> "Matrix":
        """Each block as `change` makes it: once if there is room, and else whenever it is read."""
        result = Matrix(self.job, self.count, self.width, lambda start, stop: change(self.read(start, stop)))
        if self.nbytes <= self.job.free_memory * _KEPT_SHARE:
            result.whole("")
        return result

    def sorted(self, labels: NDArray[np.signedinteger], counts: Ints) -> "Matrix":
        """The rows by their labels, of which there are `counts`, and else in order. Those below 0 are left out."""
        writer, ends = Writer(self.job, int(counts.sum()), self.width), np.cumsum(counts) - counts
        for start, block in self.blocks():
            own = labels[start : start + len(block)]
            order = np.argsort(own, kind="stable")[np.count_nonzero(own < 0) :]
            present, firsts, sizes = np.unique(own[order], return_index=True, return_counts=True)
            slots = np.repeat(ends[present] - firsts, sizes) + np.arange(len(order))
            writer.put(slots, np.ascontiguousarray(block[order].T))
            ends[present] += sizes
        return writer.matrix

    @functools.cached_property
    def extent(self) -> Extent:
        from dbmine.kernels.matrices import survey

        return Extent.of(np.array(self.map(lambda _, block: survey(block)) or [survey(np.empty((0, self.width)))]))

    @functools.cached_property
    def deviations(self) -> tuple[Floats, Floats]:
        """Of each column: the mean absolute deviation, and the standard deviation of the population."""
        from dbmine.kernels.matrices import deviations

        means, factors = self.extent.means, 1 / self.extent.units
        return self.extent.deviations(np.sum(self.map(lambda _, block: deviations(block, means, factors)), axis=0))

    @property
    def has_gaps(self) -> bool:
        return bool((self.extent.counts < self.count).any())

    def _block(self, start: int) -> Floats:
        return self.read(start, min(start + self.block_rows, self.count))


class Writer:
    """Takes the rows of a new `matrix` in any order, from any thread."""

    def __init__(self, job: Job, count: int, width: int) -> None:
        if 8 * count * width <= job.free_memory * _KEPT_SHARE:
            self.matrix = Matrix.of(job, np.empty((count, width)))
            job.hold(self.matrix.array, self.matrix.nbytes)
        else:
            self._file = _File(job, width)
            self.matrix = Matrix(job, count, width, self._file.read)

    def put(self, slots: Ints, columns: Floats) -> None:
        from dbmine.kernels.matrices import place_rows

        if self.matrix.array is not None:
            place_rows(columns, slots, self.matrix.array)
        elif len(slots):
            order = np.argsort(slots, kind="stable")
            slots, rows = slots[order], columns.T[order]
            starts = [0, *np.flatnonzero(np.diff(slots) != 1) + 1]
            for start, stop in zip(starts, [*starts[1:], len(slots)], strict=True):
                self._file.write(int(slots[start]), rows[start:stop])


class _File:
    def __init__(self, job: Job, width: int) -> None:
        file = job.scratch_file()
        self._file, self._width = ArrayFile(file), width
        weakref.finalize(self, file.close)

    def write(self, start: int, rows: Floats) -> None:
        self._file.write(8 * self._width * start, np.ascontiguousarray(rows))

    def read(self, start: int, stop: int) -> Floats:
        rows = np.empty((stop - start, self._width))
        self._file.read_into(8 * self._width * start, rows)
        return rows
