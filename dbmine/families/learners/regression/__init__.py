"""How the regressions are fitted: all solve normal equations made of sums of products, once or at each Newton step."""

from collections.abc import Mapping
from typing import Annotated, Any

from dbmine.core.parameters import Range
from dbmine.learning.problem import Problem, Tally

L2 = Annotated[
    float,
    Range(0),
    """Adds this times the squared slopes to the deviance, which for least squares is the sum of squared residuals. The
    intercept is free, and columns are not scaled. A penalised model has no standard errors or p-values.""",
]

_MOST_CROSSED_TERMS = 32  # whose products a warehouse sums side by side


def remote_opening(problem: Problem, degree: int, uncentered: list[str]) -> list[Tally]:
    """`uncentered` are names in `training`."""
    terms = len(problem.features.numbers) * degree + 2
    context = {"degree": degree, "uncentered": uncentered}
    return [Tally("products", context=context, width=terms * (terms + 3) // 2)] if terms <= _MOST_CROSSED_TERMS else []


def likelihood_opening(problem: Problem, _options: Mapping[str, Any]) -> list[Tally] | None:
    return remote_opening(problem, 1, ["target"]) if problem.source.is_remote else None


def unshifted(problem: Problem, intercept: bool) -> list[str]:
    """Least squares without an intercept cannot shift a column."""
    return [] if intercept else [*problem.features.number_names, "target"]
