from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Columns, Exclude, FitOn, GroupBy, Prefix, Range, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.transforms.projection import COMPONENTS, PROJECTION_FIT, described, projection
from dbmine.transforms.transform import numeric_columns, transformed


@table_function(shapes=[PROJECTION_FIT, COMPONENTS], pushes_down=True)
def pca(
    source: Source,
    components: Annotated[int, Range(1), "How many to keep; at most the number of columns."] = 2,
    *,
    scale: Annotated[
        Literal["none", "zscore"], "`zscore` first divides each column by its population standard deviation."
    ] = "none",
    output: Annotated[Literal["rows", "components"], "The rows with their scores, or the components."] = "rows",
    columns: Columns = None,
    exclude: Exclude = None,
    fit_on: FitOn = None,
    group_by: GroupBy = None,
    prefix: Prefix = "",
) -> Plan:
    """Project numeric columns on the directions in which they vary most: principal component analysis.

    Columns are centred but by default not scaled, as in scikit-learn; where their units differ, use
    `scale := 'zscore'`. Dates and timestamps count seconds, and infinite ones are missing. The components are the
    unit eigenvectors of the sample covariance matrix, by descending variance, and a row's score is the sum
    of its centred values times their loadings. A component's largest loading is positive, or the first
    column's among equally large ones. Components of equal variance are defined only up to a rotation among
    themselves.

    A missing value stands at its column's mean, in the fit and in the scores, so every row gets scores.
    The fit treats an infinite value likewise, but to score its row is an error. A constant or empty column
    has the loading 0. Where the rows span too few dimensions, the remaining components have variance,
    loadings and scores of 0; `variance_ratio` is NULL if nothing varies.

    Returns:
        Every row of the source, in order, with `pc1`, `pc2`... added.
        With `output := 'components'`: `component` (from 1), `variance`, `variance_ratio` (its share of all
        columns' variance), and `loadings`, a MAP by column name.

    Example:
        FROM dbmine.pca('customers', columns := ['age', 'income', 'months', 'spend'], scale := 'zscore')
    """
    groups = source.pick(group_by)
    chosen = numeric_columns(source, fit_on, columns, exclude, groups, jointly=True)
    if components > len(chosen):
        raise DbmineError(f"components must be at most the number of columns, {len(chosen)}, not {components}")
    if output == "components":
        refuse_clashes(groups, COMPONENTS.columns, "rename it")
        table = fit_on or source
        fitted = tuple(table.numeric(column.name) for column in chosen)
        return described(table, table.pick(group_by), fitted, components, scale == "zscore")
    names = [f"{prefix}pc{number}" for number in range(1, components + 1)]
    refuse_clashes(source.columns, names, "give the added columns a prefix := '...'")
    return transformed("pca", projection("pca", chosen, names, scale == "zscore"), source, fit_on, groups)
