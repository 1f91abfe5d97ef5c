"""ROCK (Guha, Rastogi and Shim, 1999): merges the clusters that have the most links for their size."""

import math
from fractions import Fraction

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Floats, Ints, Words
from dbmine.kernels.graphs.links import count_links, mark_neighbours, merge_by_goodness
from dbmine.kernels.hierarchies.forest import components
from dbmine.points.clusters import Clusters
from dbmine.points.pairs import new_square
from dbmine.points.points import Points
from dbmine.points.shortages import TooFewPointsError

_REMEDY = "use kmodes, or make a model of a sample and give all rows to predict"
_ROWS_AT_ONCE = 32
_THETAS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)


def rock(points: Points, k: int, theta: float | None, min_size: int | None) -> Clusters:
    job, count = points.job, points.count
    points.require_rows(k, f"k := {k}")
    links, least = new_square(job, count, _REMEDY), min_size or max(math.ceil(count / max(10 * k, 100)), 2)
    rows = points.raw.whole(_REMEDY)
    _, firsts, of_row = np.unique(np.nan_to_num(rows, nan=-1), axis=0, return_index=True, return_inverse=True)
    if len(firsts) < k:
        raise TooFewPointsError(len(firsts), k)
    tried: list[tuple[int, int, float, Ints]] = []
    for own in (theta,) if theta else _THETAS:
        labels = _weeded(_merges(job, rows, own, links), firsts[of_row.ravel()], k, least)
        sizes = np.bincount(labels[labels >= 0])
        tried.append((len(sizes), int(sizes.min(initial=count)), own, labels))
        if len(sizes) == k and sizes.min() >= count / (10 * k):
            break
    found, _, used, labels = min(tried, key=lambda result: (result[0] < k, abs(result[0] - k), -result[1]))
    if found < k:
        raise DbmineError(
            f"k is {k:,}, but with {f'theta := {theta:g}' if theta else 'any theta that was tried'} the clusters of "
            f"{least:,} or more rows number at most {found:,}; change theta, or lower k or min_size"
        )
    warnings = [f"no link joins the {found:,} clusters; lower theta for fewer"] * (found > k)
    return Clusters(labels, statistics={"theta": used}, warnings=warnings)


def _merges(job: Job, rows: Floats, theta: float, links: Floats) -> Ints:
    count, neighbours = len(rows), _neighbours(job, rows, theta)
    job.report("counting links")
    job.map(
        lambda start: count_links(neighbours, start, min(start + _ROWS_AT_ONCE, count), links, job.stop),
        range(0, count, _ROWS_AT_ONCE),
    )
    job.report("merging clusters")
    merges = merge_by_goodness(links, np.arange(count + 1.0) ** (1 + 2 * (1 - theta) / (1 + theta)), job.stop)
    job.report("weeding clusters out")
    return merges


def _neighbours(job: Job, rows: Floats, theta: float) -> Words:
    """Jaccard's coefficient s / (n - s) of two rows with n values, s of them shared, reaches theta at a whole s."""
    count, exact = len(rows), Fraction(theta).limit_denominator(10**9)
    job.require(count**2 / 8 + 2 * rows.nbytes, f"the neighbours of {count:,} rows", _REMEDY)
    least_shared = np.array([math.ceil(exact * n / (1 + exact)) for n in range(2 * rows.shape[1] + 1)], np.int32)
    columns = np.nan_to_num(rows.T, nan=-1).astype(np.int32, order="C")
    sizes, bits = (columns >= 0).sum(axis=0, dtype=np.int32), np.zeros((count, -(-count // 64) * 8), np.uint8)

    def work(start: int) -> None:
        marks = np.empty((min(8 * _ROWS_AT_ONCE, count - start), count), bool)
        mark_neighbours(columns, sizes, least_shared, start, marks)
        bits[start : start + len(marks), : -(-count // 8)] = np.packbits(marks, axis=1)

    job.report("finding neighbours")
    job.map(work, range(0, count, 8 * _ROWS_AT_ONCE))
    return bits.view(np.uint64)


def _weeded(merges: Ints, originals: Ints, k: int, min_size: int) -> Ints:
    """The labels at the last stage that has `k` clusters of `min_size` points, or else the most. Others get -1.

    Clusters that hold copies of one original count as one, which is large if one of them is.
    """
    count = len(originals)
    sizes, sets = [1] * count, DisjointSet(originals.tolist())
    large = {*originals.tolist()} if min_size <= 1 else set()  # their roots among the sets
    counts, grown = [len(large)], np.full(count, 0 if min_size <= 1 else count)  # when a point's cluster was large
    for (kept, gone), pair in zip(merges.tolist(), originals[merges].tolist(), strict=True):
        sizes[kept] += sizes[gone]
        were_large = large & {sets[original] for original in pair}
        sets.merge(*pair)
        if were_large or sizes[kept] >= min_size:
            large -= were_large
            large.add(sets[pair[0]])
            grown[kept] = min(grown[kept], len(counts))
        counts.append(len(large))
    steps = np.flatnonzero(np.array(counts) >= min(k, max(counts)))[-1]
    labels = components(np.vstack([np.column_stack([originals, np.arange(count)]), merges[:steps]]), count)
    is_large = np.bincount(labels, grown <= steps) > 0
    return np.where(is_large, is_large.cumsum() - 1, -1)[labels]
