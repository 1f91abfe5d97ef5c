"""The counts and means of a histogram's bins."""

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.tables import Column
from dbmine.tallies.bins import Edges, frequency_edges, width_cuts
from dbmine.tallies.distribution import per_distribution
from dbmine.tallies.ranked import Numbers, Ranked

_NO_EDGES = np.full(2, np.nan)


class BinCounts:
    def __init__(self, edges: Edges, missing: int, below: int, above: int) -> None:
        self._edges, self._missing, self._infinite = edges, missing, (below, above)
        self._counts = np.zeros(len(edges) - 1, np.int64)
        self._sums = np.zeros(len(edges) - 1)  # of distances from the lower edge, so that equal values keep their mean

    def add(self, values: Numbers, counts: Numbers) -> None:
        """Finite values in ascending order, each of which stands for `counts` rows."""
        bounds = np.array([0, *np.searchsorted(values, self._edges[1:-1]), len(values)])
        used = np.flatnonzero(np.diff(bounds))
        self._counts[used] += np.add.reduceat(counts, bounds[used])
        with np.errstate(all="ignore"):
            distances = values - np.repeat(self._edges[:-1], np.diff(bounds))
            self._sums[used] += np.add.reduceat(distances * counts, bounds[used])

    def table(self, column: Column) -> pa.Table:
        if not np.isfinite(self._sums).all():
            raise DbmineError(f'column "{column.name}" has values too large to add up; scale it down')
        counts = self._counts.copy()
        counts[0] += self._infinite[0]
        counts[-1] += self._infinite[1]
        means = self._edges[:-1] + self._sums / np.maximum(self._counts, 1)
        bins = {
            "bin": np.arange(len(counts), dtype=np.int32),
            "lower": pa.array(self._edges[:-1] + 0, from_pandas=True),
            "upper": pa.array(self._edges[1:] + 0, from_pandas=True),
            "count": counts,
            "mean": pa.array(means, mask=self._counts == 0),
            "share": counts / max(counts.sum(), 1),
            "missing": np.full(len(counts), self._missing, np.int64),
        }
        return pa.table(bins).slice(0, len(counts) if counts.any() else 0)


def by_frequency(job: Job, bins: int) -> BinCounts:
    def count(_: str, distribution: Ranked) -> BinCounts:
        edges = frequency_edges(distribution, bins) if distribution.count else _NO_EDGES
        counted = BinCounts(edges, distribution.missing, distribution.below, distribution.above)
        for values, counts in distribution.summed(edges[1:-1]):
            counted.add(values, counts)
        return counted

    return per_distribution(job, "numbers", ["x1"], count, means=True)[0]


def by_width(job: Job, column: Column, bins: int) -> BinCounts:
    """From the tally `slices`. No slice reaches across an edge, so its mean may stand for all its values."""
    rows = job.rows("slices")
    if not rows.count:
        return BinCounts(_NO_EDGES, 0, 0, 0)
    job.require(4 * rows.nbytes, "the values near the edges", "ask for fewer bins")
    slices = rows.table().sort_by("minimum")
    low, high, counts, means = (slices[name].to_numpy() for name in ("minimum", "maximum", "count", "mean"))
    missing, below, above = (int(counts[test(low)].sum()) for test in (np.isnan, np.isneginf, np.isposinf))
    finite = np.isfinite(low)
    edges = _NO_EDGES
    if finite.any():
        least, greatest = low[finite][0], high[finite][-1]
        edges = np.array([least, *width_cuts(column, least, greatest, bins), greatest])
    counted = BinCounts(edges, missing, below, above)
    means = np.where(low == high, low, np.where(np.isfinite(means), np.clip(means, low, high), np.nan))
    counted.add(means[finite], counts[finite])
    return counted
