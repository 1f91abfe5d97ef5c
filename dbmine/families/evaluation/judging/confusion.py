"""The run that tallies actual against predicted classes, and the cells that it finds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError, listing
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred, Run, Shape
from dbmine.core.tables import Column, Table, refuse_clashes
from dbmine.families.evaluation.judging import classes
from dbmine.families.evaluation.judging.columns import ClassPair, distinct
from dbmine.families.evaluation.measures.classification import ClassTotals

_FEEDS = {
    "cells": ("group_id", "actual", "predicted", "row_count", "weighed_count", "weight"),
    "classes": classes.FEED,
}
_BYTES_PER_CELL = 200


@dataclass(frozen=True)
class Cells:
    """The pairs of classes that occur in a group. A class is its place among the labels; a missing one comes last."""

    classes: classes.Classes
    actual: NDArray[np.int64]
    predicted: NDArray[np.int64]
    row_counts: NDArray[np.int64]
    weighed_counts: NDArray[np.int64]  # of the rows that have a weight
    weights: NDArray[np.float64]

    @property
    def missing(self) -> int:
        return len(self.classes.labels)

    @property
    def used_counts(self) -> NDArray[np.int64]:
        """Of the rows that have both classes and a weight."""
        return self.weighed_counts * (np.maximum(self.actual, self.predicted) < self.missing)

    def totals(self) -> ClassTotals:
        """With one more class, which has no rows."""
        return ClassTotals.of_codes(
            self.actual, self.predicted, self.missing + 1, self.weights * (self.used_counts > 0)
        )

    def labels(self, places: NDArray[np.int64]) -> pa.Array:
        return pa.array([*self.classes.labels, None], pa.string()).take(places)


def confusion_run(
    source: Table,
    pair: ClassPair,
    weight: Column | None,
    groups: tuple[Column, ...],
    report: Callable[[Job, Cells], pa.Table],
    shape: Shape,
    types: Mapping[str, str],
) -> Run:
    """`types` has the SQL type of each result column that holds classes."""
    refuse_clashes(groups, shape.columns, "rename it")

    def algorithm(job: Job) -> pa.Table | Deferred:
        return report(job, _fed_cells(job, pair)) if job.rows("cells").count else NO_ROWS

    context = {"pair": pair, "weight": weight, "types": types}
    reads = distinct(pair.actual, pair.predicted, weight)
    return Run("evaluation/confusion.sql", context, source, reads, _FEEDS, algorithm, shape, groups, tallied=(*_FEEDS,))


def _fed_cells(job: Job, pair: ClassPair) -> Cells:
    origin = f'columns "{pair.actual.name}" and "{pair.predicted.name}"'
    known = classes.Classes.fed(job, pair.spelling, origin)
    has_boolean = "BOOLEAN" in (pair.actual.type, pair.predicted.type)
    if has_boolean and pair.as_numbers and (others := [label for label in known.labels if label not in ("0", "1")]):
        raise DbmineError(f"one of {origin} is BOOLEAN, so the other may hold only 0 and 1, not {listing(others)}")
    rows = job.rows("cells")
    job.require(rows.count * _BYTES_PER_CELL, f"the {rows.count:,} pairs of classes in {origin}", "merge classes")
    table = rows.table()
    places = {label: place for place, label in enumerate([*known.labels, None])}
    sides = (np.array([places[label] for label in table[side].to_pylist()]) for side in ("actual", "predicted"))
    return Cells(known, *sides, *(table[name].to_numpy() for name in ("row_count", "weighed_count", "weight")))
