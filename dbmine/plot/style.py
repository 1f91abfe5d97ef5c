"""What all pictures look like. Users' text is only ever a value or a title, as Vega reads a field's name as code."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import altair as alt

from dbmine.core.tables import Column

Record = dict[str, Any]

WIDTH, HEIGHT, LINE = 400, 260, 20
BLUE, RED, GREY, PALE, INK = "#3b6fb6", "#d1495b", "#8b949e", "#d9dee4", "#24292f"
PALETTE = [BLUE, "#e8890c", "#2a9d8f", RED, "#8e6bbf", "#8c5e3c", "#e377c2", "#7f9c1c", "#17a9cf", "#4d4d4d"]
MISSING, OTHERS = "(missing)", "(others)"
_SMALL_TEXT = {"labelFontSize": 11, "titleFontSize": 12, "labelColor": "#57606a", "titleColor": INK, "labelLimit": 190}
# Vega expressions. Long names often differ only in their ends, a year has no comma, and many zeros cannot be counted.
_NAME_LABEL = "length(datum.label) > 26 ? slice(datum.label, 0, 14) + '…' + slice(datum.label, -10) : datum.label"
_NUMBER_LABEL = (
    "test(/%/, datum.label) ? datum.label : datum.value == 0 ? '0' "
    ": test(/000,000,000$|0[.]00000/, datum.label) && length(format(datum.value, '.12~e')) < 10 "
    "? format(datum.value, '.12~e') : abs(datum.value) < 10000 ? replace(datum.label, ',', '') : datum.label"
)
CONFIG: dict[str, Any] = {
    "aria": False,  # whose descriptions are expressions made of titles
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 14, "color": INK, "subtitleColor": "#57606a", "limit": 620, "offset": 10},
    "axis": {**_SMALL_TEXT, "gridColor": "#eef0f2", "domainColor": PALE, "tickColor": PALE, "titleFontWeight": 500},
    "axisQuantitative": {"tickCount": 6, "labelExpr": _NUMBER_LABEL, "labelSeparation": 4},
    "axisDiscrete": {"labelExpr": _NAME_LABEL},
    "legend": {**_SMALL_TEXT, "titleFontWeight": 500, "symbolOpacity": 1},
    "header": _SMALL_TEXT,
    "mark": {"color": BLUE},
    "text": {"color": INK},
}
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(value: object) -> str:
    """SVG has no way to write a control character."""
    if value is None:
        return MISSING
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text) or "(empty)"


def chart(records: Iterable[Mapping[str, Any]], width: float = WIDTH, height: float = HEIGHT) -> alt.Chart:
    values = [{key: printable(x) if isinstance(x, str) else x for key, x in record.items()} for record in records]
    return alt.Chart({"values": values}, width=width, height=height)


def measure(field: str, column: Column, **options: Any) -> Record:
    """For a channel that shows a column's numbers or times, as `measured` in sql/plot/values.sql gives them."""
    scale = {"type": "utc"} if column.is_temporal else {"zero": False}
    kind = "temporal" if column.is_temporal else "quantitative"
    return {"field": field, "type": kind, "title": printable(column.name), "scale": scale} | options


def amount(field: str, title: str | None = None, **options: Any) -> Record:
    return {"field": field, "type": "quantitative", "title": title and printable(title)} | options


def place(field: str, low: float, high: float) -> Record:
    """For a channel of a picture that is laid out by hand."""
    return amount(field, axis=None, scale={"domain": [low, high], "nice": False, "zero": False})


def category(field: str, title: str | None = None, **options: Any) -> Record:
    """In the order of the records."""
    return {"field": field, "type": "nominal", "title": title and printable(title), "sort": None} | options


def colors(field: str, title: str | None, levels: Sequence[str], legend: Mapping[str, Any] | None = {}) -> Record:
    """What stands for no level, or for several, is grey."""
    hues = iter(PALETTE * len(levels))
    shades = [{MISSING: GREY, OTHERS: "#c3c9d0"}.get(level) or next(hues) for level in levels]
    legend = None if legend is None else {"labelExpr": _NAME_LABEL, **legend}
    return category(field, title, scale={"domain": list(map(printable, levels)), "range": shades}, legend=legend)


def tips(*fields: str) -> list[Record]:
    return [{"field": field, "type": "nominal"} for field in fields]


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * (round(count) != 1)}"


def figure(value: float) -> str:
    """Three digits, or all that stand before the point."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.3g}".replace("1e+03", "1,000")
