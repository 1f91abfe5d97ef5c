"""Finds each column's bins, and what stands for them.

The bins are fitted on `columns`. `applied` are the columns that they are for, whose types may differ.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.tables import Column
from dbmine.tallies.bins import DAY, Edges, as_stored, as_written, frequency_edges, tidied, width_cuts
from dbmine.tallies.classes import ByClass, classes_of, per_column_by_class, sliced_by_class
from dbmine.tallies.cuts import chimerge_cuts, entropy_cuts, kmeans_cuts, midpoint
from dbmine.tallies.distribution import per_sorted
from dbmine.tallies.numbers import number_names
from dbmine.tallies.ordered import Ordered, ordered
from dbmine.tallies.ranked import Ranked
from dbmine.tallies.slices import MOST_LISTED, Slices
from dbmine.tallies.slicing import per_slices
from dbmine.transforms.binning import Binning

Row = tuple[Any, ...]
Guided = tuple[Edges, bool]  # cuts that the classes gave, and whether a finite value had a class

_NO_CUTS = np.zeros(0)
_STEPS = {"position": pa.int32(), "is_fitted": pa.bool_(), "cuts": pa.list_(pa.float64())}
_FIELDS = {
    "labels": _STEPS | {"steps": pa.list_(pa.string())},
    **{method: _STEPS | {"steps": pa.list_(pa.float64())} for method in ("mean", "median", "boundary")},
    "bins": {"column_name": pa.string(), "bin": pa.int32(), "label": pa.string()}
    | {"lower": pa.float64(), "upper": pa.float64(), "count": pa.int64(), "mean": pa.float64()},
}


def labels_from_ends(job: Job, columns: Sequence[Column], applied: Sequence[Column], binning: Binning) -> pa.Table:
    """Equal widths need only the least and greatest value, which SQL has found."""
    fed = (row for batch in job.rows("ends").batches() for row in batch.to_pylist())
    ends = {row["name"]: (row["minimum"], row["maximum"]) for row in fed if row["minimum"] is not None}
    rows = []
    for position, (name, column) in enumerate(zip(number_names(columns), columns, strict=True), 1):
        cuts = width_cuts(column, *ends[name], binning.bins or 1) if name in ends else _NO_CUTS
        rows.append(_labelled(position, column, applied[position - 1], cuts, name in ends))
    return _table("labels", rows)


def fitted(job: Job, columns: Sequence[Column], applied: Sequence[Column], binning: Binning, wanted: str) -> pa.Table:
    """From the sorted columns, as SQL's exact quantiles are several times slower and cannot spill."""
    names = number_names(columns)
    positions = {name: position for position, name in enumerate(names, 1)}

    def guided(by_class: ByClass) -> Guided:
        finite = [part.finite() for part in by_class]
        if binning.method == "entropy":
            return entropy_cuts(job, finite, binning.bins), any(finite)
        return chimerge_cuts(job, finite, binning.bins or 1, binning.significance), any(finite)

    def from_cuts(name: str, supervised: Guided) -> list[Row]:
        position = positions[name]
        return [_labelled(position, columns[position - 1], applied[position - 1], *supervised)]

    def one(name: str, distribution: Ranked, supervised: Guided | None) -> list[Row]:
        position, bins = positions[name], binning.bins or 1
        column, other = columns[position - 1], applied[position - 1]
        if not distribution.count:
            return [_labelled(position, column, other, _NO_CUTS, False)] if wanted == "labels" else []
        if binning.method == "frequency" and wanted == "labels":  # which spares a spilled column a second merge
            return [_labelled(position, column, other, frequency_edges(distribution, bins)[1:-1], True)]
        with ordered(job, distribution) as values:
            if supervised:
                cuts = supervised[0]
            elif binning.method == "width":
                cuts = width_cuts(column, values[0], values[-1], bins)
            elif binning.method == "frequency":
                cuts = frequency_edges(distribution, bins)[1:-1]
            else:
                cuts = kmeans_cuts(job, values, bins)
            if wanted == "labels":
                return [_labelled(position, column, other, cuts, True)]
            cuts = tidied(column, cuts)
            parts = [values.part(*ends) for ends in itertools.pairwise([0, *values.ranks(cuts), len(values)])]
            if wanted == "bins":
                return list(_described(column, cuts, parts, distribution))
            return [(position, True, *_smoothing(wanted, _carried(column, other, cuts), parts))]

    def from_slices(name: str, slices: Slices) -> list[Row]:
        if binning.method in ("kmeans", "chimerge") and not slices.lists_all():
            raise _too_many_values(columns[positions[name] - 1], binning.method)
        supervised = guided(sliced_by_class(slices)) if binning.target else None
        return from_cuts(name, supervised) if supervised and wanted == "labels" else one(name, slices, supervised)

    if job.is_remote:
        found = per_slices(job, "numbers", names, from_slices, binning.target, means=wanted != "labels")
    elif not (fed := job.rows("numbers")).count:
        found = []
    elif binning.target:
        cuts = per_column_by_class(job, fed, classes_of(fed, binning.target), names, guided)
        if wanted == "labels":
            found = list(map(from_cuts, names, cuts))
        else:
            found = per_sorted(job, "numbers", names, lambda name, values: one(name, values, cuts[positions[name] - 1]))
    else:
        found = per_sorted(job, "numbers", names, lambda name, values: one(name, values, None))
    return _table(wanted, list(itertools.chain(*found)))


def _too_many_values(column: Column, method: str) -> DbmineError:
    other = "frequency" if method == "kmeans" else "entropy"
    return DbmineError(
        f"column \"{column.name}\" has more than {MOST_LISTED:,} different values, too many for '{method}' inside a "
        f"warehouse; round or exclude it, use method := '{other}', or work on dbmine.sample(table, size).fetch()"
    )


def _labelled(position: int, column: Column, applied: Column, cuts: Edges, is_fitted: bool) -> Row:
    cuts = tidied(column, cuts)
    return position, is_fitted or None, _carried(column, applied, cuts).tolist(), _labels(column, cuts)


def _carried(column: Column, applied: Column, cuts: Edges) -> Edges:
    """The same cuts for a column of another type, so that 0.7 begins its bin as a FLOAT and as a DOUBLE."""
    return cuts if column.type == applied.type else as_stored(applied, as_written(column, cuts))


def _labels(column: Column, cuts: Edges) -> list[str]:
    """The end bins are open, as they take whatever lies beyond the fitted values."""
    edges = ["-inf", *(_written(column, cut) for cut in cuts.tolist()), "inf"]
    digits = len(str(len(cuts)))
    return [
        f"{index:0{digits}}: [{lower}, {upper}{']' if index == len(cuts) else ')'}"
        for index, (lower, upper) in enumerate(itertools.pairwise(edges))
    ]


def _written(column: Column, cut: float) -> str:
    if not column.is_temporal:
        return str(np.float32(cut) if column.type == "FLOAT" else cut).removesuffix(".0")
    day, second = divmod(cut, DAY)
    date = str(np.datetime64(int(day), "D"))
    if column.type == "DATE":
        return date
    time = str(np.datetime64(min(round(second * 1e6), DAY * 10**6 - 1), "us"))[11:].rstrip("0").rstrip(".")
    return f"{date} {time}{'+00' if 'TIME ZONE' in column.type else ''}"


def _described(column: Column, cuts: Edges, parts: list[Ordered], distribution: Ranked) -> Iterator[Row]:
    least, greatest = parts[0].read(0, 1), parts[-1].read(max(len(parts[-1]) - 1, 0), len(parts[-1]))
    edges = [min([*least, *cuts]), *cuts, max([*greatest, *cuts])]
    for index, (label, part) in enumerate(zip(_labels(column, cuts), parts, strict=True)):
        infinite = distribution.below * (index == 0) + distribution.above * (index == len(cuts))
        yield column.name, index, label, edges[index], edges[index + 1], len(part) + infinite, part.mean()


def _smoothing(method: str, cuts: Edges, parts: list[Ordered]) -> tuple[list[float], list[float | None]]:
    """The cuts and values of a step function. An empty bin has no value."""
    if method != "boundary":
        return cuts.tolist(), list(map(Ordered.mean if method == "mean" else _median, parts))
    starts: list[float] = []
    steps: list[float | None] = []
    for start, part in zip([-math.inf, *cuts], parts, strict=True):
        starts.append(start)
        steps.append(part[0] if part else None)
        if part and (low := part[0]) < (high := part[-1]):
            starts.append(min(math.nextafter(midpoint(low, high), math.inf), high))
            steps.append(high)
    return starts[1:], steps


def _median(values: Ordered) -> float | None:
    return midpoint(values[(len(values) - 1) // 2], values[len(values) // 2]) if values else None


def _table(wanted: str, rows: list[Row]) -> pa.Table:
    fields = _FIELDS[wanted].items()
    return pa.table({name: pa.array([row[at] for row in rows], kind) for at, (name, kind) in enumerate(fields)})
