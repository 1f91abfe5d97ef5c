"""Keeps each series' largest coefficients. SQL has no fast transform, so Python gets the columns."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job, T
from dbmine.core.plans import NO_ROWS, Deferred, Shape
from dbmine.core.tables import Column
from dbmine.tallies.numbers import number_names
from dbmine.transforms.positions import FEED, column_reader
from dbmine.transforms.spectra.bases import Basis, Matrix

REBUILT = Shape(cells="DOUBLE[]")
_BLOCK_CELLS = 1 << 16
_CHUNK_ROWS = 2048  # as DuckDB asks for them, from any of its threads
_WORKING_COPIES = 8
_REMEDY = "choose fewer columns or rows"


@dataclass(frozen=True)
class Reduction:
    """The feed has x1, x2... and `order`, which numbers the rows from 0 as the series run."""

    basis: Basis
    columns: tuple[Column, ...]
    keep: int | None
    fraction: float
    along_rows: bool
    order: str

    def rebuilt(self, job: Job, grouped: bool) -> Deferred:
        """A list of each row's new values, in the source's order. Groups differ in `cohort`."""
        rows = job.rows(FEED)
        if not rows.count:
            return NO_ROWS
        read = column_reader(rows, self.order)
        matrix = self._load(job, read, copies=1)
        bounds = list(np.flatnonzero(np.diff(read("cohort"))) + 1) if grouped else []

        def rebuild(block: Matrix, _: int) -> None:
            coefficients, kept = self._largest(block)
            coefficients *= kept
            np.copyto(block, _finite(self.basis.inverse(coefficients, block.shape[1])), where=~np.isnan(block))

        self._per_block(job, np.split(matrix, bounds, axis=1), rebuild)
        if self.order != "position":
            positions = read("position")
            for values in matrix:
                values[positions] = values.copy()
        return _by_row(matrix)

    def coefficients(self, job: Job) -> pa.Table | Deferred:
        """Those kept, by series, largest first."""
        rows = job.rows(FEED)
        if not rows.count:
            return NO_ROWS
        length = len(self.columns) if self.along_rows else rows.count
        share = min(self._wanted(length) / length, 1)
        matrix = self._load(job, column_reader(rows, self.order), copies=1 + share * len(self.basis.terms.columns))

        def describe(block: Matrix, first: int) -> pa.Table:
            coefficients, kept = self._largest(block)
            series, places = np.nonzero(kept & ~np.isnan(block).all(axis=1, keepdims=True))
            chosen = coefficients[series, places]
            order = np.lexsort((-np.abs(chosen), series))
            return pa.table({"series": first + series, **self.basis.describe(places[order], chosen[order], length)})

        return pa.concat_tables(self._per_block(job, [matrix], describe))

    def _load(self, job: Job, read: Callable[[str], Matrix], copies: float) -> Matrix:
        count, width = job.rows(FEED).count, len(self.columns)
        working = 0 if self.along_rows else _WORKING_COPIES * min(job.threads, width)
        job.require(8 * count * (copies * width + working + 2), f"transforming {count:,} x {width:,} values", _REMEDY)
        matrix = np.empty((width, count))
        for values, name, column in zip(matrix, number_names(self.columns), self.columns, strict=True):
            job.report("reading columns")
            values[:] = read(name)
            if np.isinf(values).any():
                raise DbmineError(f'column "{column.name}" has an infinite value; make it NULL, or exclude the column')
        return matrix

    def _per_block(self, job: Job, groups: Sequence[Matrix], work: Callable[[Matrix, int], T]) -> list[T]:
        """`work` on views of a few series each, with the number of the first."""
        blocks = []
        for group in groups:
            series = group.T if self.along_rows else group
            step = max(_BLOCK_CELLS // series.shape[1], 1)
            blocks += [(series[first : first + step], first) for first in range(0, len(series), step)]
        finished = itertools.count()

        def one(block: tuple[Matrix, int]) -> T:
            done = next(finished) / len(blocks)
            job.report("transforming", lambda: done)
            with np.errstate(over="ignore", invalid="ignore"):
                return work(*block)

        # On short series, threads would only contend for the interpreter.
        return job.map(one, blocks) if blocks[0][0].size > _BLOCK_CELLS // 4 else list(map(one, blocks))

    def _wanted(self, count: int) -> int:
        return min(self.keep or math.ceil(Fraction(str(self.fraction)) * count), count)

    def _largest(self, block: Matrix) -> tuple[Matrix, NDArray[np.bool_]]:
        """All coefficients, and which are kept. Of equal ones, the first are."""
        coefficients = self.basis.forward(_bridged(block))
        sizes = _finite(np.abs(coefficients))
        wanted = self._wanted(sizes.shape[1])
        least = np.partition(sizes, -wanted)[:, [-wanted]]
        kept = sizes >= least
        if np.count_nonzero(kept) > wanted * len(block):
            tied = sizes == least
            room = wanted - (sizes > least).sum(axis=1, keepdims=True)
            kept &= ~tied | (tied.cumsum(axis=1) <= room)
        return coefficients, kept


def _by_row(matrix: Matrix) -> Deferred:
    width, count = matrix.shape

    def make(part: int) -> pa.RecordBatch:
        cells = matrix[:, part * _CHUNK_ROWS : (part + 1) * _CHUNK_ROWS].T.ravel()
        offsets = np.arange(0, len(cells) + 1, width, dtype=np.int32)
        return pa.record_batch({"cells": pa.ListArray.from_arrays(offsets, pa.array(cells, from_pandas=True))})

    sizes = [min(_CHUNK_ROWS, count - start) for start in range(0, count, _CHUNK_ROWS)]
    return Deferred(sizes, make, matrix.nbytes)


def _bridged(block: Matrix) -> Matrix:
    """With gaps filled along a straight line, and by the nearest value at either end. An empty series is zeros."""
    gaps = np.isnan(block)
    if not gaps.any():
        return block
    filled = np.array(block, order="C")
    filled[gaps.all(axis=1)] = 0
    flat, length = filled.ravel(), block.shape[1]
    missing = np.flatnonzero(np.isnan(flat))
    firsts = np.flatnonzero((np.diff(missing, prepend=-2) > 1) | (missing % length == 0))
    sizes = np.diff(firsts, append=len(missing))
    before, after = missing[firsts] - 1, missing[firsts] + sizes
    low = flat[np.where((before + 1) % length == 0, after, before)]
    high = flat[np.where(after % length == 0, before, after)]
    steps = missing - np.repeat(before, sizes)
    flat[missing] = np.repeat(low, sizes) + np.repeat((high - low) / (sizes + 1), sizes) * steps
    return filled


def _finite(values: Matrix) -> Matrix:
    if not np.isfinite(values).all():
        raise DbmineError("the values are too large to add up; normalize them first")
    return values
