import math
from collections.abc import Mapping
from typing import Annotated, Any

from dbmine.core.parameters import Range
from dbmine.families.learners.regression import L2, remote_opening, unshifted
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import learner
from dbmine.learning.problem import Problem, Tally
from dbmine.models.form import Fitted
from dbmine.models.forms.linear.terms import HIGHEST_DEGREE

# SQL takes a sum for each pair of numeric terms and combination of levels. Beyond these, feeding the rows is faster.
_MOST_TERMS_IN_SQL = 10
_MOST_CELLS_IN_SQL = 2500
_LEVELS_ASSUMED = 50


def _opening(problem: Problem, options: Mapping[str, Any]) -> list[Tally] | None:
    if problem.source.is_remote:
        return remote_opening(problem, options["degree"], unshifted(problem, options["intercept"]))
    features = problem.features
    cells = math.prod(len(column.levels or ()) or _LEVELS_ASSUMED for column in features.categories)
    if len(features.numbers) * options["degree"] > _MOST_TERMS_IN_SQL or cells > _MOST_CELLS_IN_SQL:
        return None
    columns = (*features.category_names, "row_count", "present", "products", "centers")
    return [Tally("cross_products", columns, {"degree": options["degree"], "is_centered": options["intercept"]})]


@learner(classifies=False, opening=_opening, pushes_down=True)
def linear_regression(
    data: Dataset,
    *,
    degree: Annotated[int, Range(1, HIGHEST_DEGREE), "Each number enters with its powers up to this one."] = 1,
    l2: L2 = 0.0,
    intercept: Annotated[bool, "Without one, the first category keeps all its levels, and `r2` is about 0."] = True,
) -> Fitted:
    """Fit a linear, polynomial or ridge regression by least squares.

    A category has a term for each level but the first that occurs. A term that the earlier ones determine is named in
    `warnings` and left out. Rows with a missing or infinite feature are dropped, counted and warned of; in scoring,
    such a value or an unseen category gets the training mean of its terms. A weight counts as so many rows.
    `l2` is scikit-learn's `Ridge(alpha)`. Where rounding would cost more than five digits, the sums are taken again
    with twice as many.

    Returns:
        A [model](../models.md), whose `description` is its equation. `statistics` has `r2`, `adjusted_r2`, `rmse`,
        `residual_sd`, `f_statistic`, `df_model`, `df_residual`, `log_likelihood`, `aic` and `bic`.
        With `l2`, all but `r2` and `rmse` are NULL.

    Example:
        FROM dbmine.linear_regression('customers', 'spend', columns := ['months', 'complaints', 'plan'])
    """
    from dbmine.families.learners.regression.least_squares import fit_least_squares

    return fit_least_squares(data, degree, l2, intercept)
