"""Sorted values that can be searched and sliced, in memory, on disk or in a warehouse."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Literal

import numpy as np
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.tallies.distribution import Distribution
from dbmine.tallies.ranked import Numbers, Ranked, Tally
from dbmine.tallies.slices import Layer, Slices

_BLOCK = 1 << 17
_DOUBLE = 8


@dataclass(frozen=True)
class Ordered:
    """Doubles in ascending order: those from `start` to `stop` of an array, a file, or a warehouse's slices."""

    store: NDArray[np.float64] | IO[bytes] | Layer
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def __getitem__(self, rank: int) -> float:
        rank += len(self) * (rank < 0)
        return float(self.read(rank, rank + 1)[0])

    def part(self, start: int, stop: int) -> "Ordered":
        return Ordered(self.store, self.start + start, self.start + stop)

    def finite(self) -> "Ordered":
        return self.part(*self.ranks(np.array([np.finfo(float).min, np.inf])))

    def read(self, start: int, stop: int) -> NDArray[np.float64]:
        start, stop = self.start + start, min(self.start + stop, self.stop)
        if isinstance(self.store, np.ndarray):
            return self.store[start:stop]
        if isinstance(self.store, Layer):
            return self.store.at(np.arange(start, stop))
        self.store.seek(start * _DOUBLE)  # a plain read, as a memory map would count as resident
        return np.frombuffer(self.store.read((stop - start) * _DOUBLE))

    def blocks(self, size: int = _BLOCK) -> Iterator[NDArray[np.float64]]:
        return (self.read(start, start + size) for start in range(0, len(self), size))

    def every(self, stride: int) -> NDArray[np.float64]:
        """The first value, each `stride`th after it, and the last."""
        picked = [block[::stride].copy() for block in self.blocks(stride * max(_BLOCK // stride, 1))]
        return np.concatenate([*picked, self.read(max(len(self) - 1, 0), len(self))])

    def ranks(self, values: Numbers, side: Literal["left", "right"] = "left") -> NDArray[np.int64]:
        """How many are below each of `values`; with `right`, at or below it."""
        if isinstance(self.store, np.ndarray):
            return self.read(0, len(self)).searchsorted(values, side)
        if isinstance(self.store, Layer):
            return np.asarray(self.store.ranks(values, side).clip(self.start, self.stop) - self.start)
        return sum((block.searchsorted(values, side) for block in self.blocks()), np.zeros(len(values), np.int64))

    def mean(self) -> float | None:
        if not self:
            return None
        if isinstance(self.store, Layer):
            means, counts = self.store.means(self.start, self.stop)
            return math.fsum(means * (counts / len(self)))
        unit = unit_of(self[0], self[-1])
        origin = self[len(self) // 2] / unit
        return (origin + math.fsum((block / unit - origin).sum() for block in self.blocks()) / len(self)) * unit


def unit_of(low: float, high: float) -> float:
    """A power of two near the largest magnitude. Dividing by it is exact, and keeps sums and squares in range."""
    return math.ldexp(0.5, math.frexp(max(-low, high))[1])


def stored(file: IO[bytes], tallies: Iterable[Tally]) -> Ordered:
    """Append the tallied values to a file, each as often as it occurs."""
    start = file.seek(0, 2) // _DOUBLE
    for values, counts in tallies:
        ends = np.cumsum(counts)
        starts = ends - counts
        for first in range(0, ends[-1], _BLOCK):
            file.write(np.repeat(values, ends.clip(first, first + _BLOCK) - starts.clip(first, first + _BLOCK)).data)
    return Ordered(file, start, file.tell() // _DOUBLE)


@contextlib.contextmanager
def ordered(job: Job, distribution: Ranked) -> Iterator[Ordered]:
    """The finite values of a distribution of doubles."""
    if isinstance(distribution, Slices):
        yield Ordered(distribution.all, distribution.below, distribution.below + distribution.count)
        return
    assert isinstance(distribution, Distribution)
    if (values := distribution.in_memory()) is not None:
        yield Ordered(values, 0, len(values))
    else:
        with job.scratch_file() as file:
            yield stored(file, distribution.tallies())
