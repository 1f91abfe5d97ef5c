"""What the methods that judge each column alone share: a value scores its distance from a band."""

import contextlib
import functools
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dbmine.families.outliers.detecting.wording import from_mean
from dbmine.points.outliers import Verdict, beyond, exceeds, strongest
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats
from dbmine.tallies.distribution import Distribution
from dbmine.tallies.ordered import Ordered, ordered

_USUAL_Z = 3.0
_FEW_ROWS = 1 << 14  # on which threads would only contend for the interpreter


class Band(NamedTuple):
    low: float
    high: float
    unit: float  # of the distance; if it is 0, all that lies outside scores infinity
    words: Callable[[float], str]  # for a value outside
    jump: float = 0.0  # what lying outside at all adds to the score
    is_crowded: bool = True  # whether it may flag more values than stand apart from the rest


UNKNOWN = Band(np.nan, np.nan, np.nan, str, is_crowded=False)


@dataclass(frozen=True)
class Rule:
    bands: Sequence[Band]
    cutoff: float
    is_default: bool

    def verdict(self, points: Points, history: Points) -> Verdict:
        def score(rows: Points) -> Floats:
            return np.concatenate(rows.raw.map(lambda _, block: np.fmax.reduce(self._parts(block))))

        def reasons(rows: Ints) -> list[str]:
            values = points.raw.take(rows)
            parts = np.nan_to_num(self._parts(values)).T
            is_named = exceeds(parts, self.cutoff) | (parts == parts.max(axis=1, keepdims=True))
            return strongest(parts * is_named, lambda row, axis: self.bands[axis].words(float(values[row, axis])))

        rises = self.is_default and any(band.is_crowded for band in self.bands)
        return Verdict(*beyond(points, history, score, self.cutoff, rises=rises), reasons)

    @functools.cached_property
    def _limits(self) -> Floats:
        return np.array([(band.low, band.high, band.unit, band.jump) for band in self.bands]).T[:, :, None]

    def _parts(self, rows: Floats) -> Floats:
        """The score of each value, with a row for each column."""
        low, high, units, jumps = self._limits
        parts = rows.T.copy()
        np.abs(parts - parts.clip(low, high), out=parts)
        with np.errstate(divide="ignore", over="ignore"):
            if units.all() and not jumps.any():
                parts /= units
            else:
                is_outside = parts > 0
                np.add(np.divide(parts, units, out=parts, where=is_outside), jumps, out=parts, where=is_outside)
        return parts


def about_mean(history: Points, axis: int, mean: float, spread: float, multiple: float = 1) -> Band:
    return Band(mean, mean, spread * multiple, lambda value: from_mean(history, axis, value, mean, spread))


def fenced(history: Points, axis: int, low: float, high: float, words: Callable[[float], str], cutoff: float) -> Band:
    """In its own widths. If it has none, all else is beyond the cut-off, and standard deviations say how far."""
    if low < high:
        return Band(low, high, high - low, words)
    return Band(low, high, float(history.raw.deviations[1][axis]), words, cutoff)


def z_rule(history: Points, threshold: float | None) -> Rule:
    moments = zip(history.raw.extent.means.tolist(), history.raw.deviations[1].tolist(), strict=True)
    bands = [about_mean(history, axis, *own) for axis, own in enumerate(moments)]
    return Rule(bands, _USUAL_Z if threshold is None else threshold, threshold is None)


def sorted_bands(
    history: Points, fewest: int, band: Callable[[int, Ordered], Band], only: Container[int] | None = None
) -> list[Band]:
    """The `band` of each column that has the `fewest` values, from its place and those values in order."""
    job, rows = history.job, history.raw

    def of_column(axis: int) -> Band:
        if rows.extent.counts[axis] < fewest or (only is not None and axis not in only):
            return UNKNOWN
        starts = (start for start in range(0, rows.count, 8 * rows.block_rows) if not job.stop[0])
        parts = (pa.array(rows.read(start, min(start + 8 * rows.block_rows, rows.count))[:, axis]) for start in starts)
        with contextlib.closing(Distribution(job, parts, rows.count)) as found, ordered(job, found) as values:
            job.report("sorting columns")  # which raises if the column was cut short
            return band(axis, values)

    axes = range(rows.width)
    return job.map(of_column, axes) if rows.count > _FEW_ROWS else list(map(of_column, axes))
