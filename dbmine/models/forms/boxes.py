"""Boxes in a few columns. A row gets the first class whose boxes hold it. Noise comes first, and has none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.forms.exemplars import as_points, by_model, certainly
from dbmine.models.schema import Schema, shown_value
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored

_SHOWN = 100


@dataclass(frozen=True, eq=False)
class Area:
    axes: NDArray[np.int64]
    bounds: Floats  # for each box and axis: the least value within, and the least beyond

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        values, found = points[:, self.axes], np.zeros(len(points), bool)
        for box in self.bounds:
            found |= ((values >= box[:, 0]) & (values < box[:, 1])).all(axis=1)
        return found

    def description(self, columns: Sequence[Column]) -> str:
        boxes = [
            " and ".join(map(_shown_range, [columns[axis] for axis in self.axes], box)) for box in self.bounds.tolist()
        ]
        return boxes[0] if len(boxes) == 1 else " or ".join(f"({box})" for box in boxes)

    def condition(self, sql: Spelling) -> str:
        def within(axis: int, span: list[float]) -> str:
            return f"{sql.double(axis)} >= {sql.constant(span[0])} AND {sql.double(axis)} < {sql.constant(span[1])}"

        boxes = (f"({' AND '.join(map(within, self.axes.tolist(), box))})" for box in self.bounds.tolist())
        return f"({' OR '.join(boxes)})"


@dataclass(frozen=True, eq=False)
class Boxes(Form):
    name = "boxes"
    needs_a_number = True

    schema: Schema
    areas: Sequence[Area]

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        stored.require(schema.classes, "it has no classes")
        shapes = stored.integers("shapes", len(schema.classes) - 1, 2, low=1, high=2**20)
        widths, sizes = shapes[:, 1], shapes.prod(axis=1)
        axes = stored.integers("axes", int(widths.sum()), low=0, high=len(schema.features.numbers) - 1)
        bounds = stored.floats("bounds", int(sizes.sum()), 2)
        parts = zip(np.split(axes, widths.cumsum())[:-1], np.split(bounds, sizes.cumsum())[:-1], strict=True)
        return cls(schema, [Area(own, spans.reshape(-1, len(own), 2)) for own, spans in parts])

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {
            "shapes": np.array([area.bounds.shape[:2] for area in self.areas]),
            "axes": np.array([axis for area in self.areas for axis in area.axes]),
            "bounds": np.array([bound for area in self.areas for bound in area.bounds.flat]),
        }

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        def score(form: Self, points: Floats) -> Floats:
            return certainly(form._classes(points), form.schema.outputs)

        return by_model(forms, score)

    def verdict(self, sql: Spelling) -> str:
        rest, *labels = map(sql.label, self.schema.classes)
        cases = [f"WHEN {area.condition(sql)} THEN {label}" for area, label in zip(self.areas, labels, strict=True)]
        return f"CASE {' '.join(cases)} ELSE {rest} END" if cases else rest

    def description(self) -> str:
        rest, *labels = self.schema.classes
        lines = map("{}: {}".format, labels[:_SHOWN], self._descriptions()[1:])
        more = [f"and {len(labels) - _SHOWN:,} more"] * (len(labels) > _SHOWN)
        return "\n".join([f"A row gets the first of these that holds, and else {rest}:", *lines, *more])

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        descriptions = self._descriptions()
        return [descriptions[place] for place in self._classes(as_points(numbers, codes))]

    def importance(self) -> Floats:
        """How many of the classes have each column."""
        counts = np.zeros(len(self.schema.features.columns))
        for area in self.areas:
            counts[area.axes] += 1
        return counts.take(self.schema.order)

    def _classes(self, points: Floats) -> NDArray[np.int64]:
        classes = np.zeros(len(points), np.int64)
        for place, area in enumerate(self.areas, 1):
            classes[(classes == 0) & area.holds(points)] = place
        return classes

    def _descriptions(self) -> list[str]:
        return ["in no dense region", *(area.description(self.schema.features.numbers) for area in self.areas)]


def _shown_range(column: Column, span: Sequence[float]) -> str:
    """Whole numbers exactly, and others to three digits of the range."""
    low, high = span
    if column.is_integer:
        low, high = math.ceil(low), math.ceil(high) - 1
    elif 0 < high - low < math.inf:
        digits = 2 - math.floor(math.log10(high - low))
        low, high = (round(end, max(digits, 0) if column.is_temporal else digits) for end in span)
    if low == high:
        return f"{column.name} = {shown_value(low, column)}"
    return f"{column.name} from {shown_value(low, column)} to {shown_value(high, column)}"


FORM = Boxes
