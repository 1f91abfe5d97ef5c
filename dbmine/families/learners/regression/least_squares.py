"""Least squares from sums of products, which are taken again with twice the digits where too many would cancel."""

import itertools
import math
from fractions import Fraction

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.families.learners.regression import unshifted
from dbmine.families.learners.regression.design import (
    Solution,
    collinearity,
    criteria,
    estimated_terms,
    linear_form,
    solved,
)
from dbmine.families.learners.regression.products import Products, from_rows, from_tally, typical_centers
from dbmine.families.learners.regression.remote import Passes
from dbmine.kernels.compiling import Ints
from dbmine.kernels.regression.solving import Numbers, accumulate
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Fitted
from dbmine.models.forms.linear.report import Report
from dbmine.models.forms.linear.terms import terms_of

_MOST_CANCELLED = 1e5
_FEW_ROWS = 100  # for which the doubled digits cost nothing
# The shares of squares that count as none: in a term, in a penalised one, and in the residuals.
_REDUNDANT, _REDUNDANT_IN_RIDGE, _EXACT = 1e-20, 1e-28, 1e-31
_ONLY_OUTPUT = np.zeros(1, np.int64)
_TESTS = ("adjusted_r2", "residual_sd", "f_statistic", "df_model", "df_residual", "log_likelihood", "aic", "bic")


def fit_least_squares(data: Dataset, degree: int, l2: float, intercept: bool) -> Fitted:
    terms = terms_of(data.schema, degree)
    remote = Passes(data, data.remote, terms) if data.remote else None
    is_precise = data.count <= _FEW_ROWS and not remote
    if remote:
        products = remote.products(unshifted(data.problem, intercept))
    elif data.tallies and not is_precise:
        products = from_tally(data, terms)
    else:
        centers = typical_centers(data, terms) if intercept else np.zeros(terms.numbers + 1)
        products = from_rows(data, terms, centers, is_precise)
    order = estimated_terms(products, intercept)
    solution = _solved(data, products, order, l2)
    if not is_precise and (solution.cancelled > _MOST_CANCELLED or solution.gross > _MOST_CANCELLED * solution.left):
        if remote:
            products = remote.precise_products(products, intercept)
        else:
            products = from_rows(data, terms, products.means if intercept else products.centers, is_precise=True)
        solution = _solved(data, products, order, l2)

    squares = solution.left if solution.left > _EXACT * solution.gross else 0.0
    if l2:
        squares = max(squares - l2 * np.nansum(solution.estimates[0, 1:] ** 2), 0)
    statistics = _statistics(products, squares, None if l2 else solution.rank, intercept)
    errors = np.sqrt(solution.variances) * (math.nan if (sd := statistics["residual_sd"]) is None else sd)
    report = Report(_ONLY_OUTPUT, order, solution.estimates, errors, max(products.weight - solution.rank, 0))
    warnings = products.warnings + collinearity(products, order, solution, data.count - products.dropped)
    if sd is None and not l2:
        warnings.append("there are no more rows than terms, so there are no standard errors")
    return Fitted(linear_form(products, solution.slopes, report), statistics, warnings, products.dropped)


def _solved(data: Dataset, products: Products, order: Ints, l2: float) -> Solution:
    if not l2:
        return solved(data.job, products, products.sums, order, _REDUNDANT)
    sums = _penalty(products, l2)
    accumulate(sums.ravel(), products.sums.ravel())
    return solved(data.job, products, sums, order, _REDUNDANT_IN_RIDGE)


def _penalty(products: Products, l2: float) -> Numbers:
    """It is on the slopes of the plain powers, each of which mixes those of the centred ones."""
    terms, penalty = products.terms, np.zeros_like(products.sums)
    np.fill_diagonal(penalty[0, 0, 1:-1, 1:-1], l2)
    for number, high in itertools.product(range(terms.numbers), range(2, terms.degree + 1)):
        shift, first = -Fraction(products.centers[number]), number * terms.degree
        for low in range(1, high + 1):
            shares = (math.comb(high, k) * math.comb(low, k) * shift ** (high + low - 2 * k) for k in range(1, low + 1))
            if abs(exact := Fraction(l2) * sum(shares)) > 1e300:
                name = terms.schema.features.numbers[number].name
                raise DbmineError(f'the powers of "{name}" are too large to penalise; scale it down, or lower degree')
            doubled = complex(exact, exact - Fraction(float(exact)))
            penalty[0, 0, first + high, first + low] = doubled if np.iscomplexobj(penalty) else doubled.real
    return penalty


def _statistics(products: Products, squares: float, rank: int | None, intercept: bool) -> dict[str, float | None]:
    """`rank` is None for a penalised fit, whose terms do not count as whole degrees of freedom."""
    weight, total, shifted = products.weight, products.rounded.item(-1, -1), products.rounded.item(-1, 0)
    total -= shifted * (shifted / weight) if intercept else 0
    varies = total > 1e-14 * products.rounded.item(-1, -1)
    found = {"r2": max(1 - squares / total, 0) if varies else None, "rmse": math.sqrt(squares / weight)}
    found |= dict.fromkeys(_TESTS)
    if rank is None:
        return found
    model, freedom = rank - intercept, weight - rank
    found["df_model"], found["df_residual"] = model, max(freedom, 0)
    if freedom > 1e-9 * weight:
        found["residual_sd"] = math.sqrt(squares / freedom)
        if varies:
            found["adjusted_r2"] = 1 - squares / total * (weight - intercept) / freedom
        if squares and model:
            found["f_statistic"] = max(total - squares, 0) / model / (squares / freedom)
    if squares:
        found |= criteria(-weight / 2 * (math.log(2 * math.pi * squares / weight) + 1), rank, weight)
    return found
