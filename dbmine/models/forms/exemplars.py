"""Points with classes: centres, medoids or training rows. A row gets the class of the nearest."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.nearest_sql import NearestSql
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored
from dbmine.proximity.metric import REACH_SLACK, Metric, Term, Total
from dbmine.proximity.scaling import Scaling
from dbmine.proximity.search import Neighbours, Search

F = TypeVar("F", bound=Form)
_SHOWN = 100


@dataclass(frozen=True, eq=False)
class Nearest(Form):
    name = "exemplars"

    schema: Schema
    scaling: Scaling
    metric: Metric
    points: Floats  # scaled
    classes: NDArray[np.int64]  # the place of each point's class
    reach: float  # a row that is further from all points gets the first class

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        width = len(schema.features.columns)
        total = Total(stored.integers("total", 1, low=0, high=max(Total)).item())
        terms = stored.integers("terms", width, low=0, high=max(Term)).astype(np.int8)
        power, weights = stored.floats("power", 1, low=1).item(), stored.floats("weights", width, low=0)
        points = stored.floats("points", -1, width, special=True)
        stored.require(not np.isinf(points).any(), '"points" has an impossible value')
        classes = stored.integers("classes", len(points), low=0, high=len(schema.classes) - 1)
        reach = stored.floats("reach", 1, low=0, special=True).item()
        stored.require(reach >= 0, '"reach" has an impossible value')
        metric = Metric(total, power, terms, weights, bool(np.isnan(points).any()))
        return cls(schema, loaded_scaling(stored, width), metric, points, classes, reach)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        metric = self.metric
        numbers = {"total": int(metric.total), "power": metric.power, "reach": self.reach}
        return {
            **scaling_arrays(self.scaling),
            **{name: np.array([number]) for name, number in numbers.items()},
            "terms": metric.terms,
            "weights": metric.weights,
            "points": self.points,
            "classes": self.classes,
        }

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        def score(form: Self, points: Floats) -> Floats:
            found = form._nearest(points)
            places, distances = found.places[:, 0], found.distances[:, 0]
            is_near = (places >= 0) & (distances <= form.reach * (1 + REACH_SLACK))
            scores = certainly(np.where(is_near, np.append(form.classes, 0)[places], 0), form.schema.outputs)
            if form.reach == np.inf:
                scores[:, ~is_near] = np.nan
            return scores

        return by_model(forms, score)

    def verdict(self, sql: Spelling) -> str:
        labels = [sql.label(label) for label in self.schema.classes]
        nearest = NearestSql(sql, self.schema, self.scaling, self.metric)
        return nearest.label(self.points, [labels[place] for place in self.classes], self.reach, labels[0])

    def description(self) -> str:
        labels = self.schema.classes
        if len(self.points) > max(len(labels), 1) or len(labels) > _SHOWN:
            counts = np.bincount(self.classes, minlength=len(labels))
            lines = [
                f"{label}: {count:,} rows kept" for label, count in zip(labels[:_SHOWN], counts, strict=False) if count
            ]
        else:
            lines = [
                f"{labels[self.classes[place]]}: {self._facts(self.scaling.undo(self.points[[place]])[0])}"
                for place in np.argsort(self.classes, kind="stable")
            ]
        rule = f"within {self.reach:.6g}, and else {labels[0]}" if self.reach < np.inf else "of these"
        more = [f"and {len(labels) - _SHOWN:,} more"] * (len(labels) > _SHOWN)
        return "\n".join([f"A row gets the {self.schema.features.target.name} of the nearest {rule}:", *lines, *more])

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        places, distances = (found[:, 0].tolist() for found in self._nearest(as_points(numbers, codes)))
        facts = functools.cache(lambda place: self._facts(self.scaling.undo(self.points[place : place + 1])[0]))
        return [
            f"{distance:.3g} from the nearest point, {facts(place)}" if place >= 0 else "no point to compare it with"
            for place, distance in zip(places, distances, strict=True)
        ]

    def importance(self) -> Floats:
        """How far apart the classes lie in each column: the mean of its part in the distances between their middles."""
        middles = np.array(
            [self.metric.middle(self.points[self.classes == place]) for place in np.unique(self.classes)[:_SHOWN]]
        )
        parts = sum(
            (self.metric.parts(middles, middle[None]).sum(axis=0) for middle in middles),
            np.zeros(len(self.metric.terms)),
        )
        width = len(self.schema.features.numbers)
        return np.array([parts[place + width * (not is_number)] for is_number, place in self.schema.places.values()])

    def _nearest(self, rows: Floats) -> Neighbours:
        if not len(self.points):
            return Neighbours(np.full((len(rows), 1), -1), np.full((len(rows), 1), np.inf))
        return self._search.nearest(self.scaling.apply(rows), 1)

    @functools.cached_property
    def _search(self) -> Search:
        return Search(replace(self.metric, has_gaps=True), self.points)

    def _facts(self, point: Floats) -> str:
        width = len(self.schema.features.numbers)
        numbers = np.array([float(f"{value:.12g}" if abs(value) > 1e6 else f"{value:.6g}") for value in point[:width]])
        sizes = [len(texts) for texts in self.schema.levels]
        codes = np.where((point[width:] >= 0) & (point[width:] < sizes), np.round(point[width:]), -1).astype(np.int32)
        places = (place + width * (not is_number) for is_number, place in self.schema.places.values())
        return ", ".join(
            self.schema.fact(place, numbers[:, None], np.minimum(codes, np.array(sizes, np.int32) - 1)[:, None], 0)
            for place in places
        )


def by_model(forms: Sequence[F], score: Callable[[F, Floats], Floats]) -> Scoring:
    """From what gives one form's points a row for each of its classes. A row without any value gets NaN."""
    outputs = max(form.schema.outputs for form in forms)

    def scoring(numbers: Floats, codes: Codes, which: Codes) -> Floats:
        scores, points = np.zeros((outputs, len(which))), as_points(numbers, codes)
        for model in np.unique(which).tolist() if len(forms) > 1 else [0]:
            rows = np.flatnonzero(which == model) if len(forms) > 1 else slice(None)
            scores[: forms[model].schema.outputs, rows] = score(forms[model], points[rows])
        lacks_first = np.flatnonzero(np.isnan(points[:, 0]))
        scores[:, lacks_first[np.isnan(points[lacks_first]).all(axis=1)]] = np.nan
        return scores

    return scoring


def certainly(places: NDArray[np.integer], count: int) -> Floats:
    """The probabilities of `count` classes for rows that are sure to have these."""
    probabilities = np.zeros((count, len(places)))
    probabilities[places, np.arange(len(places))] = 1
    return probabilities


def as_points(numbers: Floats, codes: Codes) -> Floats:
    """What `Scoring` gets, as a row for each point. An infinity counts as missing."""
    columns = np.vstack([np.where(np.isfinite(numbers), numbers, np.nan), np.where(codes < 0, np.nan, codes)])
    return np.ascontiguousarray(columns.T)


def scaling_arrays(scaling: Scaling) -> dict[str, NDArray[Any]]:
    ladders = [scaling.ladders.get(axis, np.zeros(0)) for axis in range(len(scaling.shifts))]
    return {
        "shifts": scaling.shifts,
        "spreads": scaling.spreads,
        "logged": np.array(scaling.logged, float),
        "ladder_sizes": np.array([len(ladder) for ladder in ladders]),
        "ladders": np.concatenate(ladders),
    }


def loaded_scaling(stored: Stored, width: int) -> Scaling:
    shifts, spreads = stored.floats("shifts", width), stored.floats("spreads", width, low=5e-324)
    logged = stored.integers("logged", -1, low=0, high=width - 1)
    sizes = stored.integers("ladder_sizes", width, low=0, high=2**40)
    ladders = np.split(stored.floats("ladders", int(sizes.sum())), np.cumsum(sizes)[:-1])
    return Scaling(shifts, spreads, tuple(logged.tolist()), {at: own for at, own in enumerate(ladders) if len(own)})


FORM = Nearest
