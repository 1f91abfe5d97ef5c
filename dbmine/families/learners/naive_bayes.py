from collections.abc import Mapping
from typing import Annotated, Any

from dbmine.core.parameters import Range
from dbmine.families.learners.bayes import NUMBERS_AT_ONCE
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import learner
from dbmine.learning.problem import Problem, Tally
from dbmine.models.form import Fitted

# Beyond this many columns, DuckDB takes longer to plan the tallies than Python to make them.
_WIDEST_IN_SQL = 100


def _opening(problem: Problem, _options: Mapping[str, Any]) -> list[Tally] | None:
    if problem.source.is_remote:
        names = problem.features.number_names[:NUMBERS_AT_ONCE]
        return [Tally("moments", context={"names": names}, width=3 * len(names))] if names else []
    if len(problem.features.columns) > _WIDEST_IN_SQL:
        return None
    moments = Tally("class_moments", ("name", "label", "center", "weight", "shifted", "squares"))
    return [moments] if problem.features.numbers else []


@learner(classifies=True, opening=_opening, pushes_down=True)
def naive_bayes(
    data: Dataset,
    *,
    laplace: Annotated[float, Range(0), "Added to the count of every value of a category in every class."] = 1.0,
) -> Fitted:
    """Fit a naive Bayes classifier to numbers and categories together.

    The priors are the classes' plain shares. A number is Gaussian in each class, with the mean and the population
    variance of its values there. Where those n values are all equal, or none, it gets the variance of the whole column
    over n + 1, so no change of units changes the model. A missing, infinite or unseen value is skipped, in fitting and
    in scoring, and its row is kept.

    Returns:
        A [model](../models.md). `description` has the priors, each mean ± standard deviation, and each value's
        probability within each class.

    Example:
        FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id'])
    """
    from dbmine.families.learners.bayes.fitting import fit_bayes

    return fit_bayes(data, laplace)
