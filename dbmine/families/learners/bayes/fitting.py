"""From tallies to priors, Gaussians and smoothed tables."""

import numpy as np

from dbmine.families.learners.bayes.moments import class_moments
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Fitted, Floats
from dbmine.models.forms.bayes import Bayes

# A class has no spread of its own if its variance is less than this share of the feature's.
_NO_SPREAD = 1e-9


def fit_bayes(data: Dataset, laplace: float) -> Fitted:
    counts = data.class_counts * data.class_weights
    nothing = np.zeros((0, len(counts)))
    means, deviations = _gaussians(data) if data.schema.features.numbers else (nothing, nothing)
    likelihoods = np.concatenate([nothing, *(_shares(cells + laplace) for cells in data.cells if len(cells))])
    form = Bayes(data.schema, counts / counts.sum(), means, deviations, likelihoods)
    return Fitted(form, {"classes": int(np.count_nonzero(counts))})


def _gaussians(data: Dataset) -> tuple[Floats, Floats]:
    moments = class_moments(data)
    weights, variances, overall = moments.weights[:, :-1], moments.variances[:, :-1], moments.variances[:, -1:]
    means = np.where(weights > 0, moments.means[:, :-1], moments.means[:, -1:])
    return means, np.sqrt(np.where(variances > _NO_SPREAD * overall, variances, overall / (weights + 1)))


def _shares(cells: Floats) -> Floats:
    totals = cells.sum(axis=0)
    shares: Floats = np.divide(cells, totals, out=np.full_like(cells, 1 / len(cells)), where=totals > 0)
    return shares
