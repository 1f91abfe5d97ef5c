"""The classes of a logistic regression: which have an equation, and which never meet a level."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dbmine.core.errors import listing
from dbmine.families.learners.regression.gaps import complete_weights
from dbmine.families.learners.regression.likelihood import Outcomes, fit_likelihood, surveyed
from dbmine.families.learners.regression.products import Products
from dbmine.kernels.codes import tally_cells
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Fitted, Floats
from dbmine.tallies.labels import positive_class


def fit_logistic(data: Dataset, l2: float) -> Fitted:
    products, classes = surveyed(data), data.schema.classes
    cells = _complete_cells(data, products)
    counts = cells[-1].tolist()
    occurring = [place for place, count in enumerate(counts) if count]
    reference = occurring[0]
    if len(occurring) == 2:
        # The positive class goes by all rows of all groups, as it does in `predict`.
        totals = data.vocabulary.class_totals or dict(zip(classes, data.class_counts.tolist(), strict=True))
        pair = [classes[at] for at in occurring]
        reference = occurring[positive_class(pair, [totals[label] for label in pair]) == 0]
    outputs = np.array([place for place in occurring if place != reference], np.int64)
    never = (cells[:-1] == 0).T.astype(np.float64)
    outcomes = Outcomes(
        outputs,
        reference,
        np.log(cells[-1, outputs] / counts[reference]),
        never[reference] - never[outputs],
        products.weight,
        -sum(counts[place] * math.log(counts[place] / products.weight) for place in occurring),
    )
    fitted = fit_likelihood(data, products, outcomes, l2)
    if products.dropped and (lost := [classes[at] for at in np.flatnonzero(data.class_counts) if not counts[at]]):
        warning = f"no complete row has the class {listing(lost)}, so the model never predicts it"
        return replace(fitted, warnings=[*fitted.warnings, warning])
    return fitted


def _complete_cells(data: Dataset, products: Products) -> Floats:
    """The weight of each level in each class, and last that of the classes alone."""
    if products.cells is not None:
        return products.cells
    if not products.dropped:
        return np.vstack([*data.cells, data.class_counts * data.class_weights])
    starts = data.schema.starts

    def count(blocks: Iterator[Block]) -> Floats:
        cells = np.zeros((starts[-1] + 1, len(data.schema.classes)))
        for block in blocks:
            tally_cells(block.codes, starts, block.target, complete_weights(block), cells)
        return cells

    return data.total(count)
