"""Data and a toy learner that the tests of cross_validate and compare_models share."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
import pytest

from dbmine.core.parameters import Range
from dbmine.core.registry import FUNCTIONS
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import LEARNERS, learner
from dbmine.models.form import Fitted, Form

NUMBERS = ["a", "b", "c"]


def mixed_frame(count=240, seed=0):
    """`two` and `three` are classes, and `amount` is a number."""
    chance = np.random.default_rng(seed)
    frame = pd.DataFrame(chance.normal(size=(count, 3)), columns=NUMBERS)
    signal = frame.a - frame.b / 2 + chance.normal(size=count)
    return frame.assign(
        two=np.where(signal > 0.5, "yes", "no"),
        three=np.digitize(signal, [-1, 1]),
        amount=signal,
        w=chance.integers(1, 4, count),
        patient=chance.integers(0, count // 6, count),
    )


@dataclass
class Neighbours(Form):
    name = "neighbours"
    load = arrays = description = reasons = importance = None

    schema: object
    rows: object
    k: int

    @classmethod
    def scoring(cls, forms):
        (form,) = forms

        def score(numbers, _codes, _which):
            distances = np.square(numbers[:, :, None] - form.rows.numbers[:, None, :]).sum(axis=0)
            votes = form.rows.target[distances.argsort(axis=1)[:, : form.k]]
            return np.array([(votes == label).mean(axis=1) for label in range(len(form.schema.classes))])

        return score


@pytest.fixture
def fits():
    """Declares the learner `nearest`, and lists the datasets that it is given."""
    seen = []

    @learner(classifies=True)
    def nearest(data: Dataset, *, k: Annotated[int, Range(1), "How many rows vote."] = 1) -> Fitted:
        """Let the nearest rows vote.

        Returns:
            A model.

        Example:
            FROM dbmine.nearest('customers', 'churned')
        """
        seen.append((data.schema, rows := data.whole("sample the source")))
        return Fitted(Neighbours(data.schema, rows, k))

    del FUNCTIONS["nearest"]
    yield seen
    del LEARNERS["nearest"]
