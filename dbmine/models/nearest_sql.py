"""SQL that finds the nearest of a few points, as `Metric` measures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.proximity.metric import REACH_SLACK, Floats, Metric, Term, Total
from dbmine.proximity.scaling import Scaling

MOST_VALUES = 10_000
_TRACE = 1e-100  # the weight of a shared absence, which makes two rows that have only those equal


@dataclass(frozen=True)
class NearestSql:
    sql: Spelling
    schema: Schema
    scaling: Scaling
    metric: Metric

    def label(self, points: Floats, labels: Sequence[str], reach: float, noise: str) -> str:
        """That of the first nearest point, or `noise` beyond `reach`. A row that meets no point gets NULL."""
        self._check(points)
        sql, axes = self.sql, range(len(self.metric.terms))
        # Otherwise all of a row's distances are scaled alike, and their sums rank as they do.
        is_whole = reach < math.inf or np.isnan(points).any() or (self.metric.terms == Term.PRESENCE).any()
        distances = [self._distance(point) if is_whole else self._sum(point) for point in points]
        # Arrays compare by their first item, and then by the second.
        ranked = [*zip(distances, range(2, len(points) + 2), strict=True)]
        ranked.append((sql.constant(reach * (1 + REACH_SLACK)), 1 if reach == math.inf else len(points) + 2))
        pairs = ", ".join(sql.construct("array", [distance, sql.constant(place)]) for distance, place in ranked)
        place = f"CAST({sql.construct('item', f'least({pairs})', 2)} AS INTEGER)"
        label = sql.construct("item", sql.construct("array", ["NULL", *labels, noise]), place)
        has_values = sql.total([self._where_present(axis, 1) for axis in axes if self._counts(axis, reach)])
        return f"CASE WHEN {has_values} > 0 THEN {label} END"

    def _counts(self, axis: int, reach: float) -> bool:
        """A row with values in unused columns alone is noise, if there is such a class."""
        return bool(reach < math.inf or self.metric.weights[axis])

    def _check(self, points: Floats) -> None:
        if self.metric.total >= Total.COSINE:
            cause = f"the {self.metric.total.name.lower()} distance"
        elif self.scaling.ladders:
            cause = "ordinal columns"
        elif not 0 < points.size <= MOST_VALUES:
            cause = f"{len(points):,} rows of {points.shape[1]:,} columns"
        else:
            return
        raise DbmineError(f"a model with {cause} cannot be written as SQL; score with predict")

    def _axes(self, point: Floats) -> list[int]:
        return np.flatnonzero(~np.isnan(point) & (self.metric.weights > 0)).tolist()

    def _sum(self, point: Floats) -> str:
        parts = [self._part(axis, point[axis]) for axis in self._axes(point)]
        if self.metric.total == Total.GREATEST:
            return f"greatest({', '.join([*parts, self.sql.constant(0)] * (1 + (not parts)))})"
        return self.sql.total(parts)

    def _distance(self, point: Floats) -> str:
        sql, metric = self.sql, self.metric
        shared = f"nullif({sql.total([self._weight(axis, point[axis]) for axis in self._axes(point)])}, 0)"
        if metric.total == Total.POWER_SUM:
            distance = f"{self._sum(point)} * ({sql.constant(metric.weights.sum())} / {shared})"
            distance = distance if metric.power == 1 else f"power({distance}, {sql.constant(1 / metric.power)})"
        else:
            distance = f"{self._sum(point)} {'/' if metric.total == Total.MEAN else '+ 0 *'} {shared}"
        return f"coalesce({distance}, {sql.constant(math.inf)})"

    def _part(self, axis: int, value: float) -> str:
        """What a column adds, which is 0 where the row lacks it."""
        sql, term, weight = self.sql, self.metric.terms[axis], self.metric.weights[axis]
        if (place := axis - len(self.schema.features.numbers)) >= 0:
            return sql.by_level(place, self._parts_of_levels(axis, value).tolist())
        if term == Term.DIFFERENCE:
            gap, power = f"{self._number(axis)} - {sql.constant(value)}", self.metric.power
            part = f"abs({gap})" if power == 1 else f"power(abs({gap}), {sql.constant(power)})"
            return f"coalesce({part if weight == 1 else f'{sql.constant(weight)} * {part}'}, 0)"
        test = f"<> {sql.constant(value)}" if term == Term.MISMATCH or not value else "= 0"
        return f"CASE WHEN {self._number(axis)} {test} THEN {sql.constant(weight)} ELSE 0 END"

    def _weight(self, axis: int, value: float) -> str:
        """How much of the column the row shares with a point."""
        weight = self.metric.weights[axis]
        return self._where_present(
            axis, weight, _TRACE if self.metric.terms[axis] == Term.PRESENCE and not value else None
        )

    def _where_present(self, axis: int, weight: float, at_zero: float | None = None) -> str:
        sql = self.sql
        if (place := axis - len(self.schema.features.numbers)) >= 0:
            return sql.by_level(place, [weight if code or not at_zero else at_zero for code in self._codes(axis)])
        zero = f"WHEN {self._number(axis)} = 0 THEN {sql.constant(at_zero)} " if at_zero else ""
        return f"CASE {zero}WHEN {self._number(axis)} IS NOT NULL THEN {sql.constant(weight)} ELSE 0 END"

    def _codes(self, axis: int) -> Floats:
        count = len(self.schema.levels[axis - len(self.schema.features.numbers)])
        return np.asarray((np.arange(count) - self.scaling.shifts[axis]) / self.scaling.spreads[axis])

    def _parts_of_levels(self, axis: int, value: float) -> Floats:
        own = slice(axis, axis + 1)
        metric = Metric(self.metric.total, self.metric.power, self.metric.terms[own], self.metric.weights[own])
        return metric.parts(self._codes(axis)[:, None], np.array([[value]]))[:, 0]

    def _number(self, axis: int) -> str:
        """Scaled, or NULL."""
        sql, shift, spread = self.sql, self.scaling.shifts[axis], self.scaling.spreads[axis]
        value = sql.finite(axis)
        if axis in self.scaling.logged:
            value = f"ln(CASE WHEN {sql.double(axis)} > 0 THEN {value} END)"
        return value if (shift, spread) == (0, 1) else f"({value} - {sql.constant(shift)}) / {sql.constant(spread)}"
