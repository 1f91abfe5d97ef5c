"""Scores each column's split of the classes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.jobs import Job, Rows
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.tallies.class_sizes import class_sizes
from dbmine.tallies.classes import LABEL, ByClass, classes_of, per_column_by_class, sliced_by_class
from dbmine.tallies.features import Features
from dbmine.tallies.ranked import Numbers
from dbmine.tallies.slicing import per_slices
from dbmine.tallies.splits import Scores, best_threshold, score_cells, score_table


def ranked_gains(job: Job, features: Features) -> pa.Table | Deferred:
    classes, total = _classes(job, features.target.name)
    if not len(classes):
        return NO_ROWS
    splits = zip(features.numbers, _thresholds(job, features, classes), strict=True)
    found = {column: (score_table(counts, total), value) for column, (counts, value) in splits}
    if features.categories:
        scores = _by_values(job.rows("class_cells"), features.category_names, classes, total)
        found |= {column: (own, None) for column, own in zip(features.categories, scores, strict=True)}
    ranked = sorted(features.columns, key=lambda column: -round(found[column][0].gain_ratio, 12))
    measures = {
        name: pa.array([getattr(found[column][0], name) for column in ranked], pa.float64())
        for name in ("gain", "split_info", "gain_ratio", "gini")
    }
    thresholds = pa.array([found[column][1] for column in ranked], pa.float64())
    return pa.table({"column_name": [column.name for column in ranked], **measures, "threshold": thresholds})


def _classes(job: Job, target: str) -> tuple[pa.Array, int]:
    """With the number of rows that have one."""
    if job.is_remote:
        sizes = class_sizes(job, "numbers", target)
        return pa.array(list(sizes), pa.string()), sum(sizes.values())
    rows = job.rows("numbers")
    classes = classes_of(rows, target)
    return classes, rows.count - sum(labels.null_count for labels in rows.column(LABEL)) if len(classes) else 0


def _thresholds(job: Job, features: Features, classes: pa.Array) -> list[tuple[Numbers, float | None]]:
    """For each numeric column, the counts by branch and class of its best split, and where that is."""

    def best(by_class: ByClass) -> tuple[Numbers, float | None]:
        if split := best_threshold(by_class):
            return split.counts, split.value
        return np.array([list(map(len, by_class))]), None

    names = features.number_names
    if job.is_remote:
        return per_slices(job, "numbers", names, lambda _, slices: best(sliced_by_class(slices)), features.target.name)
    return per_column_by_class(job, job.rows("numbers"), classes, names, best)


def _by_values(fed: Rows, names: list[str], classes: pa.Array, total: int) -> list[Scores]:
    if not fed.count:
        return [Scores()] * len(names)
    cells = fed.table()
    owners = pc.index_in(cells["name"], pa.array(names)).to_numpy()
    fields = [cells["cell_count"], cells["value_count"], pc.index_in(cells[LABEL], classes), cells["row_count"]]
    order = np.argsort(owners)
    parts = np.split(np.array(fields)[:, order], owners[order].searchsorted(range(1, len(names))), axis=1)
    return [score_cells(counts, branches, labels, rows, total) for counts, branches, labels, rows in parts]
