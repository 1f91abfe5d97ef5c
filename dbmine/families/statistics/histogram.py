from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.parameters import GroupBy, Range, Source
from dbmine.core.plans import Plan, Run, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes

_BINS = Shape(
    bin="INTEGER", lower="DOUBLE", upper="DOUBLE", count="BIGINT", mean="DOUBLE", share="DOUBLE", missing="BIGINT"
)
# Bounds on the relative error of an edge, which is rounded to the column's type.
_ROUNDING, _FLOAT_ROUNDING = 4e-15, 2e-7


@table_function(shapes=[_BINS], pushes_down=True)
def histogram(
    source: Source,
    x: Annotated[str, "The column of numbers, dates or timestamps."],
    *,
    bins: Annotated[int, Range(1, 100_000), "How many bins."] = 10,
    method: Annotated[Literal["width", "frequency"], "What the bins have in common; see above."] = "width",
    group_by: GroupBy = None,
) -> Plan:
    """Count a column's values in bins.

    - `width`: bins of equal width from the least value to the greatest, the empty ones too
    - `frequency`: bins of nearly equal counts. Equal values are never parted, so there may be fewer.

    These are the bins of `discretize`: each holds its `lower` edge, and the last one its `upper` edge too.
    Those of a DATE fall on whole days, so it has no more bins than days.
    Each group has edges of its own. A constant column has one bin, and a column without values has none.
    Infinities count in the end bins, but edges and means come from the finite values.

    Returns:
        A row per bin, in order: `bin` (from 0), `lower`, `upper`, `count`, `mean` (NULL for an empty bin),
        `share` (of the values that are present) and `missing` (the rows with NULL or NaN, which are in no bin).
        For dates and timestamps, the edges and the mean are timestamps.

    Example:
        FROM dbmine.histogram('customers', 'income', bins := 5)
    """
    groups, column = source.pick(group_by), source.numeric(x)
    refuse_clashes(groups, _BINS.columns, "rename it in a SELECT")

    def algorithm(job: Job) -> pa.Table:
        from dbmine.families.statistics.description import bin_counts

        counts = bin_counts.by_width(job, column, bins) if method == "width" else bin_counts.by_frequency(job, bins)
        return counts.table(column)

    # Equal frequencies need the values in order, and Python sorts them several times faster.
    feeds: dict[str, tuple[str, ...]] = {"numbers": ("group_id", "x1")}
    if method == "width":
        feeds = {"slices": ("group_id", "minimum", "maximum", "count", "mean")}
    context = {"method": method, "bins": bins, "rounding": _FLOAT_ROUNDING if column.type == "FLOAT" else _ROUNDING}
    scans = 2 if method == "width" else 1
    return Run(
        "statistics/histogram.sql",
        context,
        source,
        (column,),
        feeds,
        algorithm,
        _BINS,
        groups,
        scans,
        tallied=("slices",),
    )
