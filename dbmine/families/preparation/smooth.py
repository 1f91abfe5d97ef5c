from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Columns, Exclude, FitOn, GroupBy, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.transforms.binning import (
    SMOOTHED,
    Binning,
    Bins,
    Method,
    Significance,
    Target,
    bin_smoothing,
    line_smoothing,
)
from dbmine.transforms.transform import numeric_columns, transformed


@table_function(shapes=[SMOOTHED])
def smooth(
    source: Source,
    method: Annotated[Literal["mean", "median", "boundary", "regression"], "What replaces a value."] = "mean",
    *,
    bins: Bins = None,
    binning: Annotated[Method, "How to find the bins, as in `discretize`."] = "frequency",
    target: Target = None,
    significance: Significance = None,
    against: Annotated[str | None, "For `regression`: the column, such as a time, that the lines follow."] = None,
    columns: Columns = None,
    exclude: Exclude = None,
    fit_on: FitOn = None,
    group_by: GroupBy = None,
) -> Plan:
    """Take the noise out of numeric columns, by bins or by regression.

    - `mean`, `median`: those of the value's bin
    - `boundary`: the nearer of the least and greatest value in its bin, and the least if both are as near
    - `regression`: the height of the column's least-squares line against the column `against`.
      The line is flat if that is constant.

    Missing values stay missing. Bins and lines come from the finite values, and infinities stay infinite.
    Values beyond those of `fit_on` belong to the end bins. A value is kept as it is if `fit_on` had none
    in its bin, or if `against` is missing or infinite in its row.

    Returns:
        Every row of the source, in order, with the chosen columns as DOUBLE, or dates and times as timestamps.

    Example:
        FROM dbmine.smooth('customers', 'median', bins := 10, columns := ['income', 'spend'])
    """
    groups = source.pick(group_by)
    if method != "regression":
        if against is not None:
            raise DbmineError("against goes with method := 'regression'")
        rule = Binning.checked(binning, bins, target, significance)
        chosen = numeric_columns(source, fit_on, columns, exclude, [*groups, *rule.reserved(source)])
        return transformed("smooth", bin_smoothing(chosen, rule, method), source, fit_on, groups)
    if against is None:
        raise DbmineError("'regression' needs against := the numeric column that the lines follow")
    if (bins, binning, target, significance) != (None, "frequency", None, None):
        raise DbmineError("'regression' makes no bins; leave out bins, binning, target and significance")
    along = source.numeric(against)
    chosen = numeric_columns(source, fit_on, columns, exclude, [*groups, along])
    return transformed("smooth", line_smoothing("smooth", chosen, along), source, fit_on, groups)
