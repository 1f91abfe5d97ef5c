"""What a model says of some rows, and the measures of that."""

import functools
import statistics
import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.families.evaluation.judging.scores import tallied_pieces
from dbmine.families.evaluation.measures.classification import ClassTotals, classification_measures
from dbmine.families.evaluation.measures.ranking import area_under
from dbmine.families.evaluation.measures.regression import ErrorSums, regression_measures, rough_center
from dbmine.learning.blocks import Block, Shelf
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
_MOST_SCORES = 1 << 17  # at once
_HELD_SHARE = 1 / 16
_MOST_HELD = 16 << 20


class Predictions(NamedTuple):
    actual: NDArray[Any]
    predicted: NDArray[Any]
    weights: Floats
    scores: Floats  # a row for the positive class, or else for each class


class Pool:
    """Gathers predictions from any thread. Beyond a few, they go to disk."""

    def __init__(self, job: Job) -> None:
        self.job, self.count = job, 0
        self._room = min(job.free_memory * _HELD_SHARE, _MOST_HELD)
        self._held: list[Predictions] = []
        self._bytes = 0
        self._filed: list[Callable[[], list[NDArray[Any]]]] = []
        self._lock = threading.Lock()

    def add(self, part: Predictions) -> None:
        with self._lock:
            self.count += len(part.actual)
            self._held.append(part)
            self._bytes += sum(array.nbytes for array in part)
            if self._bytes > self._room:
                self._filed.append(self._shelf.store(self._joined())[1])
                self._held, self._bytes = [], 0

    def parts(self) -> Iterator[Predictions]:
        for read in self._filed:
            self.job.report("measuring")
            yield Predictions(*read())
        if self._bytes:
            yield self._joined()

    def _joined(self) -> Predictions:
        if len(self._held) > 1:
            self._held = [Predictions(*(np.concatenate(arrays, axis=-1) for arrays in zip(*self._held, strict=True)))]
        return self._held[0]

    @functools.cached_property
    def _shelf(self) -> Shelf:
        file = self.job.scratch_file()
        weakref.finalize(self, file.close)
        return Shelf(file)


class Judge(NamedTuple):
    """Numbers classes alike in all folds, whichever of them a fold lacks. A regression has none."""

    classes: tuple[str, ...]
    positive: int | None
    is_weighted: bool

    @property
    def _scored(self) -> list[int]:
        return list(range(len(self.classes))) if self.positive is None else [self.positive]

    def predict(self, form: Form, rows: Dataset, pool: Pool) -> None:
        """Add those of the rows for which the model has a prediction."""
        scorer, scored = Scorer([form], replace(rows.schema, classes=self.classes)), self._scored
        known = {label: place for place, label in enumerate(self.classes)}
        places = np.array([known[label] for label in rows.schema.classes], np.int32)
        step = _MOST_SCORES // scorer.schema.outputs

        def predict(block: Block) -> Predictions:
            scores = scorer.score(block.numbers, block.codes)
            if self.classes:
                found = Predictions(places[block.target], Decision().classes(scores), block.weights, scores[scored])
            else:
                found = Predictions(block.target, scores[0], block.weights, scores[:0])
            is_scored = np.isfinite(scores).all(axis=0)
            return found if is_scored.all() else Predictions(*(array.compress(is_scored, -1) for array in found))

        def predict_all(blocks: Iterator[Block]) -> None:
            for block in blocks:
                for start in range(0, block.size, step):
                    rows = range(block.size)[start : start + step]
                    pool.add(predict(block if len(rows) == block.size else block.take(np.array(rows))))

        rows.map(predict_all)

    def measures(self, pool: Pool) -> Measures:
        if not self.classes:
            return regression_measures(_error_sums(pool))
        totals = np.zeros((3, len(self.classes)))
        for part in pool.parts():
            weights = part.weights if self.is_weighted else None
            totals += tuple(
                vars(ClassTotals.of_codes(part.actual, part.predicted, len(self.classes), weights)).values()
            )
        areas = [self._auc(pool, row, label) for row, label in enumerate(self._scored) if totals[0, label]]
        defined = [area for area in areas if area is not None]
        measures = classification_measures(ClassTotals(*totals), self.positive)
        return measures | {"auc": statistics.fmean(defined) if defined else None}

    def _auc(self, pool: Pool, row: int, label: int) -> float | None:
        def pieces() -> Iterator[list[NDArray[Any]]]:
            for part in pool.parts():
                yield [part.scores[row], part.actual == label, *[part.weights] * self.is_weighted]

        return area_under(tallied_pieces(pool.job, pool.count, pieces, (part.scores[row] for part in pool.parts())))


def _error_sums(pool: Pool) -> ErrorSums:
    sums, center = np.zeros(5), None
    with np.errstate(over="ignore", invalid="ignore"):
        for actual, predicted, weights, _ in pool.parts():
            center = rough_center(actual, weights) if center is None else center
            sums += tuple(vars(ErrorSums.of_rows(actual, predicted, weights, center)).values())
    if not np.isfinite(sums).all():
        raise DbmineError("the target or its errors are too large to square; scale it down")
    return ErrorSums(*sums.tolist())
