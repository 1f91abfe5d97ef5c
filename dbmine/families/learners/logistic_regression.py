from dbmine.families.learners.regression import L2, likelihood_opening
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import learner
from dbmine.models.form import Fitted


@learner(classifies=True, opening=likelihood_opening, pushes_down=True)
def logistic_regression(data: Dataset, *, l2: L2 = 0.0) -> Fitted:
    """Fit a binary or multinomial logistic regression by maximum likelihood.

    Of two classes it gives the log odds of the positive one: true, else 1, else the rarer in all groups together. Of
    more, it gives those of each against the first that occurs. Categories, redundant terms, missing values and weights
    are treated as in `linear_regression`. Where terms separate the classes, `warnings` names those that have no finite
    slope. They have no figures in `coefficients`, and the others have their limits. The model still scores, with the
    large slopes that `description` marks as unbounded.

    `l2` is scikit-learn's `1 / C`: with more than two classes, it weighs on each class's slopes less their mean over
    the classes. With `class_weight` there are no standard errors, as the weights no longer count rows.

    Returns:
        A [model](../models.md), whose `description` is its equations. `statistics` has `deviance`, `null_deviance`,
        `pseudo_r2` (the share of the null deviance explained), `log_likelihood`, `aic`, `bic`, `df_model`,
        `df_residual` and `iterations`.

    Example:
        FROM dbmine.logistic_regression('customers', 'churned', exclude := ['customer_id'])
    """
    from dbmine.families.learners.regression.logistic import fit_logistic

    return fit_logistic(data, l2)
