from dbmine.families.learners.regression import L2, likelihood_opening
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import learner
from dbmine.models.form import Fitted


@learner(classifies=False, opening=likelihood_opening, pushes_down=True)
def poisson_regression(data: Dataset, *, l2: L2 = 0.0) -> Fitted:
    """Fit a Poisson regression, in which the logarithm of an expected count is linear.

    The target must not be negative, and need not be whole. For counts over unequal exposures, give count / exposure as
    the target and the exposure as `weight`: the terms and their standard errors are those of a model with an offset.
    Categories, redundant terms and missing values are treated as in `linear_regression`. `warnings` names the terms
    that have no finite slope, such as a level with only zeros. `l2` is scikit-learn's `alpha` times the rows' weight.

    Returns:
        A [model](../models.md) that predicts the expected count, with the `statistics` of `logistic_regression`.
        If `deviance` is far above `df_residual`, the counts vary more than a Poisson's, and the standard errors are
        too small.

    Example:
        FROM dbmine.poisson_regression('customers', 'complaints', columns := ['months', 'spend', 'plan'])
    """
    from dbmine.families.learners.regression.poisson import fit_poisson

    return fit_poisson(data, l2)
