from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Categorical, Columns, Exclude, FitOn, GroupBy, Source, Value
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind
from dbmine.transforms import imputation
from dbmine.transforms.transform import transformed


@table_function(shapes=[imputation.MEDIAN_FIT])
def impute(
    source: Source,
    method: Annotated[Literal["mean", "median", "mode", "constant"], "What fills a gap; see above."] = "mean",
    *,
    value: Annotated[str | None, Value, "For `constant`: what fills the gaps."] = None,
    constants: Annotated[
        dict[str, str] | None, Value, "Values for single columns, whatever the method: `{region: 'unknown', age: 0}`."
    ] = None,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    fit_on: FitOn = None,
    group_by: GroupBy = None,
) -> Plan:
    """Fill in missing values, which are NULL and NaN.

    - `mean`, `median`: that of the finite values for numbers, dates and timestamps, and the mode for categories
    - `mode`: the most frequent value of every column. Of several, the least; text and ENUMs compare by code point.
    - `constant`: `value`. By default a number goes to the numeric columns, an ISO date to dates and timestamps,
      true or false to BOOLEANs, and other text to the text columns and the ENUMs that have it.

    With `group_by`, a gap gets the statistic of its own group, such as the mean of its class. It stays NULL where
    the column, the group or `fit_on` has no value to go by.

    Present values never change, and neither do types, except to make room for a mean, a median or a constant with
    more decimals: integers become DOUBLE, and a DECIMAL gains up to six places. An integer beyond 2^53 is then an
    error. Name ids in `exclude` to keep them as they are, or in `categorical`. A DATE gets the nearest day.

    Returns:
        Every row of the source, in order, with the gaps of the chosen columns filled.

    Example:
        FROM dbmine.impute('customers', columns := ['age', 'income', 'region'])
    """
    groups, categories = source.pick(group_by), source.pick(categorical)
    fixed = {source.column(name): text for name, text in (constants or {}).items()}
    if method == "constant":
        if value is not None:
            suited = source.choose(columns, exclude, lambda column: imputation.suits(column, value), groups)
            fixed = dict.fromkeys(suited, value) | fixed
        elif columns or not fixed:
            raise DbmineError("method := 'constant' needs a value")
        if not fixed:
            raise DbmineError(f"no column of {source.label} suits the value '{value}'; name some in columns")
        return transformed("impute", imputation.filling("impute", fixed, exclude=exclude), source, None, ())
    if value is not None:
        raise DbmineError("value goes with method := 'constant'")
    chosen = source.choose(columns, exclude, _has_statistics, (*groups, *fixed))
    if not (chosen or fixed):
        raise DbmineError(f"no numeric or categorical column is left in {source.label}; see columns and exclude")
    for column in chosen:
        if not _has_statistics(column):
            raise DbmineError(f'column "{column.name}" is {column.type}, which has no {method}; name it in constants')
    methods = {c: method if c.kind is Kind.NUMERIC and c not in categories else "mode" for c in chosen}
    return transformed("impute", imputation.filling("impute", fixed, methods, exclude), source, fit_on, groups)


def _has_statistics(column: Column) -> bool:
    return column.kind in (Kind.NUMERIC, Kind.CATEGORICAL)
