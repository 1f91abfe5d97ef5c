"""The points as Lloyd's rounds pass over them, and what is noted for each. Both may lie on disk."""

import functools
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dbmine.core.array_file import ArrayFile
from dbmine.core.jobs import Job, R
from dbmine.kernels.centres.costs import Measure
from dbmine.kernels.centres.seeding import PIECE
from dbmine.kernels.centres.tallies import first_level
from dbmine.proximity.matrix import Ints, Matrix
from dbmine.proximity.metric import Floats

_SHARES = 8
_LEAST_SHARE_VALUES = 1 << 16
_SPAN_VALUES_ON_DISK, _SPAN_VALUES = 1 << 18, 1 << 23


@dataclass(frozen=True)
class Ground:
    rows: Matrix  # scaled
    sizes: Sequence[int]  # how many levels each category has
    gamma: float  # what an unlike category costs
    has_gaps: bool
    is_serial: bool = False  # for work that is on a thread of the pool already

    @property
    def job(self) -> Job:
        return self.rows.job

    @functools.cached_property
    def numbers(self) -> int:
        return self.rows.width - len(self.sizes)

    @functools.cached_property
    def measure(self) -> Measure:
        return self.numbers, float(self.gamma), self.has_gaps

    @functools.cached_property
    def starts(self) -> Ints:
        """Where each category's levels begin in a tally, and where that ends."""
        return np.cumsum([first_level(self.numbers), *self.sizes])

    @functools.cached_property
    def level_counts(self) -> list[Ints]:
        def counted(_: int, block: Floats, place: int) -> Ints:
            codes = block[:, self.numbers + place]
            return np.bincount(codes[codes >= 0].astype(np.intp), minlength=max(self.sizes[place], 1))

        places = range(len(self.sizes))
        return [np.sum(self.rows.map(functools.partial(counted, place=place)), axis=0) for place in places]

    @functools.cached_property
    def usual(self) -> Floats:
        """The means and modes, which stand in for the gaps of a point that becomes a centre."""
        if not self.has_gaps:
            return np.zeros(self.rows.width)
        means = np.nan_to_num(self.rows.extent.means[: self.numbers])
        return np.array([*means, *(counts.argmax() for counts in self.level_counts)], float)

    def filled(self, rows: Floats) -> Floats:
        return np.where(np.isnan(rows), self.usual, rows)

    @functools.cached_property
    def shares(self) -> list[list[slice]]:
        """The spans of rows that are counted together, each from the start of a piece."""
        count, width = self.rows.count, self.rows.width
        shares = min(max(count * (width + 4) // _LEAST_SHARE_VALUES, 1), max(_SHARES, self.job.threads))
        size = -(-count // (shares * PIECE)) * PIECE
        step = -(-(_SPAN_VALUES_ON_DISK if self.rows.array is None else _SPAN_VALUES) // (width * PIECE)) * PIECE
        return [
            [
                slice(start, min(start + step, first + size, count))
                for start in range(first, min(first + size, count), step)
            ]
            for first in range(0, count, size)
        ]

    def sweep(self, work: Callable[[int, slice, Floats], R]) -> list[R]:
        """`work` on the number of each span's share, the span and its rows. The results are in no set order."""
        waiting, stop = iter(list(enumerate(self.shares))), self.job.stop

        def take_turns(_: int) -> list[R]:
            return [
                work(share, span, self.rows.read(span.start, span.stop))
                for share, spans in waiting
                for span in spans
                if not stop[0]
            ]

        threads = 1 if self.is_serial else min(self.job.threads, len(self.shares))
        return [result for results in self.job.map(take_turns, range(threads)) for result in results]

    def greatest(self, score: Callable[[slice, Floats], Floats]) -> tuple[float, int]:
        """The highest score and its row. Of equals it is the first by its values, wherever that stands."""

        def work(_: int, span: slice, block: Floats) -> tuple[float, list[float], int]:
            scores = score(span, block)
            tied = np.flatnonzero(scores == scores.max())
            for column in block.T:
                values = np.nan_to_num(column[tied], nan=np.inf)
                tied = tied[values == values.min()]
            return (
                -float(scores[tied[0]]),
                np.nan_to_num(block[tied[0]], nan=np.inf).tolist(),
                span.start + int(tied[0]),
            )

        lowest, _, row = min(self.sweep(work))
        return -lowest, row


class Notes:
    """Values for each point, at first zeros. They are in memory if there is room, and else in a file."""

    def __init__(self, job: Job, count: int, kind: type[np.generic], *shape: int) -> None:
        self._row = np.zeros(shape, kind)
        self._array: NDArray[Any] | None = None
        if count * self._row.nbytes <= job.free_memory / 2:
            self._array = np.zeros((count, *shape), kind)
            job.hold(self, self._array.nbytes)
        else:
            file = job.scratch_file()
            self._file = ArrayFile(file)
            weakref.finalize(self, file.close)

    def read(self, span: slice) -> NDArray[Any]:
        """Changes to what it gives must be written back."""
        if self._array is not None:
            return self._array[span]
        values = np.zeros((span.stop - span.start, *self._row.shape), self._row.dtype)
        self._file.read_into(span.start * self._row.nbytes, values)
        return values

    def write_back(self, span: slice, values: NDArray[Any]) -> None:
        if self._array is None:
            self._file.write(span.start * self._row.nbytes, values)

    def put(self, rows: Ints, values: NDArray[Any]) -> None:
        if self._array is not None:
            self._array[rows] = values
        else:
            for row, value in zip(rows.tolist(), values, strict=True):
                self.write_back(slice(row, row + 1), np.full_like(self._row, value))

    def take(self, rows: Ints) -> NDArray[Any]:
        if self._array is not None:
            return self._array[rows]
        return np.array([self.read(slice(row, row + 1))[0] for row in rows.tolist()], self._row.dtype)
