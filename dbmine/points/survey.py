"""Points that stay in a warehouse. Two tallies for all groups tell what their checks and their scale need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pyarrow as pa

from dbmine.core.errors import needs_rows
from dbmine.core.jobs import Job, Tallies
from dbmine.learning import screening
from dbmine.points.loading import possible_counters
from dbmine.points.points import Points, checked
from dbmine.points.space import Space
from dbmine.proximity.matrix import Extent, Matrix
from dbmine.proximity.metric import Floats


@dataclass(frozen=True)
class Survey:
    """Of a space that has only numbers."""

    points: list[Points]  # of each group
    sizes: list[int]  # how many rows each group has, with those that are no points
    context: dict[str, object]  # what sql/points/warehouse/ needs to know of the columns

    @classmethod
    def of(cls, job: Job, warehouse: Tallies, space: Space) -> "Survey":
        job.report("surveying the columns")
        axes = range(1, len(space.numbers) + 1)
        context: dict[str, object] = {"columns": space.numbers, "axes": axes}
        found = warehouse.fetch("points/warehouse/extent.sql", context).sort_by("group_id")
        if not len(found):
            empty = Points.placed(space, (), _unread(job, 0, Extent.of(np.zeros((1, 4, len(axes))))))
            return cls([], [], context) if space.groups else cls([empty], [0], context)
        parts, sizes = _stacked(found, "counts", "sums", "lows", "highs"), found["size"].to_pylist()
        whole = Extent.of(_without_nulls(parts))
        _refuse_counters(warehouse, space, sum(sizes), whole)
        context["gaps"] = [axis for axis in axes if whole.counts[axis - 1] < sum(sizes)]
        raws = [
            checked(space, _unread(job, found["points"][group].as_py(), Extent.of(parts[group : group + 1])))
            for group in job.each_group(len(found))
        ]
        _find_deviations(warehouse, raws, context)
        return cls([Points.placed(space, (), raw) for raw in raws], sizes, context)


def scaled(points: Points) -> Matrix:
    """In place of `points.scaled`, which reads the rows."""
    counts, *values = points.raw.extent
    return _unread(points.job, points.count, Extent(counts, *points.scaling.apply(np.array(values))))


def as_floats(lists: pa.ChunkedArray) -> Floats:
    """A row for each list, with NaN for NULL."""
    return np.array(lists.to_pylist(), float)


def _unread(job: Job, count: int, extent: Extent) -> Matrix:
    def read(*_: int) -> NoReturn:
        raise needs_rows("this call")

    matrix = Matrix(job, count, len(extent.counts), read)
    matrix.extent = extent
    return matrix


def _stacked(found: pa.Table, *names: str) -> Floats:
    return np.stack([as_floats(found[name]) for name in names], axis=1)


def _without_nulls(parts: Floats) -> Floats:
    """SQL has no sum, least or greatest of no values."""
    return np.where(parts[:, :1] > 0, parts, np.array([0, 0, np.inf, -np.inf])[:, None])


def _refuse_counters(warehouse: Tallies, space: Space, count: int, extent: Extent) -> None:
    places = [place for place in possible_counters(space, count, extent) if extent.counts[place] == count]
    if columns := [space.numbers[place] for place in places]:
        (different,) = warehouse.fetch("points/warehouse/different.sql", {"columns": columns}).to_pylist()
        counters = [column for column, own in zip(columns, different.values(), strict=True) if own == count]
        screening.refuse_identifiers(counters, space.excluded)


def _find_deviations(warehouse: Tallies, raws: Sequence[Matrix], context: dict[str, object]) -> None:
    middles = {
        "group_id": range(len(raws)),
        "means": [np.nan_to_num(raw.extent.means) for raw in raws],
        "factors": [1 / raw.extent.units for raw in raws],
    }
    found = warehouse.fetch("points/warehouse/deviations.sql", context, middles=pa.table(middles)).sort_by("group_id")
    for raw, sums in zip(raws, np.nan_to_num(_stacked(found, "magnitudes", "squares")), strict=True):
        raw.deviations = raw.extent.deviations(sums)
