"""Says how far a value lies from what."""

from dbmine.points.points import Points


def amount(number: float) -> str:
    return f"{number:.3g}" if number < 100 or number >= 1e9 else f"{number:,.0f}"


def from_mean(history: Points, axis: int, value: float, mean: float, spread: float) -> str:
    if not spread > 0:
        return from_constant(history, axis, value, mean)
    distance = f"{amount(abs(value - mean) / spread)} standard deviations {'above' if value > mean else 'below'}"
    return f"{history.fact(axis, value)} is {distance} the mean ({history.shown(axis, mean, rounded=True)})"


def from_constant(history: Points, axis: int, value: float, usual: float) -> str:
    return f"{history.fact(axis, value)} is not the usual {history.shown(axis, usual)}"


def from_levels(history: Points, axis: int, value: float) -> str:
    count, total = history.level_counts[axis - len(history.space.numbers)][int(value)], history.raw.extent.counts[axis]
    return f"{history.fact(axis, value)} is in {f'{count:,}' if count else 'none'} of {total:,.0f} rows"
