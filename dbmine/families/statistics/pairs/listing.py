"""Lists all pairs, or each row with its neighbours. The rows of the result are made only as SQL reads them."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.families.statistics.pairs.planning import ID
from dbmine.points.loading import Group, Loaded
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats, Metric, targets
from dbmine.proximity.search import Neighbours, nearest

# How many rows it has, and what makes its columns.
_Part: TypeAlias = tuple[int, Callable[[], dict[str, pa.Array]]]

_PART_ROWS = 1 << 16
_REMEDY = "use fewer rows or columns"


def all_pairs(most: int, rows: Loaded) -> Deferred:
    if (count := sum(size * (size - 1) // 2 for size in rows.sizes[:, 0].tolist())) > most:
        raise DbmineError(
            f"{rows.matrix.count:,} rows make {count:,} pairs, and max_results is {most:,}; "
            "use neighbors, or raise max_results"
        )

    def parts(group: Group, ids: pa.Array, _: pa.Array) -> Iterator[_Part]:
        points = group.points
        rows.job.require(2 * 8 * group.size * points.raw.width, f"holding {group.size:,} rows", _REMEDY)
        values = np.full((group.size, points.raw.width), np.nan)
        values[_placed(points)] = points.scaled.whole(_REMEDY)
        rows.job.hold(rows, values.nbytes)
        metric = replace(points.metric, has_gaps=points.metric.has_gaps or points.count < group.size)
        columns, start = targets(values), 0
        while (later := group.size - 1 - start) > 0:
            count = min(max(_PART_ROWS // later, 1), later)
            size = count * later - count * (count - 1) // 2
            yield size, functools.partial(_pairs, metric, columns, ids, start, count)
            start += count

    return _deferred(rows, parts)


def neighbours(k: int, rows: Loaded) -> Deferred:
    def parts(group: Group, ids: pa.Array, other_ids: pa.Array) -> Iterator[_Part]:
        found = _found(group, k)
        rows.job.hold(rows, found.places.nbytes + found.distances.nbytes)
        other_ids = other_ids if rows.has_history else ids
        if group.history and group.history.is_placed is not None:
            other_ids = other_ids.filter(group.history.is_placed)
        step = max(_PART_ROWS // found.places.shape[1], 1)
        for start in range(0, group.size, step):
            own = Neighbours(found.places[start : start + step], found.distances[start : start + step])
            size = np.count_nonzero(own.places >= 0) + np.count_nonzero(own.places[:, 0] < 0)
            yield int(size), functools.partial(_ranked, ids.slice(start, step), other_ids, own)

    return _deferred(rows, parts)


def _deferred(rows: Loaded, parts: Callable[[Group, pa.Array, pa.Array], Iterator[_Part]]) -> Deferred:
    """`parts` gets a group, and the ids of its rows in the source and in the other source."""
    if not rows.matrix.count:
        return NO_ROWS
    ids = rows.also(ID)
    spans = itertools.pairwise([0, *np.cumsum(rows.sizes).tolist()])
    listed = [
        (number, *part)
        for number, group in enumerate(rows.groups())
        for part in parts(group, ids[slice(*next(spans))], ids[slice(*next(spans))])
    ]

    def make(part: int) -> pa.RecordBatch:
        group, size, columns = listed[part]
        return pa.record_batch({**columns(), "group_id": np.full(size, group, np.int32)})

    return Deferred([size for _, size, _ in listed], make, ids.nbytes)


def _placed(points: Points) -> slice | Ints:
    return slice(None) if points.is_placed is None else np.flatnonzero(points.is_placed)


def _pairs(metric: Metric, columns: Floats, ids: pa.Array, start: int, count: int) -> dict[str, pa.Array]:
    later = len(ids) - 1 - start
    tile = np.empty((count, later))
    metric.fill(targets(columns[:, start : start + count]), columns, start + 1, tile)
    distances = np.concatenate([tile[row, row:] for row in range(count)])
    return {
        "a": ids.take(np.repeat(np.arange(start, start + count), later - np.arange(count))),
        "b": pa.concat_arrays([ids.slice(start + 1 + row) for row in range(count)]),
        "distance": pa.array(distances, mask=np.isinf(distances)),
    }


def _found(group: Group, k: int) -> Neighbours:
    """For each row of the group, whether it is a point or not."""
    points, history = group.points, group.history
    if not (history and points.count):
        return Neighbours(np.full((group.size, 1), -1), np.full((group.size, 1), np.inf))
    k = min(k, history.count)
    queries = None if points is history else points.scaled.whole(_REMEDY)
    found = nearest(points.job, points.metric, history.scaled.whole(_REMEDY), k, queries)
    if points.is_placed is None:
        return found
    padded = Neighbours(np.full((group.size, k), -1), np.full((group.size, k), np.inf))
    padded.places[points.is_placed], padded.distances[points.is_placed] = found
    return padded


def _ranked(ids: pa.Array, other_ids: pa.Array, found: Neighbours) -> dict[str, pa.Array]:
    (count, k), places, distances = found.places.shape, found.places.ravel(), found.distances.ravel()
    owners, ranks = np.repeat(np.arange(count), k), np.tile(np.arange(1, k + 1, dtype=np.int32), count)
    is_absent = None
    if places.min() < 0:
        is_kept = (places >= 0) | (ranks == 1)
        owners, places, distances, ranks = owners[is_kept], places[is_kept], distances[is_kept], ranks[is_kept]
        is_absent = places < 0
    return {
        "a": ids.take(owners),
        "b": other_ids.take(pa.array(places, mask=is_absent)),
        "distance": pa.array(distances, mask=is_absent),
        "rank": pa.array(ranks, mask=is_absent),
    }
