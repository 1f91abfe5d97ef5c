from typing import Annotated, Literal

from dbmine.core.errors import DbmineError, needs_rows
from dbmine.core.parameters import Categorical, Columns, Exclude, FitOn, GroupBy, Range, Source, Value
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind, Table
from dbmine.families.preparation.imputing.planning import COHORTS, GUESSES, modelled
from dbmine.families.preparation.imputing.recipe import Choice, Recipe
from dbmine.transforms import imputation
from dbmine.transforms.transform import transformed


@table_function(shapes=[imputation.MEDIAN_FIT, COHORTS, GUESSES], pushes_down=True)
def impute(
    source: Source,
    method: Annotated[Literal["mean", "median", "mode", "constant", "model"], "What fills a gap; see above."] = "mean",
    *,
    value: Annotated[str | None, Value, "For `constant`: what fills the gaps."] = None,
    constants: Annotated[
        dict[str, str] | None, Value, "Values for single columns, whatever the method: `{region: 'unknown', age: 0}`."
    ] = None,
    predictors: Annotated[
        list[str] | None, "For `model`: the columns to go by. By default, all but identifiers and those in `exclude`."
    ] = None,
    classifier: Annotated[
        object, Choice, "For `model`: the learner for categories, or `{algorithm: 'c45', min_leaf: 20}` with options."
    ] = None,
    regressor: Annotated[object, Choice, "For `model`: the same for numbers."] = None,
    rounds: Annotated[int | None, Range(1, 100), "For `model`: how often each gap is guessed. By default, 3."] = None,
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
    - `model`: the most probable value, given the row's other columns

    For `model`, gaps start at the mean or mode. In each round, column by column, a model is fitted on the rows that
    have the value, with the latest guesses in the other columns, and guesses anew. Categories get `c45`, with a
    2,000th of the rows as `min_leaf`. Numbers get `linear_regression`, with a ridge penalty below 20 rows per term.
    Models see numbers scaled to a variance of 1, and a guess stays within the range of the known values. Identifiers
    and text of over 1,000 values are no predictors. The mean or mode stands in for them, for a column with values in
    fewer than three rows, and where no predictor varies. Name in `exclude` a column that you will later predict, or
    the guesses give it away.

    With `group_by`, a gap gets the statistic of its own group, such as the mean of its class. It stays NULL where
    the column, the group or `fit_on` has no value to go by.

    Present values never change, and neither do types, except to make room for a mean, a median or a constant with
    more decimals: integers become DOUBLE, and a DECIMAL gains up to six places. An integer beyond 2^53 is then an
    error. Name ids in `exclude` to keep them as they are, or in `categorical`. A DATE gets the nearest day.

    In a warehouse there is no `model`, and lists, structs, maps and BLOBs cannot be filled.

    Returns:
        Every row of the source, in order, with the gaps of the chosen columns filled.

    Example:
        FROM dbmine.impute('customers', columns := ['age', 'income', 'region'])
    """
    groups, categories = source.pick(group_by), source.pick(categorical)
    fixed = {source.column(name): text for name, text in (constants or {}).items()}
    for_model = {"predictors": predictors, "classifier": classifier, "regressor": regressor, "rounds": rounds}
    for name, given in for_model.items():
        if given is not None and method != "model":
            raise DbmineError(f"{name} goes with method := 'model'")
    if method == "constant":
        if value is not None:
            suited = source.choose(columns, exclude, lambda column: imputation.suits(source, column, value), groups)
            fixed = dict.fromkeys(suited, value) | fixed
        elif columns or not fixed:
            raise DbmineError("method := 'constant' needs a value")
        if not fixed:
            raise DbmineError(f"no column of {source.label} suits the value '{value}'; name some in columns")
        transform = imputation.filling("impute", fixed, exclude=exclude, source=source)
        return transformed("impute", transform, source, None, ())
    if value is not None:
        raise DbmineError("value goes with method := 'constant'")
    chosen = source.choose(columns, exclude, _has_statistics, (*groups, *fixed))
    if not (chosen or fixed):
        raise DbmineError(f"no numeric or categorical column is left in {source.label}; see columns and exclude")
    for column in chosen:
        if not _has_statistics(column):
            raise DbmineError(f'column "{column.name}" is {column.type}, which has no {method}; name it in constants')

    def statistic(column: Column, of_numbers: str) -> str:
        return of_numbers if column.kind is Kind.NUMERIC and column not in categories else "mode"

    if method != "model":
        transform = imputation.filling(
            "impute", fixed, {c: statistic(c, method) for c in chosen}, exclude, source=source
        )
        return transformed("impute", transform, source, fit_on, groups)
    if source.is_remote or (fit_on and fit_on.is_remote):
        raise needs_rows("method := 'model'")
    inputs = _predictors(source, fit_on, predictors, exclude, groups)
    methods = {c: statistic(c, "mean") for c in source.columns if c in chosen or c in inputs}
    transform = modelled(
        Recipe.of(classifier, regressor, rounds), fixed, methods, filled=chosen, predictors=inputs,
        trusted=(*source.pick(predictors), *categories), fit_on=fit_on, exclude=exclude,
    )  # fmt: skip
    return transformed("impute", transform, source, fit_on, groups)


def _predictors(
    source: Table, fit_on: Table | None, named: list[str] | None, exclude: list[str] | None, groups: tuple[Column, ...]
) -> tuple[Column, ...]:
    if named is None:
        offered = source.choose(None, exclude, _has_statistics, groups)
        return tuple(column for column in offered if (fit_on or source).find(column.name))
    for column in source.pick(named):
        if not _has_statistics(column):
            raise DbmineError(f'the predictor "{column.name}" is {column.type}, but numbers or categories are needed')
    return tuple(column for column in source.pick(named) if column not in groups)


def _has_statistics(column: Column) -> bool:
    return column.kind in (Kind.NUMERIC, Kind.CATEGORICAL)
