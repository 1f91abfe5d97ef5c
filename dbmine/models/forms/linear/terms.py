"""The terms of a linear model: the intercept, the powers of each number, and every level of every category."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

from dbmine.models.schema import Schema

INTERCEPT = "(intercept)"
HIGHEST_DEGREE = 20


class Terms:
    def __init__(self, schema: Schema, degree: int) -> None:
        self.schema, self.degree = schema, degree
        self.numbers = len(schema.features.numbers)
        self.dense = 1 + self.numbers * degree  # how many come before the levels
        self.starts = self.dense + schema.starts  # each category's first, and the end
        self.count = int(self.starts[-1])
        # The terms of each feature, with the numbers first.
        bounds = [*range(1, self.dense, degree), *self.starts.tolist()]
        self.spans = list(itertools.starmap(slice, itertools.pairwise(bounds)))
        # All terms, in the order of their columns.
        self.order: NDArray[np.int64] = np.concatenate(
            [[0], *(np.arange(bounds[at], bounds[at + 1]) for at in schema.order)]
        )

    @functools.cached_property
    def names(self) -> list[str]:
        features, powers = self.schema.features, ["", *(f"^{power}" for power in range(2, self.degree + 1))]
        levels = zip(features.categories, self.schema.levels, strict=True)
        return [
            INTERCEPT,
            *(column.name + power for column in features.numbers for power in powers),
            *(f"{column.name} = {level}" for column, own in levels for level in own),
        ]


# The models of groups and folds mostly share their schema.
terms_of = functools.lru_cache(maxsize=8)(Terms)
