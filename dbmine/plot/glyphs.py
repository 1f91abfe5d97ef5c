"""Many columns at once, as pixels or as stars."""

import math
from typing import Any

import altair as alt
import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.plot.pairs import ends_of, share_of
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Names, Rows, Source
from dbmine.plot.style import BLUE, GREY, PALE, Record, amount, category, chart, figure, place, printable

_PIXELS_A_SIDE, _WINDOW = 32, 128
_STARS_A_LINE, _STAR = 5, 104
_LEAST_RAY = 0.12  # so that the least value still has a direction


@drawing
def pixels(source: Source, order_by: str, columns: Names = None, *, con: Connection = None) -> Picture:
    """A window for each numeric column, in which the rows run like text in the order of `order_by`.

    Columns that go with it shade from top to bottom too (Keim's pixel-oriented view).
    """
    rows = Rows(source, con)
    first = rows.table.numeric(order_by)
    others, rest = rows.measures(columns, [first], fewest=1, most=11)
    chosen = list(dict.fromkeys([first, *others]))
    if not (runs := rows.select("pixels", columns=chosen, count=_PIXELS_A_SIDE**2)):
        raise DbmineError(f"{rows.table.label} has no row to draw")
    side, means = math.ceil(math.sqrt(len(runs))), np.array([found["means"] for found in runs], np.float64).T
    cells = []
    for column, own in zip(chosen, means, strict=True):
        known = np.sort(own[~np.isnan(own)])
        ranks = (known.searchsorted(own) + known.searchsorted(own, "right")) / max(2 * len(known), 1)
        cells += [
            {
                "column": column.name,
                "place": chosen.index(column),
                "x": pixel % side,
                "y": pixel // side,
                "rank": round(rank, 3),
            }
            for pixel, rank in enumerate(ranks.tolist())
            if not math.isnan(own[pixel])
        ]
    legend = {"values": [0, 1], "labelExpr": "datum.value ? 'high' : 'low'", "gradientLength": 90}
    grid = {"type": "ordinal", "axis": None, "scale": {"domain": list(range(side))}}
    windows = chart(cells, _WINDOW // side * side, _WINDOW // side * side).mark_rect()
    shade = amount("rank", scale={"domain": [0, 1], "scheme": "blues"}, legend=legend)
    windows = windows.encode(x={"field": "x", **grid}, y={"field": "y", **grid}, color=shade)
    drawn = windows.facet(
        alt.Facet(**category("column", sort={"field": "place", "op": "min"}, header={"labelLimit": _WINDOW})),
        columns=4,
        spacing=12,
    )
    each = "a row" if len(runs) == rows.count else f"the mean of about {figure(rows.count / len(runs))} rows"
    return Picture.of(drawn, f"Rows in the order of {first.name}", [f"A pixel is {each}", rest, rows.note])


@drawing
def stars(
    source: Source,
    columns: Names = None,
    *,
    label: str | None = None,
    by: str | None = None,
    size: int = 15,
    con: Connection = None,
) -> Picture:
    """A star for each of `size` rows, which `label` names, or for the means of each value of `by`.

    A ray's length is its column's value, from the least to the greatest among the stars.
    """
    if label and by:
        raise DbmineError("give label for a star per row, or by for a star per group, but not both")
    rows = Rows(source, con)
    level = rows.optional(label or by)
    chosen, rest = rows.measures(columns, [level], fewest=3, most=12)
    if by:
        records = sorted(rows.select("means", columns=chosen, level=level, most=size), key=lambda r: str(r["level"]))
        levels = records[0]["levels"] if records else 0
        notes = [f"The {len(records)} commonest of {levels:,} values" if levels > len(records) else None, rows.note]
    else:
        sample = rows.sample(chosen, size, level, names_rows=True)
        records, notes = sample.records, [sample.note]
    ends = [ends_of(records, f"x{ray}") for ray in range(len(chosen))]
    angles = [2 * math.pi * ray / len(chosen) for ray in range(len(chosen))]

    def spot(star: int, ray: int, length: float) -> Record:
        """The key stands alone on the first line."""
        x, y = (
            (_STARS_A_LINE / 2, -0.75) if star < 0 else (star % _STARS_A_LINE + 0.5, star // _STARS_A_LINE * 1.15 + 0.5)
        )
        reach = 0.42 * length
        return {
            "star": star,
            "ray": ray,
            "x0": x,
            "y0": y,
            "x": x + reach * math.sin(angles[ray]),
            "y": y - reach * math.cos(angles[ray]),
        }

    corners = [
        spot(star, ray, 0 if share is None else _LEAST_RAY + (1 - _LEAST_RAY) * share)
        for star, record in enumerate(records)
        for ray, share in enumerate(share_of(record[f"x{ray}"], *own) for ray, own in enumerate(ends))
    ]
    rays = [spot(star, ray, 1) for star in range(-1, len(records)) for ray in range(len(chosen))]
    names = [
        spot(star, 0, -1.25) | {"text": printable(record["level"]) if level else " "}
        for star, record in enumerate(records)
    ]
    bottom = math.ceil(len(records) / _STARS_A_LINE) * 1.15
    size_in_pixels = (_STAR * _STARS_A_LINE, _STAR * (bottom + 1.4))
    where = {"x": place("x", 0, _STARS_A_LINE), "y": place("y", bottom, -1.4)}
    outline = chart(corners, *size_in_pixels).mark_line(interpolate="linear-closed", fill=BLUE, fillOpacity=0.3)
    layers = [
        chart(rays, *size_in_pixels).mark_rule(color=PALE).encode(x2="x0:Q", y2="y0:Q"),
        outline.encode(detail="star:N", order="ray:Q"),
        chart(names, *size_in_pixels).mark_text(limit=_STAR - 6).encode(text="text:N"),
    ]
    for ray, column in enumerate(chosen):
        align: Any = "center" if abs(sine := math.sin(angles[ray])) < 0.1 else "left" if sine > 0 else "right"
        key = chart([spot(-1, ray, 1.18) | {"text": column.name}], *size_in_pixels)
        layers.append(key.mark_text(align=align, color=GREY, limit=150).encode(text="text:N"))
    title = f"Means by {level.name}" if by and level else "Rows as stars"
    return Picture.of(alt.layer(*layers).encode(**where), title, [*notes, rest])
