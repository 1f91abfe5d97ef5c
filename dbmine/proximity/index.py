"""Distinct points in a tree of boxes (Friedman, Bentley and Finkel, 1977). Queries are put in one too."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.kernels.proximity import building
from dbmine.kernels.proximity.building import CHILD, START
from dbmine.kernels.proximity.lanes import LANES
from dbmine.kernels.proximity.walking import LARGEST_LEAF, Tree, Walk
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats, Metric
from dbmine.proximity.sketch import Sketcher

_FEW_COLUMNS = 4  # for which small leaves pay
_MANY_COLUMNS = 16  # from which most leaves are tried, so that large ones pay whatever the queries
_TASKS_PER_THREAD = 16
_FEWEST_LEAVES_PER_TASK = 16
_NEVER = np.zeros(1, np.int64)


class Copies(NamedTuple):
    firsts: Ints  # the rows that equal no earlier one
    counts: Ints  # for each row: how many equal it if it is a first one, and else 0
    nexts: Ints  # for each row, the next that equals it, or -1

    @classmethod
    def of(cls, job: Job | None, metric: Metric, points: Floats) -> "Copies":
        if job:
            job.require(56 * len(points), f"finding the duplicates among {len(points):,} rows", "use fewer")
        counts, nexts = np.empty((2, len(points)), np.int64)
        table = np.full(2 << len(points).bit_length(), -1)
        building.chain_copies(points, points.view(np.uint64), np.flatnonzero(metric.weights), table, counts, nexts)
        return cls(np.flatnonzero(counts), counts, nexts)

    def spread(self, rows: Ints, values: NDArray[Any]) -> NDArray[Any]:
        """A value for each row, from those of the first ones, which `rows` has in any order."""
        numbers = np.empty(len(self.nexts), np.int64)
        building.number_copies(rows, self.nexts, numbers)
        return values.take(numbers, axis=0)


class Index:
    def __init__(self, job: Job | None, metric: Metric, sketcher: Sketcher, points: Floats, share: float = 1) -> None:
        """`share` makes leaves smaller, for queries that lie further apart than the points that they search."""
        count, width = points.shape
        self._job, self._sketcher, self._stop = job, sketcher, job.stop if job else _NEVER
        if job:
            job.require(count * (36 * width + 96), f"an index of {count:,} rows", "use fewer rows or columns")
        self.copies = Copies.of(job, metric, points)
        values, masses, self._has_gaps, self._is_tight = sketcher.sketch(points)
        size = LARGEST_LEAF // 2 if width <= _FEW_COLUMNS else LARGEST_LEAF
        if width < _MANY_COLUMNS:
            size = int(np.clip(size * share, size // 4, size))
        rows = self.copies.firsts.copy()
        nodes = self._split(values, rows, size)
        values = values.take(rows, axis=0)
        boxes, lanes = np.empty((len(nodes), 2, width)), np.zeros(values.size + LANES, np.float32)
        building.lay_out(values, nodes, boxes, lanes)
        nexts = self.copies.nexts[: count * (len(rows) < count)]
        masses = masses[rows] if len(masses) else masses
        self.tree = Tree(points.take(rows, axis=0), values, lanes, masses, nodes, boxes, rows, nexts)
        leaves = np.flatnonzero(nodes[:, CHILD] == 0)
        self._leaves = leaves[np.argsort(nodes[leaves, START])]
        if job:
            job.hold(self, sum(array.nbytes for array in (*self.tree, *self.copies)))

    def by_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """From the tree's order."""
        return self.copies.spread(self.tree.rows, values)

    def walk(
        self, other: "Index", stage: str, kernel: Callable[..., None], more: Callable[[], tuple[Any, ...]]
    ) -> None:
        """Leads these points through the other tree, on the job's threads. `more` gives the kernel's own arguments."""
        rules = self._sketcher.rules(self._has_gaps or other._has_gaps, self._is_tight and other._is_tight)
        done: list[Ints] = []

        def work(leaves: Ints) -> None:
            kernel(Walk.of(self.tree.points.shape[1]), *rules, other.tree, self.tree, leaves, self._stop, *more())
            done.append(leaves)

        if not self._job:
            return work(self._leaves)
        tasks = min(self._job.threads * _TASKS_PER_THREAD, len(self._leaves) // _FEWEST_LEAVES_PER_TASK + 1)
        self._job.report(stage, lambda: len(done) / tasks)
        self._job.map(work, np.array_split(self._leaves, tasks))
        return None

    def _split(self, values: Floats, rows: Ints, size: int) -> Ints:
        if self._has_gaps:  # points with a gap gather on one side, and leave the boxes of the others bounded
            least, greatest = np.fmin.reduce(values), np.fmax.reduce(values)
            values = np.where(np.isnan(values), np.nan_to_num(2 * least - greatest), values)
        nodes, spare = np.empty((2 * len(rows), 3), np.int64), np.empty(len(rows) + building.DEEPEST, np.int64)
        count = building.split(values, self._sketcher.caps, rows, spare, nodes, size, self._stop)
        if self._job:
            self._job.report("indexing")  # which raises if the tree was left unfinished
        return nodes[:count].copy()
