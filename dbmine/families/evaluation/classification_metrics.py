import functools
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import GroupBy, Source, Weight
from dbmine.core.plans import Plan, Shape
from dbmine.core.records import table_of
from dbmine.core.registry import table_function
from dbmine.families.evaluation.judging.columns import Actual, ClassPair, Positive, Predicted
from dbmine.families.evaluation.judging.confusion import Cells, confusion_run
from dbmine.families.evaluation.measures.classification import class_measures, classification_measures

_OF_A_CLASS = dict.fromkeys(("precision", "recall", "specificity", "f1"), "DOUBLE")
SUMMARY = Shape(
    n="BIGINT",
    accuracy="DOUBLE",
    error_rate="DOUBLE",
    kappa="DOUBLE",
    **_OF_A_CLASS,
    positive="VARCHAR",
    n_skipped="BIGINT",
)
CLASSES = Shape(**{"class": "VARCHAR"}, n="BIGINT", **_OF_A_CLASS, n_skipped="BIGINT")


@table_function(shapes=[SUMMARY, CLASSES], pushes_down=True)
def classification_metrics(
    source: Source,
    actual: Actual,
    predicted: Predicted,
    *,
    positive: Positive = None,
    output: Annotated[Literal["summary", "classes"], "One row, or a row per class against the rest."] = "summary",
    weight: Weight = None,
    group_by: GroupBy = None,
) -> Plan:
    """Measure how well predicted classes agree with the actual ones.

    The measures use the `n` rows that have both classes and a weight; `n_skipped` counts the others.
    Classes are compared as in `confusion_matrix`. `kappa` is Cohen's. An undefined measure is NULL, such as
    the precision of a class that is never predicted. `f1` is 2 TP / (2 TP + FP + FN).

    `precision`, `recall`, `specificity` and `f1` are those of the `positive` class. It is chosen from the
    actual classes of all groups together, and need not occur if the classes are true and false, or 0 and 1.
    With more than two classes and none named, `positive` is NULL and each of the four is a plain (macro) mean
    over the classes that occur in either column. A class for which a measure is undefined is left out of that mean.

    Returns:
        `n`, `accuracy`, `error_rate`, `kappa`, `precision`, `recall`, `specificity`, `f1`, `positive`, `n_skipped`.
        With `output := 'classes'`: `class`, `n`, `precision`, `recall`, `specificity`, `f1`, `n_skipped`, in the
        order of the classes. There rows count under their actual class, or under a last, NULL one.

    Example:
        FROM dbmine.classification_metrics('scored', 'churned', 'prediction')
    """
    pair, weights = ClassPair.of(source, actual, predicted), source.weights(weight)
    if positive is not None and output == "classes":
        raise DbmineError("output := 'classes' takes each class in turn as the positive one, so drop positive")
    report, shape = (_per_class, CLASSES) if output == "classes" else (functools.partial(_summary, positive), SUMMARY)
    types = dict.fromkeys(("class", "positive"), pair.class_type)
    return confusion_run(source, pair, weights, source.pick(group_by), report, shape, types)


def _summary(named: str | None, _job: Job, cells: Cells) -> pa.Table:
    labels = cells.classes.labels
    positive = cells.classes.positive(named) if labels else None
    # A positive class that never occurs takes the place after the others.
    place = None if positive is None else [*labels, positive].index(positive)
    measures = classification_measures(cells.totals(), place)
    n = cells.used_counts.sum()
    return table_of([{"n": n, **measures, "positive": positive, "n_skipped": cells.row_counts.sum() - n}], SUMMARY)


def _per_class(_job: Job, cells: Cells) -> pa.Table:
    shown = np.union1d(cells.actual, cells.predicted[cells.predicted < cells.missing])
    used, skipped = (
        np.bincount(cells.actual, counts, cells.missing + 1)[shown].astype(np.int64)
        for counts in (cells.used_counts, cells.row_counts - cells.used_counts)
    )
    measures = {
        name: pa.array(values[shown], mask=np.isnan(values[shown]) | (shown == cells.missing))
        for name, values in class_measures(cells.totals()).items()
    }
    return pa.table({"class": cells.labels(shown), "n": used, **measures, "n_skipped": skipped})
