"""The counts of a Poisson regression: their checks, and the parts of the likelihood that no slope changes."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.families.learners.regression.gaps import complete_weights
from dbmine.families.learners.regression.likelihood import Outcomes, fit_likelihood, surveyed
from dbmine.families.learners.regression.remote import Passes
from dbmine.kernels.regression.rows import count_constants
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Fitted, Floats
from dbmine.models.forms.linear.form import IMPOSSIBLE


def fit_poisson(data: Dataset, l2: float) -> Fitted:
    products, target = surveyed(data), data.schema.features.target
    if target.is_temporal:
        raise DbmineError(f'the target "{target.name}" is {target.type}, but counts are needed; use linear_regression')

    def add(blocks: Iterator[Block]) -> Floats:
        sums = np.zeros(3)
        for block in blocks:
            sums += count_constants(block.target, complete_weights(block) if products.dropped else block.weights)
        return sums

    sums = Passes(data, data.remote, products.terms).count_constants() if data.remote else data.total(add)
    saturated, factorials, negatives = sums.tolist()
    if negatives:
        raise DbmineError(
            f'the target "{target.name}" is negative in {negatives:,.0f} of {data.count:,} rows, '
            "but counts are needed; leave those rows out, or use linear_regression"
        )
    total = products.rounded.item(-1, 0)
    intercept = math.log(total / products.weight) if total else IMPOSSIBLE
    leanings = -1.0 * (products.rounded[-1:, products.terms.dense : -1] == 0)
    outcomes = Outcomes(
        np.zeros(1, np.int64),
        -1,
        np.array([intercept]),
        leanings,
        total,
        total * (1 - intercept),
        -saturated,
        factorials,
    )
    fitted = fit_likelihood(data, products, outcomes, l2)
    if not total:
        warning = f'"{target.name}" is 0 in every row, so the model predicts nothing else'
        return replace(fitted, warnings=[*fitted.warnings, warning])
    return fitted
