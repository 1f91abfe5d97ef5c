"""The terms that a regression estimates, their solution, and the model that is made of it."""

import functools
import math
from typing import NamedTuple

import numpy as np

from dbmine.core.errors import listing
from dbmine.core.jobs import Job
from dbmine.families.learners.regression.products import Products
from dbmine.kernels.compiling import Flags, Ints
from dbmine.kernels.regression.solving import Numbers, solve
from dbmine.kernels.regression.summary import about_means
from dbmine.models.form import Floats
from dbmine.models.forms.linear.form import Linear
from dbmine.models.forms.linear.report import Report
from dbmine.models.forms.linear.terms import Terms

# A little more than the relative error of a value that was computed and stored in such a column.
_FLOAT_GRAIN, _DOUBLE_GRAIN = 8e-8, 1.5e-16


class Solution(NamedTuple):
    figures: Floats  # the four properties below, which are [output, term]; all but `slopes` in the columns' units
    left: float  # the target's squares that the terms leave
    gross: float  # the squares that cancelled to that
    cancelled: float  # the greatest such ratio among the terms
    rank: int

    @property
    def slopes(self) -> Floats:
        return self.figures[0, ...]

    @property
    def estimates(self) -> Floats:
        """NaN for a redundant term."""
        return self.figures[1, ...]

    @property
    def variances(self) -> Floats:
        """For residuals of variance 1, and without the redundant terms."""
        return self.figures[2, ...]

    @property
    def vagueness(self) -> Floats:
        """The least that the redundant terms would add to the variances."""
        return self.figures[3, ...]


def estimated_terms(products: Products, intercept: bool = True) -> Ints:
    """In the columns' order: all but the levels without rows, and the first of each category that has any."""
    terms = products.terms
    if terms.count == terms.dense:
        return terms.order if intercept else terms.order[1:]
    is_used = products.rounded[:, 0] > 0
    is_used[: terms.dense], is_used[0] = True, intercept
    for span in terms.spans[terms.numbers + (not intercept) :]:
        is_used[span.start + is_used[span].argmax()] = False
    return terms.order.compress(is_used[terms.order])


def solved(job: Job, products: Products, sums: Numbers, order: Ints, tolerance: float) -> Solution:
    terms = products.terms
    solution = Solution(*solve(sums, order, products.centers, terms.degree, _grains(terms), tolerance, job.stop))
    if job.stop[0]:
        job.report("solving")  # which raises
    return solution


def linear_form(products: Products, slopes: Floats, report: Report, is_logged: bool = False) -> Linear:
    terms = products.terms
    classes = len(report.outputs) + 1 if report.reference >= 0 else 0
    summary = about_means(products.rounded, products.centers, slopes, terms.degree, terms.starts, classes)
    return Linear(terms.schema, terms, slopes, *summary, report, is_logged)


def named(terms: Terms, order: Ints, is_chosen: Flags) -> str:
    """The terms that are chosen in any equation."""
    return listing(terms.names[term] for term in order[is_chosen[:, order].any(axis=0)].tolist())


def collinearity(products: Products, order: Ints, solution: Solution, rows: int) -> list[str]:
    if not (count := len(order) - solution.rank):
        return []
    names = named(products.terms, order, np.isnan(solution.estimates))
    finding = f"{names} {'is' if count == 1 else 'are'} constant or collinear with earlier terms, and left out"
    if len(order) > rows:
        finding += f"; there are more terms ({len(order):,}) than rows ({rows:,}), so use fewer columns or set l2"
    return [finding]


def criteria(log_likelihood: float, rank: int | None, weight: float) -> dict[str, float | None]:
    """`rank` is None for a penalised fit."""
    aic, bic = (None if rank is None else cost * rank - 2 * log_likelihood for cost in (2, math.log(weight)))
    return {"log_likelihood": log_likelihood, "aic": aic, "bic": bic}


@functools.lru_cache(maxsize=8)
def _grains(terms: Terms) -> Floats:
    numbers = terms.schema.features.numbers
    return np.array([_FLOAT_GRAIN if column.type == "FLOAT" else _DOUBLE_GRAIN for column in numbers], np.float64)
