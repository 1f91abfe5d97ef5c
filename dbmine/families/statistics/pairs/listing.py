"""Lists all pairs, or each row with its neighbours. The rows of the result are made only as SQL reads them."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.plans import Deferred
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

    def parts(group: Group, numbers: Ints, _: Ints) -> Iterator[_Part]:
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
            yield size, functools.partial(_pairs, metric, columns, numbers, start, count)
            start += count

    return _deferred(rows, parts)


def neighbours(k: int, rows: Loaded) -> Deferred:
    def parts(group: Group, numbers: Ints, other_numbers: Ints) -> Iterator[_Part]:
        found = _found(group, k)
        rows.job.hold(rows, found.places.nbytes + found.distances.nbytes)
        if group.history:
            other_numbers = (other_numbers if rows.has_history else numbers)[_placed(group.history)]
        other_numbers = np.append(other_numbers, 0)  # for the place -1
        step = max(_PART_ROWS // found.places.shape[1], 1)
        for start in range(0, group.size, step):
            own = Neighbours(found.places[start : start + step], found.distances[start : start + step])
            size = np.count_nonzero(own.places >= 0) + np.count_nonzero(own.places[:, 0] < 0)
            yield int(size), functools.partial(_ranked, numbers[start : start + step], other_numbers, own)

    return _deferred(rows, parts)


def _deferred(rows: Loaded, parts: Callable[[Group, Ints, Ints], Iterator[_Part]]) -> Deferred:
    """`parts` gets a group, and the numbers by id of its rows in the source and in the other source."""
    numbers = np.arange(rows.matrix.count)
    if rows.slots is not None:
        numbers[rows.slots] = numbers.copy()
    count = int(rows.sizes[:, 0].sum())
    numbers[numbers >= count] -= count
    spans = itertools.pairwise([0, *np.cumsum(rows.sizes).tolist()])
    listed = [
        (number, *part)
        for number, group in enumerate(rows.groups())
        for part in parts(group, numbers[slice(*next(spans))], numbers[slice(*next(spans))])
    ]

    def make(part: int) -> pa.RecordBatch:
        group, size, columns = listed[part]
        return pa.record_batch({**columns(), "group_id": np.full(size, group, np.int32)})

    return Deferred([size for _, size, _ in listed], make, numbers.nbytes)


def _placed(points: Points) -> slice | Ints:
    return slice(None) if points.is_placed is None else np.flatnonzero(points.is_placed)


def _pairs(metric: Metric, columns: Floats, numbers: Ints, start: int, count: int) -> dict[str, pa.Array]:
    later = len(numbers) - 1 - start
    tile = np.empty((count, later))
    metric.fill(targets(columns[:, start : start + count]), columns, start + 1, tile)
    distances = np.concatenate([tile[row, row:] for row in range(count)])
    return {
        "a": pa.array(np.repeat(numbers[start : start + count], later - np.arange(count))),
        "b": pa.array(np.concatenate([numbers[start + 1 + row :] for row in range(count)])),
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


def _ranked(numbers: Ints, other_numbers: Ints, found: Neighbours) -> dict[str, pa.Array]:
    k, is_absent = found.places.shape[1], found.places.ravel() < 0
    ranks = np.tile(np.arange(1, k + 1, dtype=np.int32), len(numbers))
    columns = {"b": other_numbers[found.places.ravel()], "distance": found.distances.ravel(), "rank": ranks}
    if not is_absent.any():
        return {name: pa.array(values) for name, values in {"a": np.repeat(numbers, k), **columns}.items()}
    is_kept = ~is_absent | (ranks == 1)
    blanked = {name: pa.array(values[is_kept], mask=is_absent[is_kept]) for name, values in columns.items()}
    return {"a": pa.array(np.repeat(numbers, k)[is_kept]), **blanked}
