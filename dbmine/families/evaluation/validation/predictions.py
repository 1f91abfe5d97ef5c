"""What a model says of some rows, and the measures of that."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.families.evaluation.measures.classification import ClassTotals, classification_measures
from dbmine.families.evaluation.measures.ranking import auc
from dbmine.families.evaluation.measures.regression import ErrorSums, regression_measures
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Floats, Form
from dbmine.models.scoring import Decision, Scorer

Measures = dict[str, float | None]
# Whether more is better, by whether the learner classifies.
METRICS = {
    True: {"accuracy": True, "error_rate": False}
    | dict.fromkeys(("kappa", "precision", "recall", "specificity", "f1", "auc"), True),
    False: {"mae": False, "mse": False, "rmse": False, "r2": True},
}
_BYTES_PER_ROW = 80
_BYTES_PER_SCORE = 16


class Predictions(NamedTuple):
    actual: NDArray[Any]
    predicted: NDArray[Any]
    weights: Floats
    scores: Floats  # a row for the positive class, or else for each class

    @classmethod
    def pooled(cls, parts: Sequence["Predictions"]) -> "Predictions":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


class Judge(NamedTuple):
    """Numbers classes alike in all folds, whichever of them a fold lacks. A regression has none."""

    classes: tuple[str, ...]
    positive: int | None
    is_weighted: bool

    @property
    def _scored(self) -> list[int]:
        return list(range(len(self.classes))) if self.positive is None else [self.positive]

    def require(self, rows: Dataset) -> None:
        nbytes = rows.count * (_BYTES_PER_ROW + _BYTES_PER_SCORE * len(self._scored))
        rows.job.require(nbytes, f"measuring {rows.count:,} rows", "sample the source")

    def predictions(self, form: Form, rows: Dataset) -> Predictions:
        """Those of the rows for which the model has one."""
        self.require(rows)
        scorer, scored = Scorer([form], replace(rows.schema, classes=self.classes)), self._scored
        known = {label: place for place, label in enumerate(self.classes)}
        places = np.array([known[label] for label in rows.schema.classes], np.int32)

        def predict(block: Block) -> Predictions:
            scores = scorer.score(block.numbers, block.codes)
            if self.classes:
                found = Predictions(places[block.target], Decision().classes(scores), block.weights, scores[scored])
            else:
                found = Predictions(block.target, scores[0], block.weights, scores[:0])
            is_scored = np.isfinite(scores).all(axis=0)
            return found if is_scored.all() else Predictions(*(array[..., is_scored] for array in found))

        def predict_all(blocks: Iterator[Block]) -> list[Predictions]:
            return list(map(predict, blocks))

        return Predictions.pooled(list(itertools.chain.from_iterable(rows.map(predict_all))))

    def measures(self, found: Predictions) -> Measures:
        weights = found.weights if self.is_weighted else None
        if not self.classes:
            with np.errstate(over="ignore", invalid="ignore"):
                sums = ErrorSums.of_rows(found.actual, found.predicted, weights)
            if not np.isfinite(astuple(sums)).all():
                raise DbmineError("the target or its errors are too large to square; scale it down")
            return regression_measures(sums)
        totals = ClassTotals.of_codes(found.actual, found.predicted, len(self.classes), weights)
        ranked = enumerate(found.scores) if self.positive is None else [(self.positive, found.scores[0])]
        areas = [auc(scores, found.actual == label, weights) for label, scores in ranked if totals.actual[label]]
        defined = [area for area in areas if area is not None]
        return classification_measures(totals, self.positive) | {"auc": statistics.fmean(defined) if defined else None}
