import functools
import math
from typing import Annotated

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import GroupBy, Labels, Source
from dbmine.core.plans import NO_ROWS, Deferred, Plan, Run, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind, refuse_clashes
from dbmine.tallies.numbers import require_squares

TEST = Shape(
    f_statistic="DOUBLE",
    df_between="BIGINT",
    df_within="BIGINT",
    p_value="DOUBLE",
    n="BIGINT",
    ss_between="DOUBLE",
    ss_within="DOUBLE",
    eta_squared="DOUBLE",
)


@table_function(shapes=[TEST], pushes_down=True)
def anova(
    source: Source,
    response: Annotated[str, "The numeric column whose means are compared."],
    factor: Annotated[str, Labels, "The column whose values are the levels. Numbers count as categories."],
    *,
    group_by: GroupBy = None,
) -> Plan:
    """Test whether a column's mean differs between the levels of another: one-way analysis of variance.

    The test uses the `n` rows that have a finite response and a level. For k levels, `f_statistic` is
    (ss_between / (k - 1)) / (ss_within / (n - k)), which assumes equal variances. `eta_squared` is the share
    of the sum of squares that lies between the levels. Dates and timestamps count seconds.

    `f_statistic` and `p_value` are NULL with a single level, a single row in each level, or a constant
    response. If the response varies only between the levels, they are infinity and 0.

    Returns:
        `f_statistic`, `df_between`, `df_within`, `p_value`, `n`, `ss_between`, `ss_within`, `eta_squared`:
        one row, or none if no row is usable.

    Example:
        FROM dbmine.anova('customers', 'spend', 'plan')
    """
    groups = source.pick(group_by)
    measured, levels = source.numeric(response), source.column(factor)
    if measured == levels:
        raise DbmineError(f'response and factor are both "{levels.name}"; name two different columns')
    if levels.kind is Kind.LIST:
        raise DbmineError(f'column "{levels.name}" is {levels.type}, but a factor has one value a row; unnest it')
    refuse_clashes(groups, TEST.columns, "rename it")
    feeds = {"squares": ("group_id", "n", "level_count", "ss_between", "ss_within", "largest")}
    test = functools.partial(_f_test, measured)
    return Run(
        "statistics/anova.sql", {}, source, (measured, levels), feeds, test, TEST, groups, scans=2, tallied=(*feeds,)
    )


def _f_test(response: Column, job: Job) -> pa.Table | Deferred:
    from scipy import special

    if not job.rows("squares").count:
        return NO_ROWS
    squares = job.rows("squares").table()
    n, level_count, between, within, largest = (column[0].as_py() for column in squares.columns)
    require_squares(response, between + within, lambda: largest)
    df_between, df_within = level_count - 1, n - level_count
    f_statistic = p_value = None
    if df_between and df_within and between + within:
        f_statistic = (between / df_between) / (within / df_within) if within else math.inf
        p_value = special.fdtrc(df_between, df_within, f_statistic)
    eta_squared = between / (between + within) if between + within else None
    measures = {"f_statistic": f_statistic, "p_value": p_value, "eta_squared": eta_squared}
    return pa.table(
        {name: squares[name] for name in ("n", "ss_between", "ss_within")}
        | {"df_between": [df_between], "df_within": [df_within]}
        | {name: pa.array([measure], pa.float64()) for name, measure in measures.items()}
    )
