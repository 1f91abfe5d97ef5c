"""The distribution of one column."""

import math
from statistics import NormalDist

import altair as alt

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column, Kind
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Rows, Source
from dbmine.plot.style import (
    BLUE,
    GREY,
    LINE,
    MISSING,
    OTHERS,
    RED,
    Record,
    amount,
    category,
    chart,
    counted,
    figure,
    measure,
    printable,
    tips,
)

_MOST_BOXES, _MOST_DOTS, _QUANTILES = 30, 100, 200


@drawing
def histogram(source: Source, x: str, *, bins: int = 20, con: Connection = None) -> Picture:
    """Count a number in about so many `bins` with round edges, or a category's `bins` commonest values."""
    if not 1 <= bins <= 1000:
        raise DbmineError(f"bins must be from 1 to 1,000, not {bins}")
    rows = Rows(source, con, [x])
    column = rows.table.column(x)
    return _bins(rows, column, bins) if column.kind is Kind.NUMERIC else _bars(rows, column, bins)


@drawing
def box_plot(source: Source, x: str, by: str | None = None, *, con: Connection = None) -> Picture:
    """Quartiles, with whiskers to the last values within 1.5 interquartile ranges; a box for each value of `by`."""
    rows = Rows(source, con, [x, by])
    column, level = rows.table.numeric(x), rows.optional(by)
    boxes = rows.select("boxes", column=column, level=level, most=_MOST_BOXES, dots=_MOST_DOTS)
    if not boxes:
        raise _no_values(column)
    for box in boxes:
        box["level"] = printable(box["level"] if level else "all rows")
    dots = [{"level": box["level"], "x": value} for box in boxes for value in box.pop("furthest") or ()]
    down, height = category("level", level.name if level else None), 34 * len(boxes) + 10
    base = chart(boxes, height=height).encode(y=down, tooltip=tips("level", "count", "q1", "median", "q3", "outliers"))
    layers = alt.layer(
        base.mark_rule(color=GREY).encode(x=measure("low", column), x2="high:Q"),
        base.mark_bar(size=18, color="#a9c3e6", stroke=BLUE).encode(x=measure("q1", column), x2="q3:Q"),
        base.mark_tick(size=18, thickness=2.5, opacity=1).encode(x=measure("median", column)),
        chart(dots, height=height).mark_point(size=14, color=RED, opacity=0.5).encode(x=measure("x", column), y=down),
    )
    outliers, levels = sum(box["outliers"] for box in boxes), boxes[0]["levels"]
    notes = [
        f"The {len(boxes)} commonest of {levels:,} values" if levels > len(boxes) else None,
        f"The {len(dots):,} furthest of {outliers:,} outliers" if outliers > len(dots) else None,
        _gaps(rows, sum(box["count"] for box in boxes)) if levels == len(boxes) else None,
    ]
    return Picture.of(layers, column.name + (f" by {level.name}" if level else ""), [*notes, rows.note])


@drawing
def qq_plot(source: Source, x: str, other: str | None = None, *, con: Connection = None) -> Picture:
    """A column's quantiles against those of the normal distribution, or of the column `other`."""
    rows = Rows(source, con, [x, other])
    column, against = rows.table.numeric(x), other and rows.table.numeric(other)
    count = _summary(rows, column)["count"]
    shares = [(place + 0.5) / min(count, _QUANTILES) for place in range(min(count, _QUANTILES))]
    *ours, first, third = _summary(rows, column, [*shares, 0.25, 0.75])["quantiles"]
    if against:
        theirs, across = _summary(rows, against, shares)["quantiles"], measure("x", against)
        line = [{"x": end, "y": end} for end in (min(ours[0], theirs[0]), max(ours[-1], theirs[-1]))]
    else:
        theirs, across = list(map(NormalDist().inv_cdf, shares)), amount("x", "normal quantile")
        slope = (third - first) / (2 * NormalDist().inv_cdf(0.75))
        line = [{"x": end, "y": (first + third) / 2 + slope * end} for end in (theirs[0], theirs[-1])]
    points = [{"x": a, "y": b, "quantile": f"{share:.2%}"} for a, b, share in zip(theirs, ours, shares, strict=True)]
    layers = alt.layer(
        chart(line).mark_line(color=GREY, strokeDash=[4, 3]),
        chart(points).mark_circle(size=22).encode(tooltip=tips("quantile", "y")),
    ).encode(x=across, y=measure("y", column))
    meaning = "equal distributions" if against else "a normal distribution through the quartiles"
    title = f"{column.name} against {against.name if against else 'the normal distribution'}"
    return Picture.of(layers, title, [f"{len(shares)} quantiles; the line is {meaning}", _gaps(rows, count), rows.note])


def _bins(rows: Rows, column: Column, bins: int) -> Picture:
    summary = _summary(rows, column)
    low, high = summary["low"], summary["high"]
    if not math.isfinite(high - low):
        raise DbmineError(f'column "{column.name}" has values too large to draw; scale it down')
    start, width = _round_bins(low, high, bins, column, summary["is_whole"])
    # A whole number stands in the middle of a bar of its own.
    shift = 0.5 * (summary["is_whole"] and width == 1)
    last = math.floor((high - start) / width) if summary["is_whole"] else math.ceil((high - start) / width) - 1
    bars = [
        {"from": (edge := start + found["bin"] * width - shift), "to": edge + width, "rows": found["count"]}
        for found in rows.select("histogram", column=column, start=float(start), width=float(width), last=max(last, 0))
    ]
    axis = {"tickCount": 6, "grid": False} | ({"tickMinStep": 1} if shift else {})
    across = measure("from", column, axis=axis)
    across["scale"] |= {"nice": False} if shift else {}  # or the axis would have a number that no row has
    drawn = chart(bars).mark_rect(stroke="white", strokeWidth=0.5, opacity=1)
    drawn = drawn.encode(
        x=across,
        x2="to:Q",
        y=amount("rows", "rows", axis={"tickMinStep": 1, "tickCount": 5}),
        y2=alt.datum(0),
        tooltip=tips("rows"),
    )
    return Picture.of(drawn, column.name, [_gaps(rows, summary["count"]), rows.note])


def _round_bins(low: float, high: float, bins: int, column: Column, is_whole: bool) -> tuple[float, float]:
    """The first edge, and a width of 1, 2 or 5 times a power of ten. For dates that many days."""
    unit = 86_400_000 if column.type == "DATE" else 1
    wanted = max((high - low) / unit / bins, float(is_whole), abs(high) * 1e-15) or 1.0
    power = 10.0 ** math.floor(math.log10(wanted))
    width = unit * min((step * power for step in (1, 2, 5, 10)), key=lambda size: abs(math.log(size / wanted)))
    return math.floor(round(low / width, 9)) * width, width


def _bars(rows: Rows, column: Column, most: int) -> Picture:
    tallies = rows.select("levels", column=column, most=most)
    if not tallies:
        raise _no_values(column)
    total, levels = tallies[0]["total"], tallies[0]["levels"]
    if column.levels and levels == len(tallies):
        tallies.sort(key=lambda tally: tally["place"])
    counts = [(printable(tally["level"]), tally["count"]) for tally in tallies]
    counts += [(OTHERS, total - sum(count for _, count in counts))] * (levels > len(tallies))
    bars = [
        {"value": value, "rows": count, "share": f"{figure(100 * count / total)}%"}
        | {"color": GREY if value in (MISSING, OTHERS) else BLUE}
        for value, count in counts
    ]
    base = chart(bars, height=LINE * len(bars) + 10).encode(
        x=amount("rows", "rows", axis={"tickMinStep": 1, "tickCount": 5}),
        y=category("value"),
        tooltip=tips(*bars[0])[:3],
    )
    layers = base.mark_bar().encode(color=category("color", scale=None)) + base.mark_text(align="left", dx=4).encode(
        text="share:N"
    )
    note = f"The {len(tallies)} commonest of {levels:,} values" if levels > len(tallies) else None
    return Picture.of(layers, column.name, [note, rows.note])


def _summary(rows: Rows, column: Column, shares: list[float] | None = None) -> Record:
    (summary,) = rows.select("quantiles", column=column, shares=shares)
    if not summary["count"]:
        raise _no_values(column)
    return summary


def _gaps(rows: Rows, drawn: int) -> str | None:
    return f"{counted(rows.count - drawn, 'missing or infinite value')} left out" if drawn < rows.count else None


def _no_values(column: Column) -> DbmineError:
    return DbmineError(f'column "{column.name}" has no value to draw')
