"""Numbers and lists as a sentence has them."""

import math
import re
from collections.abc import Sequence

from dbmine.core.tables import Column
from dbmine.plot.style import figure, printable
from dbmine.reporting.page import Number

_INTERVAL = re.compile(r"\d+: \[(.*), (.*)[)\]]")
_LONGEST_VALUE = 60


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


def interval(label: str, column: Column) -> str:
    """From a label of `discretize`."""
    found = _INTERVAL.fullmatch(label)
    assert found
    low, high = (None if end.endswith("inf") else end for end in found.groups())
    if column.is_integer:
        low, high = low and f"{math.ceil(float(low)):,}", high and f"{math.ceil(float(high)) - 1:,}"
    elif not column.is_temporal:
        low, high = (end and f"{float(f'{float(end):.4g}'):,.10g}" for end in (low, high))
    if low and high:
        return low if low == high else f"from {low} to {high}"
    if column.is_temporal:
        return f"{low} or later" if low else f"before {high}" if high else "present"
    below = f"{high} or less" if column.is_integer else f"under {high}"
    return f"{low} or more" if low else below if high else "present"
