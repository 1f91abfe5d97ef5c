"""Numbers and lists as a sentence has them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Decimal

from dbmine.core.tables import Column
from dbmine.models.schema import shown_value
from dbmine.plot.style import figure, printable
from dbmine.reporting.page import Number

_INTERVAL = re.compile(r"\d+: \[(.*), (.*)[)\]]")
_LONGEST_VALUE = 60
_DAY = 86_400
_UNITS = {"days": _DAY, "hours": 3600, "minutes": 60}


def percent(share: float) -> str:
    """Never 0% or 100% for what is only near them."""
    nearness = min(abs(share), abs(1 - share))
    return f"{share:.{0 if not nearness or nearness >= 0.095 else 1 if nearness >= 0.001 else 3}%}"


def share(value: float | None, places: int | None = None) -> Number | str:
    if value is None or math.isnan(value):
        return ""
    return Number(percent(value) if places is None else f"{value:.{places}%}", 100 * value)


def number(value: float | None, spelling: str | None = None) -> Number | str:
    if value is None or math.isnan(value):
        return ""
    return Number(format(value, spelling) if spelling else figure(value), value)


def fixed(value: float | None) -> Number | str:
    return number(value, ".2f")


def brief(value: object) -> str:
    text = printable(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def quoted(name: object) -> str:
    return f"“{brief(name)}”"


def series(parts: Sequence[str], most: int = 4) -> str:
    parts = [*parts[:most], *[f"{len(parts) - most} more"] * (len(parts) > most)]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def duration(seconds: float) -> str:
    unit = next((name for name, size in _UNITS.items() if seconds >= 2 * size), "seconds")
    return f"{figure(seconds / _UNITS.get(unit, 1))} {unit}"


@dataclass(frozen=True)
class Scale:
    """Spells a numeric column's values with the digits that tell them apart."""

    column: Column
    spread: float  # how far its usual values lie apart

    def shown(self, value: float, rounding: str = ROUND_HALF_EVEN) -> str:
        if not math.isfinite(value):
            return str(value)
        if self.column.is_temporal:
            text = shown_value(round(value), self.column)
            return text[:10] if self.column.type == "DATE" or self.spread >= 10 * _DAY else text
        step = math.floor(math.log10(self.spread or abs(value) or 1)) - 2
        step = min(step, 0) if abs(value) < 1e15 else step
        if value:  # a small value keeps two digits of its own
            step = min(step, math.floor(math.log10(abs(value))) - 1)
        rounded = float(Decimal(repr(float(value))).scaleb(-step).to_integral_value(rounding).scaleb(step)) + 0.0
        return format(rounded, ",.15g" if abs(rounded) >= 10_000 else ".15g")  # no comma in a year

    def bound(self, value: float) -> str:
        """A tree's threshold is a row's value, so rounding it up keeps that row on its side."""
        return self.shown(value, ROUND_CEILING)

    def interval(self, label: str) -> str:
        """From a label of `discretize`."""
        found = _INTERVAL.fullmatch(label)
        assert found
        low, high = (None if end.endswith("inf") else end for end in found.groups())
        if self.column.is_integer:
            low, high = low and self.shown(math.ceil(float(low))), high and self.shown(math.ceil(float(high)) - 1)
        elif not self.column.is_temporal:
            low, high = (end and self.shown(float(end)) for end in (low, high))
        if low and high:
            return low if low == high else f"from {low} to {high}"
        if self.column.is_temporal:
            return f"{low} or later" if low else f"before {high}" if high else "present"
        below = f"{high} or less" if self.column.is_integer else f"under {high}"
        return f"{low} or more" if low else below if high else "present"
