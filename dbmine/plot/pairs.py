"""How numeric columns vary together."""

import itertools
from typing import Literal

import altair as alt

from dbmine.core.tables import Column
from dbmine.models.schema import shown_value
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Names, Rows, Sample, Source, listed, records_of, run
from dbmine.plot.style import (
    BLUE,
    INK,
    RED,
    Record,
    amount,
    category,
    chart,
    colors,
    figure,
    measure,
    place,
    printable,
    tips,
)
from dbmine.warehouse.tables import WarehouseTable

_MOST_LABELLED = 12


@drawing
def scatter_matrix(
    source: Source, columns: Names = None, color: str | None = None, *, size: int = 1000, con: Connection = None
) -> Picture:
    """Each pair of numeric columns, for a sample of `size` rows, in the colours of the column `color`."""
    rows = Rows(source, con, _wanted(columns, color))
    level = rows.optional(color)
    chosen, rest = rows.measures(columns, [level], most=6)
    sample = rows.sample(chosen, size, level)
    side = max(min(520 // (len(chosen) - 1), 300), 70)
    base = chart(sample.records, side, side).mark_circle(size=12, opacity=0.55).encode(**hue(sample, level))

    def cell(across: int, down: int) -> alt.Chart:
        shown = {"tickCount": 3, "titleLimit": side}
        hidden = {"tickCount": 3, "labels": False, "title": None}
        panel: alt.Chart = base.encode(
            x=measure(f"x{across}", chosen[across], axis=shown if down == len(chosen) - 1 else hidden),
            y=measure(f"x{down}", chosen[down], axis=(hidden if across else shown) | {"minExtent": 42 * (not across)}),
        )
        return panel

    lines = (alt.hconcat(*(cell(across, down) for across in range(down)), spacing=10) for down in range(1, len(chosen)))
    return Picture.of(alt.vconcat(*lines, spacing=10), "Pairs of columns", [sample.note, rest])


@drawing
def heat_map(
    source: Source, columns: Names = None, *, method: Literal["pearson", "spearman"] = "pearson", con: Connection = None
) -> Picture:
    """The correlation of each pair of numeric columns."""
    rest = None
    if not isinstance(source, WarehouseTable):
        rows = Rows(source, con, listed(columns))
        chosen, rest = rows.measures(columns, most=40)
        source, columns = rows.relation, [column.name for column in chosen]
    pairs = records_of(run("correlation", source, method, columns=listed(columns), con=con))
    cells = [
        {"x": pair["x"], "y": pair["y"], "correlation": (r := pair["correlation"]), "rows": pair["n"]}
        | {"text": "" if r is None else f"{round(r, 2) + 0.0:.2f}", "ink": "white" if abs(r or 0) > 0.6 else INK}
        for pair in pairs
        if pair["correlation"] is not None
    ]
    across, down = (list(dict.fromkeys(printable(pair[side]) for pair in pairs)) for side in "xy")
    side = max(min(420 // max(len(across), 1), 56), 13)
    base = chart(cells, side * len(across), side * len(down)).encode(
        x=category("x", scale={"domain": across}, axis={"labelAngle": -40}),
        y=category("y", scale={"domain": down}),
        tooltip=tips("x", "y", "correlation", "rows"),
    )
    scale = {"domain": [-1, 0, 1], "range": [RED, "#f6f7f8", BLUE], "interpolate": "rgb"}
    legend = {"gradientLength": 110, "values": [-1, 0, 1]}
    layers = [base.mark_rect(stroke="white").encode(color=amount("correlation", scale=scale, legend=legend))]
    if len(across) < _MOST_LABELLED:
        layers.append(base.mark_text(fontSize=11).encode(text="text:N", color=category("ink", scale=None)))
    drawn = alt.layer(*layers).resolve_scale(color="independent")
    return Picture.of(drawn, f"Correlation ({method.capitalize()})", [rest])


@drawing
def parallel_coordinates(
    source: Source, columns: Names = None, color: str | None = None, *, size: int = 300, con: Connection = None
) -> Picture:
    """A line for each of a sample of `size` rows, through an axis for each numeric column."""
    rows = Rows(source, con, _wanted(columns, color))
    level = rows.optional(color)
    chosen, rest = rows.measures(columns, [level], most=12)
    sample = rows.sample(chosen, size, level)
    ends = [ends_of(sample.records, f"x{axis}") for axis in range(len(chosen))]
    points = [
        {"row": row, "axis": axis, "level": record["level"], "y": share_of(record[f"x{axis}"], *ends[axis])}
        for (row, record), axis in itertools.product(enumerate(sample.records), range(len(chosen)))
    ]
    axes = [
        {"axis": axis, "name": column.name, "low": _shown(low, column), "high": _shown(high, column)}
        for axis, (column, (low, high)) in enumerate(zip(chosen, ends, strict=True))
    ]
    width, across = max(90 * len(chosen), 400), place("axis", -0.4, len(chosen) - 0.6)
    lines = chart(points, width).mark_line(strokeWidth=1, opacity=0.4, invalid="break-paths-show-domains")
    frame = chart(axes, width).encode(x=across)
    drawn = alt.layer(
        lines.encode(x=across, y=place("y", 0, 1), detail="row:N", **hue(sample, level)),
        frame.mark_rule(color=INK, opacity=0.5),
        frame.mark_text(dy=-8, fontSize=10).encode(text="high:N", y=alt.value(0)),
        frame.mark_text(dy=9, fontSize=10).encode(text="low:N", y=alt.value("height")),
        frame.mark_text(dy=26, fontWeight="bold", limit=86).encode(text="name:N", y=alt.value("height")),
    )
    return Picture.of(drawn, "Rows across the columns", [sample.note, rest])


def hue(sample: Sample, level: Column | None) -> Record:
    return {"color": colors("level", level.name, sample.levels)} if level else {}


def ends_of(records: list[Record], field: str) -> tuple[float | None, float | None]:
    values = [record[field] for record in records if record[field] is not None]
    return min(values, default=None), max(values, default=None)


def share_of(value: float | None, low: float | None, high: float | None) -> float | None:
    if value is None or low is None or high is None:
        return None
    return (value / 2 - low / 2) / (high / 2 - low / 2) if high > low else 0.5


def _shown(value: float | None, column: Column) -> str:
    if value is None:
        return " "
    return shown_value(value // 1000, column)[:16] if column.is_temporal else figure(value)


def _wanted(columns: Names, color: str | None) -> list[str | None] | None:
    return None if columns is None else [*(listed(columns) or ()), color]
