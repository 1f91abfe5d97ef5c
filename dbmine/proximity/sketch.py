"""Sketches points as plain vectors, whose distance never exceeds a known function of the metric's.

So one tree and one filter serve every metric. A category becomes its code, with a cap on its differences. For
`cosine` and `tanimoto`, a point becomes its direction. A missing value stays missing, and differs from nothing.
Where the distance allows, many columns are turned to their principal axes, so that the first few rule most points out.
"""

import math
from typing import NamedTuple

import numpy as np

from dbmine.kernels.matrices import standardise
from dbmine.kernels.proximity import lanes
from dbmine.kernels.proximity.distances import Measure
from dbmine.kernels.proximity.walking import DOUBLE_ERROR, Bound
from dbmine.proximity.metric import Floats, Metric, Term, Total

_SAMPLE = 255
# The points reach up to about the first, and queries are drawn in to the second, so that single precision has squares.
_USUAL, _LARGEST = 2.0**30, 2.0**50
_HIGHEST_POWER_LIKE_SQUARES = 4
_TURNED_WIDTHS = range(8, 2049)
_TURNING_SAMPLE, _TURNING_ROWS_PER_COLUMN = 2000, 8
_LEADING_AXES = 20
_LEAST_WHOLE_SHARE = 0.995


class Sketch(NamedTuple):
    values: Floats
    masses: Floats  # as `Tree` has them
    has_gaps: bool
    is_tight: bool  # whether it loses nothing


class Sketcher:
    def __init__(self, metric: Metric, points: Floats) -> None:
        self._metric, self._is_angular = metric, metric.total >= Total.COSINE
        self._is_capped = (metric.terms == Term.MISMATCH) & (not self._is_angular)
        power = 2 if self._is_angular else metric.power
        self._factors = metric.weights ** (1 / power)
        self._norm, self._stretch = lanes.LARGEST, 1.0
        if metric.total != Total.GREATEST and power <= _HIGHEST_POWER_LIKE_SQUARES:
            self._norm = lanes.SUM if power == 1 else lanes.SQUARES
            self._stretch = len(metric.weights) ** max(1 / 2 - 1 / power, 0)
        self._is_tight = not self._is_angular and power in (1, 2) and Term.PRESENCE not in metric.terms
        values = self._unscaled(points)
        # A median, so that a few wild values do not cost the others their digits.
        sample = np.sort(values[:: max(len(values) // _SAMPLE, 1)], axis=0)
        self._middle = np.nan_to_num(sample[(~np.isnan(sample)).sum(axis=0) // 2, np.arange(sample.shape[1])])
        if self._is_angular:
            self._factors = np.ones(len(metric.weights))
        size = float(np.fmax(np.fmax.reduce(values, None), -np.fmin.reduce(values, None))) * self._factors.max()
        if metric.terms.any():
            size = max(size, self._factors.max())
        self._scale = _USUAL / 2.0 ** min(max(math.frexp(size)[1], -500), 1000)
        self.caps = np.where(self._is_capped, self._factors * self._scale, np.inf)
        self._axes = self._principal_axes(points)

    def sketch(self, points: Floats) -> Sketch:
        metric, (values, has_gaps) = self._metric, self._unturned(points)
        if self._axes is not None:
            values = values @ self._axes
        masses = np.zeros(0)
        if metric.total == Total.MEAN:
            masses = (~np.isnan(points) & ((points != 0) | (metric.terms != Term.PRESENCE))) @ metric.weights
        codes = points[:, self._is_capped]
        return Sketch(values, masses, has_gaps, self._is_tight and not has_gaps and (codes == codes.round()).all())

    def rules(self, has_gaps: bool, is_tight: bool) -> tuple[Measure, Bound]:
        """For two sets of points, given what their sketches say."""
        metric, width = self._metric, len(self.caps)
        is_plain = self._norm == lanes.SQUARES and not (has_gaps or self._is_capped.any())
        is_euclidean = is_plain and (metric.total, metric.power) == (Total.POWER_SUM, 2) and metric.weights.all()
        whole, power = float(metric.weights.cumsum()[-1]), float(metric.power)
        return Measure(metric.terms, metric.weights, whole, int(metric.total), power, bool(is_euclidean)), Bound(
            norm=lanes.PLAIN_SQUARES if is_plain else self._norm,
            caps=self.caps,
            single_caps=self.caps.astype(np.float32),
            boxed=width if self._axes is None else min(width, _LEADING_AXES),
            error=DOUBLE_ERROR * (1 if self._axes is None else width**1.5),
            stretch=self._stretch * self._scale,
            underflow=1e-280 ** (1 / power),
            is_asymmetric=Term.PRESENCE in metric.terms,
            tight_up_to=_LARGEST / 2 if is_tight else 0.0,
        )

    def _principal_axes(self, points: Floats) -> Floats | None:
        count, width = points.shape
        is_round = self._norm == lanes.SQUARES and not self._is_capped.any()
        if not (is_round and width in _TURNED_WIDTHS and count >= _TURNING_ROWS_PER_COLUMN * width):
            return None
        sample, _ = self._unturned(points[:: max(count // _TURNING_SAMPLE, 1)].copy())
        is_whole = ~np.isnan(sample).any(axis=1)
        if is_whole.mean() < _LEAST_WHOLE_SHARE:  # a point with a gap cannot be turned, so it is measured against all
            return None
        sample = sample[is_whole] - sample[is_whole].mean(axis=0)
        return np.ascontiguousarray(np.linalg.eigh(sample.T @ sample)[1][:, ::-1])

    def _unturned(self, points: Floats) -> tuple[Floats, bool]:
        """And whether there are gaps."""
        values = np.empty(points.shape)
        with np.errstate(divide="ignore"):
            standardise(self._unscaled(points), self._middle, 1 / (self._factors * self._scale), values)
        values[:, self._factors == 0] = 0
        highest, lowest = values.max(), values.min()
        if not -_LARGEST <= lowest <= highest <= _LARGEST:
            values.clip(-_LARGEST, _LARGEST, out=values)
        return values, bool(np.isnan(highest))

    def _unscaled(self, points: Floats) -> Floats:
        metric = self._metric
        if self._is_angular:  # a point with a gap, or with next to no length, has no one direction
            weighted: Floats = np.where(metric.weights > 0, points, 0) * np.sqrt(metric.weights)
            lengths = np.sqrt(np.einsum("ij,ij->i", weighted, weighted))
            weighted /= np.where((lengths > 1e-130) & (lengths < np.inf), lengths, np.nan)[:, None]
            return weighted
        if Term.PRESENCE in metric.terms:
            return np.where(metric.terms == Term.PRESENCE, np.sign(np.abs(points)), points)
        return points
