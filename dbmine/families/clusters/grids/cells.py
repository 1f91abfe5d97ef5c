"""The grid, and its dense cells in all subspaces. A cell can be dense only if its projections are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column
from dbmine.kernels.compiling import Codes, Floats, Ints, Words
from dbmine.kernels.grids import count_extensions, mark
from dbmine.points.points import Points
from dbmine.proximity.matrix import Matrix
from dbmine.tallies.bins import DAY, width_cuts

_WORDS_PER_TASK = 1 << 22
_MOST_CANDIDATES = 1 << 17  # of a task
_BYTES_PER_ENTRY = 200  # of a cell, when it has become part of a described cluster


class Level(NamedTuple):
    """The dense cells of one number of dimensions, in ascending order."""

    cells: Codes  # a row of ascending intervals for each
    counts: Ints


@dataclass(frozen=True)
class Grid:
    """Interval b of column c has the number c x bins + b. A column without spread has none."""

    points: Points
    bins: int
    edges: list[Floats]  # where each column's intervals begin, and the double after its greatest value
    bitmaps: Words

    @classmethod
    def of(cls, points: Points, bins: int) -> "Grid":
        job, raw = points.job, points.raw
        edges = [_edges(raw, axis, column, bins) for axis, column in enumerate(points.space.numbers)]
        beginnings = np.full((raw.width, bins), np.inf)
        for own, out in zip(edges, beginnings, strict=True):
            out[: len(own[:-1])] = own[:-1]
        shape = (raw.width * bins, -(-raw.count // 64))
        job.require(8 * shape[0] * shape[1], f"the grid of {raw.count:,} rows", "lower bins, or use fewer columns")
        bitmaps, step = np.zeros(shape, np.uint64), raw.block_rows // 64 * 64  # so that threads share no word
        job.hold(bitmaps, bitmaps.nbytes)
        job.map(
            lambda at: mark(raw.read(at, min(at + step, raw.count)), at, beginnings, bitmaps), range(0, raw.count, step)
        )
        return cls(points, bins, edges, bitmaps)

    def levels(self, least: int, max_dimensions: int | None, max_cells: int) -> Iterator[Level]:
        """Of the cells with at least that many rows."""
        job, found = self.points.job, 0
        intervals = [axis * self.bins + at for axis, own in enumerate(self.edges) for at in range(len(own) - 1)]
        level = self._dense(
            np.zeros((1, 0), np.int32), np.zeros(len(intervals), np.int64), np.array(intervals, np.int32), least
        )
        while len(level.cells):
            yield level
            found, dimensions = found + len(level.cells), level.cells.shape[1] + 1
            if max_dimensions and dimensions > max_dimensions:
                return
            job.report(f"counting cells of {dimensions} dimensions")
            parts = []
            for part in self._extended(level.cells, least):
                parts.append(part)
                if (count := found + sum(len(own.cells) for own in parts)) > max_cells:
                    raise DbmineError(
                        f"more than {max_cells:,} cells of up to {dimensions} dimensions hold {least:,} or more rows; "
                        f"raise density, set max_dimensions := {dimensions - 1}, use fewer columns, or raise max_cells"
                    )
                job.require(count * dimensions * _BYTES_PER_ENTRY, f"{count:,} dense cells", "raise density")
            level = Level(*map(np.concatenate, zip(*parts, strict=True)))

    def _extended(self, cells: Codes, least: int) -> Iterator[Level]:
        """Joins the cells that differ only in their last interval, which must be of another column."""
        job, lasts = self.points.job, cells[:, -1]
        families = np.append(0, (cells[1:, :-1] != cells[:-1, :-1]).any(axis=1).cumsum()) * len(self.bitmaps)
        keys = families + lasts
        firsts = keys.searchsorted(families + (lasts // self.bins + 1) * self.bins)
        sizes = keys.searchsorted(families + len(self.bitmaps)) - firsts
        tasks = sizes.cumsum() // min(_WORDS_PER_TASK // self.bitmaps.shape[1] + 1, _MOST_CANDIDATES)

        def work(own: Ints) -> Level:
            partners = np.repeat(firsts[own] - sizes[own].cumsum() + sizes[own], sizes[own]) + np.arange(
                sizes[own].sum()
            )
            return self._dense(cells, np.repeat(own, sizes[own]), lasts[partners], least)

        spans = np.split(np.arange(len(cells)), np.flatnonzero(np.diff(tasks)) + 1)
        for start in range(0, len(spans), 8 * job.threads):
            parts = job.map(work, spans[start : start + 8 * job.threads])
            yield Level(*map(np.concatenate, zip(*parts, strict=True)))

    def _dense(self, cells: Codes, owners: Ints, intervals: Codes, least: int) -> Level:
        counts = count_extensions(self.bitmaps, cells, owners, intervals, self.points.job.stop)
        kept = counts >= least
        return Level(np.column_stack([cells[owners[kept]], intervals[kept]]), counts[kept])


def _edges(raw: Matrix, axis: int, column: Column, bins: int) -> Floats:
    low, high = raw.extent.least[axis].item(), raw.extent.greatest[axis].item()
    if not low < high:
        return np.zeros(0)
    # An interval that no value can fall into would part its neighbours. Data frames hold whole numbers with gaps as
    # doubles, and dates as timestamps, so the type alone does not tell.
    if column.places is not None:
        bins = min(bins, round((high - low) * 10.0**column.places) + 1)
    unit = DAY if column.is_temporal else 1
    wholes = round((high - low) / unit) + 1
    if wholes < bins and not any(raw.map(lambda _, block: (block[:, axis] % unit > 0).any())):
        bins = wholes
    cuts = width_cuts(column, low, high, bins)
    return np.array([low, *cuts[(cuts > low) & (cuts <= high)], np.nextafter(high, np.inf)])
