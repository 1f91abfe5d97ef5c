"""Where to cut a column into bins by k-means, by entropy or by ChiMerge. A cut is where a bin begins."""

import heapq
import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.tallies.bins import Edges, width_edges
from dbmine.tallies.classes import ByClass, counts_below
from dbmine.tallies.distribution import Numbers
from dbmine.tallies.ordered import Ordered, unit_of
from dbmine.tallies.splits import best_threshold, information, mdl_ceiling, passes_mdl

_EXACT_VALUES = 4096
_CELLS = 1 << 17


def midpoint(low: float, high: float) -> float:
    """As the two are written, so that 5.55 lies between 5.5 and 5.6. It is above `low`, unless they are equal."""
    return float(width_edges(low, high, 2)[1])


def kmeans_cuts(job: Job, values: Ordered, bins: int) -> Edges:
    """The best cuts between cells of values, which Lloyd's steps then refine. A cell is one value if they are few."""
    from dbmine.kernels.intervals import least_squares_runs

    cells = _Cells(values)
    if len(cells.bounds) - 1 <= bins:
        ranks = cells.bounds[1:-1]
    else:
        weights = np.diff(cells.bounds)
        squares = cells.running(cells.sums**2 / weights)
        ranks = cells.bounds[least_squares_runs(cells.bounds.astype(float), cells.totals, squares, bins)[1:]]
    seen = set()
    while not cells.are_single and (key := ranks.tobytes()) not in seen:
        job.report("moving the centres of bins")
        seen.add(key)
        bounds = np.array([0, *ranks, len(values)])
        centers = np.diff([cells.total_before(rank) for rank in bounds]) / np.diff(bounds)
        moved = values.ranks(((centers[:-1] + centers[1:]) / 2 + cells.origin) * cells.unit)
        if np.diff([0, *moved, len(values)]).all():
            ranks = moved
    return np.array([midpoint(values[rank - 1], values[rank]) for rank in ranks])


class _Cells:
    """Runs of neighbouring values with their sums, measured from the median in units that cannot overflow."""

    def __init__(self, values: Ordered) -> None:
        self._values = values
        self.unit = unit_of(values[0], values[-1])
        self.origin = values[len(values) // 2] / self.unit
        marks = np.zeros(0)
        for block in values.blocks():
            if len(marks := np.union1d(marks, block[np.append(True, block[1:] != block[:-1])])) > _EXACT_VALUES:
                break
        self.are_single = len(marks) <= _EXACT_VALUES
        if not self.are_single:
            # Equal counts resolve the dense parts, and equal widths the tails.
            widths = np.linspace(values[0] / self.unit, values[-1] / self.unit, _EXACT_VALUES // 4)
            counts = values.every(len(values) * 4 // _EXACT_VALUES)
            first_values = marks[: _EXACT_VALUES // 4]  # enough cells for any number of bins, whatever the ties
            marks = np.unique(np.concatenate([counts, widths * self.unit, first_values]))
        self.bounds = np.union1d(values.ranks(marks), values.ranks(marks, "right"))
        self.sums = np.zeros(len(self.bounds) - 1)
        start = 0
        for block in values.blocks():
            first, last = self.bounds.searchsorted([start + 1, start + len(block)])
            starts = np.append(0, self.bounds[first:last] - start)
            self.sums[first - 1 : last] += np.add.reduceat(block / self.unit - self.origin, starts)
            start += len(block)
        self.totals = self.running(self.sums)

    def running(self, terms: Numbers) -> NDArray[np.float64]:
        """Running totals from the median outwards, so that an outlier blurs no total nearer than itself."""
        middle = self.bounds.searchsorted(len(self._values) // 2)
        return np.concatenate([-np.cumsum(terms[:middle][::-1])[::-1], [0.0], np.cumsum(terms[middle:])])

    def total_before(self, rank: int) -> float:
        cell = self.bounds.searchsorted(rank, "right") - 1
        rest = self._values.part(self.bounds[cell], rank).blocks()
        return float(self.totals[cell] + sum((block / self.unit - self.origin).sum() for block in rest))


def entropy_cuts(job: Job, by_class: ByClass, most: int | None) -> Edges:
    """Split in two for as long as a split passes the MDL test, the one that saves most first."""
    cuts: list[float] = []
    waiting: list[tuple[float, float, ByClass, ByClass]] = []

    def consider(parts: ByClass) -> None:
        job.report("splitting by entropy")
        is_mixed = sum(len(part) > 0 for part in parts) > 1
        if is_mixed and (split := best_threshold(parts, mdl_ceiling(parts))) and passes_mdl(split.counts):
            left = [part.part(0, size) for part, size in zip(parts, split.counts[0], strict=True)]
            right = [part.part(size, len(part)) for part, size in zip(parts, split.counts[0], strict=True)]
            saved = information(split.counts.sum(0)) - information(split.counts).sum()
            cut = midpoint(split.value, min(part[0] for part in right if len(part)))
            heapq.heappush(waiting, (-round(float(saved), 6), cut, left, right))

    consider(by_class)
    while waiting and len(cuts) + 1 != most:
        _, cut, *sides = heapq.heappop(waiting)
        cuts.append(cut)
        for side in sides:
            consider(side)
    return np.sort(cuts)


def chimerge_cuts(job: Job, by_class: ByClass, most: int, significance: float) -> Edges:
    from scipy.special import chdtri

    from dbmine.kernels.intervals import chimerge

    by_class = [part for part in by_class if len(part)]
    if len(by_class) < 2:
        return np.zeros(0)
    blocks, size = [], 0
    for block in _unlike_runs(by_class):
        size += len(block[0])
        nbytes = job.threads * size * (56 + 16 * len(by_class))
        job.require(nbytes, "ChiMerge's intervals", "round the columns, use method := 'entropy', lower threads")
        blocks.append(block)
    firsts, counts = map(np.concatenate, zip(*blocks, strict=True))
    blocks.clear()
    begins = firsts[chimerge(counts, float(chdtri(len(by_class) - 1, significance)), most, job.stop)][1:]
    lasts = [
        max(part[rank - 1] for part, rank in zip(by_class, ranks, strict=True) if rank)
        for ranks in counts_below(by_class, begins)
    ]
    return np.array(list(map(midpoint, lasts, begins)))


def _unlike_runs(by_class: ByClass) -> Iterator[tuple[Numbers, Numbers]]:
    """Blocks of first values and class counts. Neighbours with equal shares, which would merge first, are one."""
    stride = max(_CELLS // len(by_class) ** 2, 64)
    marks = np.unique(np.concatenate([part.every(stride) for part in by_class]))
    starts, ends = counts_below(by_class, marks), counts_below(by_class, marks, inclusive=True)
    for at, mark in enumerate(marks):
        # A mark may have any number of copies, so only what lies between it and the next is read.
        stops = starts[at + 1] if at + 1 < len(marks) else ends[at]
        pieces = list(itertools.starmap(Ordered.read, zip(by_class, ends[at], stops, strict=True)))
        values = np.unique(np.concatenate([[mark], *pieces]))
        counts = np.column_stack([np.bincount(values.searchsorted(piece), minlength=len(values)) for piece in pieces])
        counts[0] = ends[at] - starts[at]
        rows = counts.sum(1, keepdims=True)
        firsts = np.flatnonzero(np.append(True, (counts[1:] * rows[:-1] != counts[:-1] * rows[1:]).any(1)))
        yield values[firsts], np.add.reduceat(counts, firsts).astype(float)
