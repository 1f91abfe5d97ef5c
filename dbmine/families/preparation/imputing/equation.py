"""One column as the target of the others: what its model learns from, and how the model's guesses are entered."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.families.preparation.imputing.sheets import Cells, Margins, Sheet
from dbmine.learning.blocks import Block, Piece
from dbmine.learning.dataset import Dataset
from dbmine.learning.vocabulary import Vocabulary
from dbmine.models.form import Codes, Floats, Form
from dbmine.models.schema import Schema
from dbmine.models.scoring import Decision, Scorer
from dbmine.tallies.features import Features
from dbmine.tallies.labels import level_order

_MOST_SCORES = 1 << 17  # at once


class Equation:
    """Codes are those of `vocabulary`, which has all columns. Models see numbers with a variance of 1."""

    def __init__(self, target: Column, predictors: Sequence[Column], vocabulary: Vocabulary, margins: Margins) -> None:
        every, self._margins = vocabulary.features, margins
        others = tuple(column for column in predictors if column != target)
        numbers, categories = (tuple(c for c in kind if c in others) for kind in (every.numbers, every.categories))
        self._numbers = [every.numbers.index(column) for column in numbers]
        self._categories = [every.categories.index(column) for column in categories]
        self.target, self.place = target, (*every.numbers, *every.categories).index(target)
        self.inputs = self._numbers + [len(every.numbers) + place for place in self._categories]
        self.has_classes = self.place >= len(every.numbers)

        features = Features(target, self.has_classes, others, numbers, categories)
        texts = vocabulary.levels[self.place - len(every.numbers)] if self.has_classes else []
        levels = tuple(tuple(vocabulary.levels[place]) for place in self._categories)
        self._vocabulary = Vocabulary(features, texts, levels)
        # In their own order, as the first of equally probable classes wins.
        key = level_order(target)
        self._class_codes = np.array(sorted(range(len(texts)), key=lambda code: key(texts[code])), np.int32)
        self._schema = Schema(features, tuple(texts[code] for code in self._class_codes), levels)

    def dataset(self, data: Dataset, sheets: Sequence[Sheet], group: int) -> Dataset:
        """The rows in which the target is known."""

        def read(sheet: Sheet) -> Block:
            cells = sheet.read()
            rows = np.flatnonzero(~cells.gaps[self.place])
            inputs = self._inputs(cells, rows, np.array([group], np.int32))
            return Block(
                *inputs, cells.column(self.place)[rows], np.ones(len(rows)), np.empty((0, len(rows)), np.uint64)
            )

        pieces = [Piece(size, functools.partial(read, one)) for one in sheets if (size := int(one.known[self.place]))]
        problem = replace(data.problem, features=self._schema.features)
        return Dataset.gathered(data.job, problem, self._vocabulary, pieces)

    def scorer(self, forms: Sequence[Form]) -> Scorer:
        return Scorer(forms, self._schema)

    def guess(self, scorer: Scorer, cells: Cells, rows: NDArray[np.intp], groups: Codes, which: Codes) -> None:
        """Replace the target in these rows, each of which has its group, and its place among the scorer's forms."""
        column, step = cells.column(self.place), _MOST_SCORES // self._schema.outputs
        for part in (slice(start, start + step) for start in range(0, len(rows), step)):
            scores = scorer.score(*self._inputs(cells, rows[part], groups[part]), which[part])
            if self.has_classes:
                guesses = self._class_codes.take(Decision().classes(scores))
            else:
                ends = (table[self.place].take(groups[part]) for table in (self._margins.lows, self._margins.highs))
                guesses = scores[0].clip(*ends)
            column[rows[part]] = np.where(np.isnan(scores).any(axis=0), column[rows[part]], guesses)

    def _inputs(self, cells: Cells, rows: NDArray[np.intp], groups: Codes) -> tuple[Floats, Codes]:
        numbers = _picked(cells.numbers, self._numbers, rows)
        with np.errstate(over="ignore"):
            numbers *= self._margins.scales.take(groups, 1).take(self._numbers, 0)
        return numbers, _picked(cells.codes, self._categories, rows)


def _picked(matrix: NDArray[Any], places: Sequence[int], rows: NDArray[np.intp]) -> NDArray[Any]:
    picked = np.empty((len(places), len(rows)), matrix.dtype)
    for place, out in zip(places, picked, strict=True):
        matrix[place].take(rows, out=out, mode="clip")  # which, unlike the default, needs no buffer
    return picked
