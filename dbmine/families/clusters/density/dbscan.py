"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996), in three searches that list no neighbourhood of a core point."""

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.points.clusters import Clusters, Exemplars, renumber
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import REACH_SLACK, Floats
from dbmine.proximity.search import Search

_CURVE_SHARE = 0.99  # so that a few wild points do not drag the knee out
_NEIGHBOURS_AT_ONCE = 1 << 22


def find_clusters(points: Points, eps: float | None, min_points: int, *, with_model: bool) -> Clusters:
    values = points.scaled.whole("use birch or grid_clusters")
    search = Search(points.metric, values, points.job)
    if eps is None:
        points.require_rows(max(min_points, 2), f"choosing eps for min_points := {min_points}")
        eps = _knee(search.nearest(None, max(min_points - 1, 1)).distances[:, -1])
    reach = eps * (1 + REACH_SLACK)
    counts = search.counts(None, reach, min_points)
    is_core = counts >= min_points
    labels, count = search.components(reach, is_core)
    if count:
        candidates = np.flatnonzero(~is_core & (counts > 1))
        step = max(_NEIGHBOURS_AT_ONCE // min_points, 1)
        for start in range(0, len(candidates), step):
            rows = candidates[start : start + step]
            labels[rows] = _border_labels(search, values, rows, int(counts[rows].max()), reach, is_core, labels)
    renumber(labels, count)
    model = None
    if with_model:
        cores = _by_value(values, np.intersect1d(search.copies.firsts, np.flatnonzero(is_core), assume_unique=True))
        model = Exemplars(values[cores], labels[cores], eps)
    statistics = {"eps": eps, "core_rows": int(np.count_nonzero(is_core))}
    return Clusters(labels.astype(np.int32), model, statistics=statistics, added={"is_core": is_core})


def _knee(distances: Floats) -> float:
    """Where the sorted distances lie furthest below the straight line between their ends."""
    curve = np.sort(distances[np.isfinite(distances)])
    if not len(curve):
        raise DbmineError("eps cannot be chosen, as too few rows have values in the same columns; give it")
    curve = curve[: max(int(len(curve) * _CURVE_SHARE), 1)]
    below = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return float(curve[len(curve) - 1 - below[::-1].argmax()])


def _border_labels(
    search: Search,
    values: Floats,
    rows: Ints,
    most: int,
    reach: float,
    is_core: NDArray[np.bool_],
    labels: Ints,
) -> Ints:
    """These points have at `most` so many neighbours, which are few, as they are no core points."""
    places, distances = search.nearest(values[rows], most, within=reach)
    distances[~is_core[places]] = np.inf
    owners, ranks = np.nonzero((distances == distances.min(axis=1, keepdims=True)) & (distances < np.inf))
    cores, found = places[owners, ranks], np.full(len(rows), -1)
    found[owners] = labels[cores]
    is_disputed = np.isin(owners, owners[found[owners] != labels[cores]])
    owners, cores = owners[is_disputed], cores[is_disputed]
    order = _by_value(values[cores], np.arange(len(cores)))
    disputed, firsts = np.unique(owners[order], return_index=True)
    found[disputed] = labels[cores[order[firsts]]]
    return found


def _by_value(values: Floats, rows: Ints) -> Ints:
    return rows[np.lexsort(values[rows].T[::-1])]
