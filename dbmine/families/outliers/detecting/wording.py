"""Says how far a value lies from what."""

from dbmine.points.points import Points


def amount(number: float) -> str:
    return f"{number:.3g}" if number < 100 or number >= 1e9 else f"{number:,.0f}"


def from_mean(history: Points, axis: int, value: float, mean: float, spread: float) -> str:
    if not spread > 0:
        return from_constant(history, axis, value, mean)
    distance = f"{amount(abs(value - mean) / spread)} standard deviations {'above' if value > mean else 'below'}"
    return (
        f"{history.fact(axis, value)} is {distance} the mean ({history.shown(axis, mean, rounded=True, spread=spread)})"
    )


def span(history: Points, axis: int, low: float, high: float) -> str:
    return " to ".join(history.shown(axis, end, rounded=True, spread=high - low) for end in (low, high))


def from_box(history: Points, axis: int, value: float, low: float, high: float, share: float) -> str:
    """From the range that holds the middle `share` of the values."""
    if low == high:
        return from_constant(history, axis, value, low)
    distance = amount(max(value - high, low - value) / (high - low))
    units, side = "IQRs" if share == 0.5 else "widths", "above" if value > high else "below"
    middle = f"the middle {share:.0%} ({span(history, axis, low, high)})"
    return f"{history.fact(axis, value)} is {distance} {units} {side} {middle}"


def from_constant(history: Points, axis: int, value: float, usual: float) -> str:
    return f"{history.fact(axis, value)} is not the usual {history.shown(axis, usual)}"


def from_levels(history: Points, axis: int, value: float) -> str:
    count, total = history.level_counts[axis - len(history.space.numbers)][int(value)], history.raw.extent.counts[axis]
    return f"{history.fact(axis, value)} is in {f'{count:,}' if count else 'none'} of {total:,.0f} rows"
