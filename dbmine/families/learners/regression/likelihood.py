"""What logistic and Poisson regression share: from the best intercepts to the model, its figures and its warnings."""

from typing import NamedTuple

import numpy as np

from dbmine.families.learners.regression.design import (
    collinearity,
    criteria,
    estimated_terms,
    linear_form,
    named,
    solved,
)
from dbmine.families.learners.regression.newton import MOST_PASSES, Objective, Optimum
from dbmine.families.learners.regression.products import Products, from_rows, require_room, typical_centers
from dbmine.families.learners.regression.remote import Passes
from dbmine.kernels.compiling import Ints
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Fitted, Floats
from dbmine.models.forms.linear.form import IMPOSSIBLE
from dbmine.models.forms.linear.report import Report
from dbmine.models.forms.linear.terms import terms_of

_REDUNDANT = 1e-11
_GAIN_PER_ROW = 1e-15  # below which the fit has converged
_FEWEST_ROWS = 100
# A level that never has an outcome starts this far out. Newton's method would take a pass for each unit.
_FAR = 30.0


class Outcomes(NamedTuple):
    """What is known of the target before any slope is."""

    outputs: Ints  # the form's output for each equation
    reference: int  # the class that has no equation, or -1 for counts
    intercepts: Floats  # of the model without other terms
    leanings: Floats  # [equation, level]: -1 where the level's slope must fall without end, 1 where rise, or else 0
    size: float  # the weight of the rows, or their total count
    null_loss: float  # of `Objective` at the intercepts
    least_loss: float = 0.0  # of a model that fits each row exactly
    constant: float = 0.0  # what minus the log-likelihood has beside the loss


def surveyed(data: Dataset) -> Products:
    """The target is left as it is."""
    terms = terms_of(data.schema, 1)
    if data.remote:
        return Passes(data, data.remote, terms).products(["target"])
    centers = typical_centers(data, terms)
    centers[-1] = 0
    return from_rows(data, terms, centers)


def fit_likelihood(data: Dataset, products: Products, outcomes: Outcomes, l2: float) -> Fitted:
    terms, rows, warnings = products.terms, data.count - products.dropped, list(products.warnings)
    free = listed = estimated_terms(products)
    require_room(data, terms, len(outcomes.outputs))
    if not l2:
        plain = solved(data.job, products, products.sums, listed, _REDUNDANT)
        if plain.rank < len(listed):
            free = listed[~np.isnan(plain.estimates[0, listed])]
            warnings += collinearity(products, listed, plain, rows)
    optimum = _optimum(data, products, outcomes, free, l2)

    estimates, errors = optimum.slopes.copy(), np.sqrt(optimum.variances)
    estimates[:, 0] -= estimates[:, 1 : terms.dense] @ products.centers[:-1]
    if len(free) < len(listed):
        estimates[:, np.setdiff1d(listed, free)] = np.nan
    if l2 or data.costs is not None or not optimum.has_converged:
        errors.fill(np.nan)
    if not optimum.has_converged:
        warnings.append(f"no convergence in {MOST_PASSES} iterations, so there are no standard errors; raise l2")
    if optimum.is_unbounded.any():
        errors[optimum.is_unbounded] = np.inf
        warnings.append(
            f"separation: there is no finite slope, and so no p-value, for "
            f"{named(terms, free, optimum.is_unbounded)}, as some rows can be predicted with certainty; "
            "the model still scores, and l2 would keep the slopes finite"
        )
    slopes = np.zeros((terms.schema.outputs, terms.count))
    if outcomes.reference >= 0:
        slopes[:, 0], slopes[outcomes.reference, 0] = IMPOSSIBLE, 0
    slopes[outcomes.outputs] = optimum.slopes
    report = Report(outcomes.outputs, listed, estimates, errors, reference=outcomes.reference)
    form = linear_form(products, slopes, report, is_logged=outcomes.reference < 0)
    statistics = _statistics(outcomes, optimum, None if l2 else len(free) * len(outcomes.outputs), products.weight)
    return Fitted(form, statistics, warnings, products.dropped)


def _optimum(data: Dataset, products: Products, outcomes: Outcomes, free: Ints, l2: float) -> Optimum:
    terms, start = products.terms, np.zeros((len(outcomes.outputs), products.terms.count))
    start[:, 0] = outcomes.intercepts
    if not len(start) or not outcomes.size:  # one class, or only zeros
        return Optimum(start, start * np.nan, np.zeros(start.shape, np.bool_), outcomes.null_loss, 0, True)
    if not l2 and outcomes.leanings.any():
        levels = free[free >= terms.dense]
        start[:, levels] = _FAR * outcomes.leanings[:, levels - terms.dense]
    objective = Objective(data, products, free, outcomes.outputs[: len(start) * (outcomes.reference >= 0)], l2)
    tolerance = _GAIN_PER_ROW * outcomes.size * (1 + _FEWEST_ROWS / (data.count - products.dropped))
    return objective.minimum(start, tolerance)


def _statistics(outcomes: Outcomes, optimum: Optimum, rank: int | None, weight: float) -> dict[str, float | None]:
    deviance, null = (max(0, 2 * (loss - outcomes.least_loss)) for loss in (optimum.loss, outcomes.null_loss))
    return {
        "deviance": deviance,
        "null_deviance": null,
        "pseudo_r2": max(1 - deviance / null, 0) if null > 1e-12 * abs(outcomes.least_loss) else None,
        **criteria(-optimum.loss - outcomes.constant, rank, weight),
        "df_model": None if rank is None else rank - len(outcomes.outputs),
        "df_residual": None if rank is None else max(weight - rank, 0),
        "iterations": optimum.passes,
    }
