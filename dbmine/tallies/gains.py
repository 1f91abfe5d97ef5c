"""Scores each column's split of the classes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.jobs import Job, Rows
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.tallies.classes import LABEL, ByClass, classes_of, per_column_by_class
from dbmine.tallies.features import Features
from dbmine.tallies.splits import Scores, best_threshold, score_cells, score_table


def ranked_gains(job: Job, features: Features) -> pa.Table | Deferred:
    rows = job.rows("numbers")
    if not len(classes := classes_of(rows, features.target.name)):
        return NO_ROWS
    total = rows.count - sum(labels.null_count for labels in rows.column(LABEL))

    def at_threshold(by_class: ByClass) -> tuple[Scores, float | None]:
        if split := best_threshold(by_class):
            return score_table(split.counts, total), split.value
        return score_table(np.array([list(map(len, by_class))]), total), None

    splits = per_column_by_class(job, rows, classes, features.number_names, at_threshold)
    found = dict(zip(features.numbers, splits, strict=True))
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


def _by_values(fed: Rows, names: list[str], classes: pa.Array, total: int) -> list[Scores]:
    if not fed.count:
        return [Scores()] * len(names)
    cells = fed.table()
    owners = pc.index_in(cells["name"], pa.array(names)).to_numpy()
    fields = [cells["cell_count"], cells["value_count"], pc.index_in(cells[LABEL], classes), cells["row_count"]]
    order = np.argsort(owners)
    parts = np.split(np.array(fields)[:, order], owners[order].searchsorted(range(1, len(names))), axis=1)
    return [score_cells(counts, branches, labels, rows, total) for counts, branches, labels, rows in parts]
