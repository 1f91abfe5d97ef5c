"""Scores rows with the models of all groups, whose classes and levels may differ, and decides on a class."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.models.form import Codes, Floats, Form
from dbmine.models.format import Model
from dbmine.models.schema import Schema
from dbmine.tallies.labels import level_order, positive_class

# Probabilities that agree to nine places tie, whichever way they were summed.
TIE_STEPS = 1e9


def common_schema(schemas: Sequence[Schema]) -> Schema:
    """One that has the classes and levels of them all."""
    if all(schema == schemas[0] for schema in schemas):
        return schemas[0]
    features = schemas[0].features
    classes = sorted(_union(schema.classes for schema in schemas), key=level_order(features.target))
    return Schema(features, tuple(classes), tuple(map(_union, zip(*(s.levels for s in schemas), strict=True))))


class Scorer:
    """Rows come in the codes of `schema`, and probabilities go by its classes, which include those of each form."""

    def __init__(self, forms: Sequence[Form], schema: Schema) -> None:
        if len({form.name for form in forms}) > 1:
            raise DbmineError("the groups have models of different forms; score with one kind at a time")
        self.forms, self.schema = forms, schema
        self._scoring = type(forms[0]).scoring(forms)
        self._own_codes = self._class_places = None
        if any(form.schema.levels != schema.levels for form in forms):
            self._own_codes = np.array([_entries(schema, form.schema) for form in forms], np.int32)
        if any(form.schema.classes != schema.classes for form in forms):
            self._class_places = np.array([_places(schema.classes, form.schema.classes) for form in forms]).T

    def score(self, numbers: Floats, codes: Codes, which: Codes | None = None) -> Floats:
        """As `Scoring` in models/form.py. By default all rows go to the first form."""
        which = np.zeros(numbers.shape[1], np.int32) if which is None else which
        scores = self._scoring(numbers, self._recoded(codes, which), which)
        if self._class_places is None:
            return scores
        return np.take_along_axis(np.vstack([scores, np.zeros(len(which))]), self._class_places.take(which, 1), 0)

    def reasons(self, numbers: Floats, codes: Codes, which: Codes, predicted: Codes) -> list[str]:
        codes, reasons = self._recoded(codes, which), np.empty(len(which), object)
        if self._class_places is not None:
            predicted = np.maximum(self._class_places[predicted, which], 0).astype(np.int32)
        for model in np.unique(which):
            rows = np.flatnonzero(which == model)
            reasons[rows] = self.forms[model].reasons(numbers.take(rows, 1), codes.take(rows, 1), predicted[rows])
        return list(reasons)

    def _recoded(self, codes: Codes, which: Codes) -> Codes:
        from dbmine.kernels.codes import recoded_by_row

        return codes if self._own_codes is None else recoded_by_row(codes, self.schema.starts, self._own_codes, which)


@dataclass(frozen=True)
class Decision:
    """The most probable class wins, and the first of equals; but with a threshold the positive one goes by that."""

    positive: int | None = None
    threshold: float | None = None

    @classmethod
    def of(cls, models: Sequence[Model], schema: Schema, positive: str | None, threshold: float | None) -> "Decision":
        counts = dict.fromkeys(schema.classes, 0.0)
        for model in models:
            for label, count in zip(model.form.schema.classes, model.class_counts.tolist(), strict=True):
                counts[label] += count
        place = positive_class(schema.classes, list(counts.values()), positive)
        if place is None and threshold is not None:
            raise DbmineError(f"threshold is for the positive class; of these {len(counts)}, name one as positive")
        return cls(place, threshold)

    def classes(self, probabilities: Floats) -> Codes:
        from dbmine.kernels.probabilities import most_probable

        if self.positive is None or self.threshold is None:
            return most_probable(probabilities, TIE_STEPS, -1)
        best = most_probable(probabilities, TIE_STEPS, self.positive)
        best[probabilities[self.positive] >= self.least_score] = self.positive
        return best

    @property
    def least_score(self) -> float:
        """The threshold, less what rounding may have taken from a probability that equals it."""
        return (self.threshold or 0) * (1 - 1e-12)


def _union(values: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(itertools.chain.from_iterable(values)))


def _places(texts: Sequence[str], known: Sequence[str]) -> list[int]:
    places = {text: place for place, text in enumerate(known)}
    return [places.get(text, -1) for text in texts]


def _entries(schema: Schema, own: Schema) -> list[int]:
    return list(itertools.chain.from_iterable(map(_places, schema.levels, own.levels)))
