"""Clusters and outliers, on the plane in which the rows vary most."""

from collections.abc import Sequence

import altair as alt

from dbmine.core.tables import Column
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Names, Rows, Source, records_of, run
from dbmine.plot.style import GREY, RED, Record, amount, chart, colors, counted, measure, tips

_PREFIX = "__dbmine_"
_HEIGHT, _MOST_FLAGGED = 320, 300
_NOISE = "-1"


@drawing
def clusters(
    source: Source, cluster: str = "cluster", columns: Names = None, *, size: int = 2000, con: Connection = None
) -> Picture:
    """A clusterer's rows on the first two principal components of their z-scores, or on two `columns` themselves."""
    rows = Rows(source, con)
    level = rows.table.column(cluster)
    plane, axes, channels, meaning = _plane(rows, rows.measures(columns, [level])[0], [level])
    sample = plane.sample(axes, size, level, complete=True)
    hue = colors("level", level.name, sample.levels)
    if _NOISE in sample.levels:
        hue = colors("level", level.name, [*(own for own in sample.levels if own != _NOISE), "noise"])
        hue["scale"]["range"][-1] = GREY
    points = [point | {"level": "noise"} if point["level"] == _NOISE else point for point in sample.records]
    drawn = chart(points, height=_HEIGHT).mark_circle(size=22, opacity=0.65).encode(**channels, color=hue)
    return Picture.of(drawn, "Clusters", [meaning, sample.note])


@drawing
def outliers(
    source: Source, columns: Names = None, *, prefix: str = "", size: int = 1500, con: Connection = None
) -> Picture:
    """What an outlier function flagged, over a sample of all rows, on the same plane as in `clusters`."""
    rows = Rows(source, con)
    flag, score, reason = (rows.table.column(prefix + name) for name in ("is_outlier", "outlier_score", "reason"))
    chosen, _ = rows.measures(columns, [score], fewest=1)
    plane, axes, channels, meaning = _plane(rows, [*chosen, score][: max(len(chosen), 2)], [flag, score, reason])
    sample = plane.sample(axes, size, complete=True)
    flagged = plane.select("flagged", columns=axes, flag=flag, score=score, reason=reason, most=_MOST_FLAGGED)
    drawn = alt.layer(
        chart(sample.records, height=_HEIGHT).mark_circle(size=16, color=GREY, opacity=0.45),
        chart(flagged, height=_HEIGHT).mark_point(size=36, color=RED, strokeWidth=1.4).encode(tooltip=tips("reason")),
    ).encode(**channels)
    count = flagged[0]["flagged"] if flagged else 0
    rings = f"Rings: {f'the {len(flagged)} oddest of ' * (count > len(flagged))}{counted(count, 'outlier')}"
    return Picture.of(drawn, "Outliers", [rings, meaning, sample.note])


def _plane(
    rows: Rows, chosen: Sequence[Column], kept: Sequence[Column]
) -> tuple[Rows, Sequence[Column], Record, str | None]:
    """Rows with two columns to draw, those columns, their channels, and what they mean."""
    if len(chosen) == 2:
        return rows, chosen, {"x": measure("x0", chosen[0]), "y": measure("x1", chosen[1])}, None
    options = {"columns": [column.name for column in chosen], "scale": "zscore"}
    needed = rows.relation.project(", ".join(column.sql for column in dict.fromkeys([*chosen, *kept])))
    plane = Rows(run("pca", needed, prefix=_PREFIX, **options), None)
    plane.note = rows.note
    channels = {}
    for place, component in enumerate(records_of(run("pca", needed, output="components", **options))):
        leading = sorted(component["loadings"], key=lambda loading: -abs(loading[1]))[:2]
        names = " and ".join(name for name, _ in leading)
        title = f"PC{place + 1} ({component['variance_ratio'] or 0:.0%}), mostly {names}"
        channels["xy"[place]] = amount(f"x{place}", title, scale={"zero": False}, axis={"titleLimit": _HEIGHT + 40})
    axes = plane.table.pick([f"{_PREFIX}pc1", f"{_PREFIX}pc2"])
    return plane, axes, channels, f"On the principal components of {len(chosen)} columns"
