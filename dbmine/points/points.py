"""What an algorithm works on: the rows of one group, in the data's units and scaled, with their metric."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.tables import Column
from dbmine.models.schema import shown_value
from dbmine.points.shortages import require_rows
from dbmine.points.space import Space
from dbmine.proximity.matrix import Ints, Matrix
from dbmine.proximity.metric import TOTALS, Floats, Metric, Term
from dbmine.proximity.scaling import Scaling
from dbmine.tallies.numbers import TINY, TOO_LARGE, TOO_SMALL

_LARGEST = 1e140
_CLOCK_STEPS = {-2: 60, -3: 600, -4: 3600}  # the seconds that stand in for powers of ten, below a day


class Tagged(NamedTuple):
    places: Ints  # among the points, ascending, but -1 for a row that is none
    tags: Ints
    everywhere: Ints  # the tags of all groups


@dataclass(eq=False)
class Points:
    """A point has the numbers, all finite, and then the categories' codes. It lacks some (as NaN), but never all."""

    job: Job
    space: Space
    levels: tuple[tuple[str, ...], ...]  # the texts of each category's codes, in order; a group may lack some
    raw: Matrix
    scaling: Scaling
    metric: Metric  # for `scaled`
    is_placed: NDArray[np.bool_] | None  # which of the group's rows are points, unless all are
    tagged: Tagged | None = None  # if the space has a tag

    @classmethod
    def of(cls, space: Space, levels: tuple[tuple[str, ...], ...], rows: Matrix) -> "Points":
        return cls.placed(space, levels, *_without_blanks(checked(space, rows)))

    @classmethod
    def placed(
        cls, space: Space, levels: tuple[tuple[str, ...], ...], raw: Matrix, is_placed: NDArray[np.bool_] | None = None
    ) -> "Points":
        """Of rows that are `checked`, and all have a value."""
        terms = np.array([_term(space, column) for column in space.axes], np.int8)
        weights = np.array([space.weights.get(column, 1.0) for column in space.axes]) * (raw.extent.counts > 0)
        metric = Metric(TOTALS[space.metric], float(space.power), terms, weights, raw.has_gaps)
        logged = tuple(place for place, column in enumerate(space.axes) if column in space.ratio)
        ladders = {
            place: _ladder(raw, column, place) for place, column in enumerate(space.axes) if column in space.ordinal
        }
        scaling = Scaling.fitted(raw, space.scale, terms == Term.DIFFERENCE, logged, ladders)
        return cls(raw.job, space, levels, raw, scaling, metric, is_placed)

    def alike(self, rows: Matrix) -> "Points":
        """Other rows on the scale of these. From now on the metric of both allows for the gaps of either."""
        raw, is_placed = _without_blanks(checked(self.space, rows))
        ends = np.abs(self.scaling.apply(np.array([raw.extent.least, raw.extent.greatest])))
        for axis in np.flatnonzero((ends > _LARGEST).any(axis=0))[:1]:
            raise DbmineError(f'column "{self.space.axes[axis].name}" {TOO_LARGE}')
        self.metric = replace(self.metric, has_gaps=self.metric.has_gaps or raw.has_gaps)
        return replace(self, raw=raw, is_placed=is_placed)

    @property
    def count(self) -> int:
        return self.raw.count

    @functools.cached_property
    def level_counts(self) -> list[Ints]:
        return self.count_levels(self.raw)

    def count_levels(self, rows: Matrix) -> list[Ints]:
        """For each category, how many of these raw rows have each of its levels."""
        counts = [np.zeros(len(texts), np.int64) for texts in self.levels]
        for _, block in rows.blocks() if counts else ():
            for codes, own in zip(block[:, len(self.space.numbers) :].T, counts, strict=True):
                own += np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(own))
        return counts

    def recoded(self, rows: Floats, values: Sequence[Floats]) -> Floats:
        """Raw rows with each category's `values` for its codes. The last of them stands for a gap."""
        rows = rows.copy() if values else rows
        for axis, own in enumerate(values, len(self.space.numbers)):
            rows[:, axis] = own[np.nan_to_num(rows[:, axis], nan=-1).astype(np.intp)]
        return rows

    @functools.cached_property
    def scaled(self) -> Matrix:
        return self.scaling.of(self.raw)

    def require_rows(self, fewest: int, purpose: str) -> None:
        require_rows(self.count, fewest, purpose)

    def fact(self, axis: int, value: float) -> str:
        return f"{self.space.axes[axis].name} = {self.shown(axis, value)}"

    def shown(self, axis: int, value: float, *, rounded: bool = False, spread: float = 0) -> str:
        """A value in the data's units, for people.

        An average is `rounded` to a few digits of `spread`. By default that is its column's, which outliers widen.
        """
        if math.isnan(value):
            return "missing"
        if axis >= len(self.space.numbers):
            return self.levels[axis - len(self.space.numbers)][int(value)]
        column = self.space.numbers[axis]
        if rounded and (size := min(filter(None, (spread or self.raw.deviations[0][axis], abs(value))), default=0)):
            digits = 2 - math.floor(math.log10(size))
            step = _CLOCK_STEPS.get(digits, 86400) if column.is_temporal and digits < -1 else 0
            value = round(value / step) * step if step else round(float(value), digits)
        elif column.type == "FLOAT" and not rounded:
            value = float(str(np.float32(value)))  # without the digits that widening adds
        return shown_value(value, column)


def _term(space: Space, column: Column) -> Term:
    if space.metric == "jaccard" or column in space.asymmetric:
        return Term.PRESENCE
    is_nominal = column in space.categories and column not in space.ordinal
    return Term.MISMATCH if is_nominal or space.metric == "matching" else Term.DIFFERENCE


def _ladder(raw: Matrix, column: Column, place: int) -> Floats:
    if column.levels:
        return np.arange(len(column.levels), dtype=float)
    values = np.unique(np.concatenate([[np.nan], *raw.map(lambda _, block: np.unique(block[:, place]))]))
    return values[:-1] if len(values) > 1 else np.zeros(1)


def checked(space: Space, rows: Matrix) -> Matrix:
    _, _, least, greatest = rows.extent
    for column, low, high in zip(space.numbers, least.tolist(), greatest.tolist(), strict=False):
        if math.isinf(largest := max(-low, high)):
            raise DbmineError(f'column "{column.name}" has an infinite value; make it NULL, or leave its row out')
        if largest > (_LARGEST ** (2 / max(space.power, 2)) if space.scale == "none" else _LARGEST**2):
            raise DbmineError(f'column "{column.name}" {TOO_LARGE}')
        if column in space.ratio and low <= 0:
            raise DbmineError(f'column "{column.name}" is in ratio, but has the value {low:g}, which has no logarithm')
    spans = np.nan_to_num(greatest - least)
    if space.scale == "none" and 0 < spans.max() < TINY:
        raise DbmineError(f'column "{space.axes[spans.argmax()].name}" {TOO_SMALL}')
    return rows


def _without_blanks(rows: Matrix) -> tuple[Matrix, NDArray[np.bool_] | None]:
    if (rows.extent.counts == rows.count).any():
        return rows, None
    is_placed = np.concatenate(rows.map(lambda _, block: ~np.isnan(block).all(axis=1)))
    if is_placed.all():
        return rows, None
    return rows.sorted(is_placed.view(np.int8) - 1, np.array([is_placed.sum()])), is_placed
