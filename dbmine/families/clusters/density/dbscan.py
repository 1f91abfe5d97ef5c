"""DBSCAN (Ester, Kriegel, Sander and Xu, 1996), in three searches that list no neighbourhood."""

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.points.clusters import Clusters, Exemplars, renumber
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import REACH_SLACK, Floats
from dbmine.proximity.search import Search

_CURVE_SHARE = 0.99  # so that a few wild points do not drag the knee out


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
    cores = search.copies.firsts[is_core[search.copies.firsts]]
    del search  # its memory serves the next
    if count and len(rows := np.flatnonzero(~is_core & (counts > 1))):
        among_cores = Search(points.metric, values.take(cores, axis=0), points.job)
        labels[rows] = _border_labels(among_cores, labels[cores], values[rows], reach)
    renumber(labels, count)
    model = None
    if with_model:
        cores = cores[_by_value(values[cores])]
        model = Exemplars(values[cores], labels[cores], eps)
    statistics = {"eps": eps, "core_rows": int(np.count_nonzero(is_core))}
    warnings = [] if count else ["all is noise, as no row is a core row; raise eps, or lower min_points"]
    return Clusters(
        labels.astype(np.int32), model, statistics=statistics, warnings=warnings, added={"is_core": is_core}
    )


def _knee(distances: Floats) -> float:
    """Where the sorted distances lie furthest below the straight line between their ends."""
    curve = np.sort(distances[np.isfinite(distances)])
    if not len(curve):
        raise DbmineError("eps cannot be chosen, as too few rows have values in the same columns; give it")
    curve = curve[: max(int(len(curve) * _CURVE_SHARE), 1)]
    below = np.linspace(curve[0], curve[-1], len(curve)) - curve
    return float(curve[len(curve) - 1 - below[::-1].argmax()])


def _border_labels(cores: Search, labels: Ints, queries: Floats, reach: float, k: int = 2) -> Ints:
    places, distances = cores.nearest(queries, k, within=reach)
    found = np.where(places[:, 0] < 0, -1, labels[places[:, 0]])
    is_tied = (distances == distances[:, :1]) & (places >= 0)
    is_disputed = (is_tied & (labels[places] != found[:, None])).any(axis=1)
    owners, ranks = np.nonzero(is_tied & is_disputed[:, None])
    order = _by_value(cores.points[rivals := places[owners, ranks]])
    disputed, firsts = np.unique(owners[order], return_index=True)
    found[disputed] = labels[rivals[order[firsts]]]
    if len(crowded := np.flatnonzero(is_tied[:, -1])):  # more may tie than were asked for
        found[crowded] = _border_labels(cores, labels, queries[crowded], reach, 4 * k)
    return found


def _by_value(values: Floats) -> Ints:
    return np.lexsort(values.T[::-1])
