import dataclasses
import functools
import math
from typing import Annotated

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import GroupBy, Source, Weight
from dbmine.core.plans import NO_ROWS, Deferred, Plan, Run, Shape
from dbmine.core.records import fed_records, table_of
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, refuse_clashes
from dbmine.families.evaluation.judging.columns import distinct
from dbmine.families.evaluation.measures.regression import ErrorSums, regression_measures
from dbmine.tallies.numbers import TOO_LARGE, require_squares

ERRORS = Shape(n="BIGINT", mae="DOUBLE", mse="DOUBLE", rmse="DOUBLE", r2="DOUBLE", n_skipped="BIGINT")
_SUMS = tuple(field.name for field in dataclasses.fields(ErrorSums))


@table_function(shapes=[ERRORS], pushes_down=True)
def regression_metrics(
    source: Source,
    actual: Annotated[str, "The column of true numbers."],
    predicted: Annotated[str, "The column of predicted numbers."],
    *,
    weight: Weight = None,
    group_by: GroupBy = None,
) -> Plan:
    """Measure how far predicted numbers lie from the actual ones.

    The measures use the `n` rows that have both numbers and a weight; `n_skipped` counts the others.
    An infinite value is an error. Dates and timestamps count seconds.

    `mae` and `mse` are the mean absolute and squared errors, and `rmse` is the root of `mse`. `r2` is
    1 - mse / (the population variance of the actual values): negative if their mean would predict better,
    and NULL if they are constant.

    Returns:
        `n`, `mae`, `mse`, `rmse`, `r2`, `n_skipped`: one row, or none for an empty source.

    Example:
        FROM dbmine.regression_metrics('scored', 'spend', 'predicted_spend')
    """
    groups, weights = source.pick(group_by), source.weights(weight)
    truth, estimate = source.numeric(actual), source.numeric(predicted)
    if truth.is_temporal != estimate.is_temporal:
        raise DbmineError(
            f'column "{truth.name}" is {truth.type} and column "{estimate.name}" is {estimate.type}; '
            "both must be numbers, or both dates or timestamps"
        )
    refuse_clashes(groups, ERRORS.columns, "rename it")
    context = {"actual": truth, "predicted": estimate, "weight": weights}
    feeds = {"error_sums": ("group_id", "row_count", "n", "largest", *_SUMS)}
    reads, measure = distinct(truth, estimate, weights), functools.partial(_measured, truth, estimate)
    return Run(
        "evaluation/regression_metrics.sql",
        context,
        source,
        reads,
        feeds,
        measure,
        ERRORS,
        groups,
        scans=2,
        tallied=(*feeds,),
    )


def _measured(actual: Column, predicted: Column, job: Job) -> pa.Table | Deferred:
    if not job.rows("error_sums").count:
        return NO_ROWS
    (tally,) = fed_records(job, "error_sums")
    sums = ErrorSums(*(tally[name] or 0.0 for name in _SUMS))
    for column, squares in ((actual, sums.squared_deviations), (predicted, sums.squared_errors)):
        if not math.isfinite(squares):
            raise DbmineError(f'column "{column.name}" has an infinite value to filter out, or {TOO_LARGE}')
    require_squares(actual, sums.squared_deviations, lambda: tally["largest"] or 0.0)
    counts = {"n": tally["n"], "n_skipped": tally["row_count"] - tally["n"]}
    return table_of([counts | regression_measures(sums)], ERRORS)
