"""Counts, means and centred sums of products for every pair of columns, each over the rows that have both."""

import functools
import operator
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job

Floats: TypeAlias = NDArray[np.float64]
# Each call reads the rows afresh, in parts that hold an array per column. What is not finite is missing.
Parts: TypeAlias = Callable[[], Iterator[Sequence[Floats]]]

_MATRICES = 12  # how many are alive at once, besides a thread's own
_THREAD_MATRICES = 10
_BLOCK_CELLS = 100_000
_FEWEST_BLOCK_ROWS = 2000
_SAMPLE = 255
# A centre is too rough if less than this share of the shifted squares is spread.
_LEAST_SPREAD = 1e-4


@dataclass(frozen=True)
class CoMoments:
    """In each matrix, [i, j] is of column i over the rows in which columns i and j are both finite."""

    count: Floats
    center: Floats  # near the mean
    offset: Floats  # the mean less the centre, kept apart for its digits
    squares: Floats  # the sum of squared deviations from the mean; exactly 0 for equal values
    products: Floats  # the sum of the products of both columns' deviations

    @classmethod
    def from_sums(cls, count: Floats, center: Floats, sums: Floats, squares: Floats, products: Floats) -> "CoMoments":
        """From the sums of values that were shifted by `center`."""
        offset = sums / np.maximum(count, 1)
        spread = np.maximum(squares - sums * offset, 0)
        products = np.where((spread == 0) | (spread.T == 0), 0, products - sums * offset.T)
        return cls(count, center, offset, spread, products)

    def means(self) -> Floats:
        """Of each column's own values; NaN where it has none."""
        return np.where(self.count.diagonal() > 0, self.center.diagonal() + self.offset.diagonal(), np.nan)

    def covariance(self) -> Floats:
        """The sample covariance; NaN for fewer than two rows."""
        return _ratio(self.products, self.count - 1)

    def correlation(self) -> Floats:
        """Pearson's; NaN where either column has no spread."""
        norms = np.sqrt(self.squares)
        return np.clip(_ratio(self.products, norms * norms.T), -1, 1)

    def filled_products(self) -> Floats:
        """What `products` would be over all rows if each gap held its column's mean. It is positive semidefinite."""
        away = (self.center - self.center.diagonal()[:, None]) + (self.offset - self.offset.diagonal()[:, None])
        filled: Floats = self.products + self.count * away * away.T
        return filled

    def is_rough(self) -> NDArray[np.bool_]:
        """Where the centre is so far from the mean that digits were lost."""
        return (self.count > 1) & (self.squares < _LEAST_SPREAD * self.count * self.offset**2)

    def loses_rows(self) -> NDArray[np.bool_]:
        """Where a column's own ranks will not do, as the other has a gap where it has a value."""
        loses: NDArray[np.bool_] = (self.count > 1) & (self.count < self.count.diagonal()[:, None])
        return loses

    def put_pair(self, i: int, j: int, pair: "CoMoments") -> None:
        """Take the entries of columns i and j from the co-moments of those two alone."""
        for name, matrix in vars(self).items():
            matrix[i, j], matrix[j, i] = getattr(pair, name)[0, 1], getattr(pair, name)[1, 0]


def of_parts(job: Job, parts: Parts, width: int, pairs_squares: bool = True) -> CoMoments:
    """The co-moments of rows that Python holds."""
    moments = _shifted_and_summed(job, parts, width, pairs_squares)
    if not pairs_squares:
        return moments
    # The rows that a column shares with another may lie far from its centre, as when a code for "unknown" goes
    # with a gap in the other. Such a pair gets centres of its own.
    is_rough = moments.is_rough()
    for i, j in np.argwhere(np.triu(is_rough | is_rough.T, 1)).tolist():
        moments.put_pair(i, j, _shifted_and_summed(job, _complete_rows(parts, i, j), 2))
    return moments


def floats(array: pa.Array) -> Floats:
    """With NaN for NULL."""
    values: Floats = array.to_numpy(zero_copy_only=False)
    return values


def _complete_rows(parts: Parts, i: int, j: int) -> Parts:
    def read() -> Iterator[Sequence[Floats]]:
        for part in parts():
            both = np.isfinite(part[i]) & np.isfinite(part[j])
            yield part[i][both], part[j][both]

    return read


def _shifted_and_summed(job: Job, parts: Parts, width: int, pairs_squares: bool = True) -> CoMoments:
    block_rows = max(_BLOCK_CELLS // width, _FEWEST_BLOCK_ROWS)
    shared, per_thread = 8 * _MATRICES * width**2, 8 * width * (_THREAD_MATRICES * width + 3 * block_rows)
    job.require(shared + per_thread, f"relating {width:,} columns", "choose fewer with columns or exclude")
    threads = min(job.threads, (job.free_memory - shared) // per_thread)
    job.report("multiplying columns")
    center = _rough_centers(parts, width)
    blocks, lock = _blocks(parts, block_rows), threading.Lock()

    def work(_: int) -> Sequence[Floats]:
        own = _Sums(center, block_rows, pairs_squares)
        with np.errstate(all="ignore"):
            while not job.stop[0]:
                with lock:
                    block = next(blocks, None)
                if block is None:
                    break
                own.add(block)
        return own.totals()

    shares = zip(*job.map(work, range(threads)), strict=True)
    count, sums, squares, products = (functools.reduce(operator.iadd, matrices) for matrices in shares)
    return CoMoments.from_sums(count, np.repeat(center[:, None], width, axis=1), sums, squares, products)


def _rough_centers(parts: Parts, width: int) -> Floats:
    """A middling one of each column's own values, so that equal values are shifted to exactly 0."""
    center = np.full(width, np.nan)
    for part in parts():
        for column in np.flatnonzero(np.isnan(center)).tolist():
            values = part[column]
            sample = values[:: len(values) // _SAMPLE + 1]
            if 2 * np.count_nonzero(np.isfinite(sample)) > len(sample):
                values = sample
            if len(finite := values[np.isfinite(values)]):
                sample = np.sort(finite[:: len(finite) // _SAMPLE + 1])
                center[column] = sample[len(sample) // 2]
        if not np.isnan(center).any():
            break
    return np.where(np.isnan(center), 0, center)


def _blocks(parts: Parts, rows: int) -> Iterator[list[Floats]]:
    for part in parts():
        for start in range(0, len(part[0]), rows):
            yield [values[start : start + rows] for values in part]


class _Sums:
    """One thread's sums. Columns that have had no gap share one mask, so the matrices stay small until the end."""

    def __init__(self, center: Floats, block_rows: int, pairs_squares: bool) -> None:
        self._center, self._pairs_squares = center, pairs_squares
        width = len(center)
        # The shifted columns, then a mask of ones, then a mask for each column with gaps.
        self._room = np.empty((2 * width + 1) * block_rows)
        self._mask_of = np.zeros(width, np.intp)
        self._crossed, self._squares = np.zeros((width + 1, width + 1)), np.zeros((width, 1))

    def add(self, block: list[Floats]) -> None:
        width, length = len(block), len(block[0])
        room = self._room[: (2 * width + 1) * length].reshape(-1, length)
        shifted, is_finite = room[:width], np.empty((width, length), np.bool_)
        for values, center, own, flags in zip(block, self._center.tolist(), shifted, is_finite, strict=True):
            np.subtract(values, center, out=own)
            np.isfinite(values, out=flags)
        self._give_masks(np.flatnonzero(~is_finite.all(axis=1) & (self._mask_of == 0)))
        both = room[: len(self._crossed)]
        masks = both[width:]
        masks[0] = 1
        for column in np.flatnonzero(self._mask_of).tolist():
            shifted[column, (~is_finite[column]).nonzero()[0]] = 0
            masks[self._mask_of[column]] = is_finite[column]
        crossed = both @ both.T
        self._crossed += crossed
        if self._pairs_squares and len(masks) > 1:
            self._squares += np.square(shifted, out=shifted) @ masks.T
        else:
            self._squares += crossed.diagonal()[:width, None]

    def totals(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The counts, sums, squares and products."""
        width, mask_of = len(self._center), self._mask_of
        count, sums = self._crossed[width:, width:][mask_of], self._crossed[:width, width:]
        count, sums, squares = (matrix.take(mask_of, axis=1) for matrix in (count, sums, self._squares))
        return count, sums, squares, self._crossed[:width, :width]

    def _give_masks(self, columns: NDArray[np.intp]) -> None:
        """So far, each new mask has been the one of ones."""
        if len(columns):
            width, size = len(self._center), len(self._crossed)
            self._mask_of[columns] = size - width + np.arange(len(columns))
            sources = np.append(np.arange(size), np.full(len(columns), width))
            self._crossed = self._crossed[sources].take(sources, axis=1)
            self._squares = self._squares.take(sources[width:] - width, axis=1)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    quotient: Floats = np.divide(numerator, denominator, out=np.full_like(numerator, np.nan), where=denominator > 0)
    return quotient
