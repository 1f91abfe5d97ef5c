"""Says how far a value lies from what."""

import numpy as np

from dbmine.points.outliers import strongest
from dbmine.points.points import Points
from dbmine.proximity.metric import Floats


def amount(number: float) -> str:
    return f"{number:.3g}" if number < 100 or number >= 1e9 else f"{number:,.0f}"


def from_mean(history: Points, axis: int, value: float, mean: float, spread: float) -> str:
    if not spread > 0:
        return from_constant(history, axis, value, mean)
    distance = f"{amount(abs(value - mean) / spread)} standard deviations {'above' if value > mean else 'below'}"
    return f"{history.fact(axis, value)} is {distance} the mean ({history.shown(axis, mean, rounded=True)})"


def from_constant(history: Points, axis: int, value: float, usual: float) -> str:
    return f"{history.fact(axis, value)} is not the usual {history.shown(axis, usual)}"


def departures(history: Points, values: Floats, parts: Floats, means: Floats, spreads: Floats) -> list[str]:
    """Reasons from the columns with the greatest `parts`: numbers against their means, and levels by their rarity."""
    width = len(history.space.numbers)

    def departure(row: int, axis: int) -> str:
        value = float(values[row, axis])
        if axis < width:
            return from_mean(history, axis, value, float(means[axis]), float(spreads[axis]))
        count, total = history.level_counts[axis - width][int(value)], history.raw.extent.counts[axis]
        return f"{history.fact(axis, value)} is in {f'{count:,}' if count else 'none'} of {total:,.0f} rows"

    parts = np.where(np.isnan(values), 0, parts)
    is_ordinary = (np.abs(values - means) < spreads) & (np.arange(len(means)) < width)
    return strongest(np.where(is_ordinary & (parts < parts.max(axis=1, keepdims=True)), 0, parts), departure)
