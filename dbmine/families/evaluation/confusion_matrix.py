import functools
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.core.parameters import GroupBy, Source, Weight
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.families.evaluation.judging.columns import Actual, ClassPair, Predicted
from dbmine.families.evaluation.judging.confusion import Cells, confusion_run

COUNTS = Shape(actual="VARCHAR", predicted="VARCHAR", count="BIGINT")
WEIGHTS = Shape(actual="VARCHAR", predicted="VARCHAR", count="DOUBLE", n="BIGINT", n_skipped="BIGINT")
_BYTES_PER_CELL = 120


@table_function(shapes=[COUNTS, WEIGHTS], pushes_down=True)
def confusion_matrix(
    source: Source, actual: Actual, predicted: Predicted, *, weight: Weight = None, group_by: GroupBy = None
) -> Plan:
    """Count the rows of each actual and predicted class.

    Empty cells are included: between all classes that occur if the two columns have one type, and otherwise
    between the actual and the predicted ones. Rows that lack a class are counted in cells with a NULL.

    Numbers of any type compare by value, a BOOLEAN compares with 0 and 1, and an ENUM with text. Numbers with
    a fraction, or more than 1,000 different ones, are refused as continuous; cast them to text if they are classes.

    Returns:
        `actual`, `predicted` (each in its column's type), `count`, in the order of the classes with NULL last.
        With `weight`, `count` is the sum of the weights of `n` rows, and `n_skipped` more rows have no weight.

    Example:
        FROM dbmine.confusion_matrix('scored', 'churned', 'prediction')
    """
    pair, weights = ClassPair.of(source, actual, predicted), source.weights(weight)
    report = functools.partial(_matrix, pair.has_one_type, weights is not None)
    types = {"actual": pair.actual.type, "predicted": pair.predicted.type}
    return confusion_run(source, pair, weights, source.pick(group_by), report, WEIGHTS if weights else COUNTS, types)


def _matrix(is_square: bool, is_weighted: bool, job: Job, cells: Cells) -> pa.Table:
    down, across = (np.setdiff1d(side, [cells.missing]) for side in (cells.actual, cells.predicted))
    if is_square:
        down = across = np.union1d(down, across)
    purpose = f"a matrix of {len(down):,} by {len(across):,} classes"
    job.require(len(down) * len(across) * _BYTES_PER_CELL, purpose, "see classification_metrics")
    width = cells.missing + 1
    filled = cells.actual * width + cells.predicted
    shown = np.union1d(np.add.outer(down * width, across), filled)
    places = shown.searchsorted(filled)
    amounts: dict[str, NDArray[Any]] = {"count": cells.row_counts}
    if is_weighted:
        skipped = cells.row_counts - cells.weighed_counts
        amounts = {"count": cells.weights, "n": cells.weighed_counts, "n_skipped": skipped}
    columns = {"actual": cells.labels(shown // width), "predicted": cells.labels(shown % width)}
    for name, amount in amounts.items():
        columns[name] = np.zeros(len(shown), amount.dtype)
        columns[name][places] = amount
    return pa.table(columns)
