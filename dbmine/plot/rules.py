"""Association rules, by their measures and as a network."""

import math

import altair as alt
import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Rows, Source
from dbmine.plot.style import GREY, Record, amount, chart, place, tips

_WIDTH, _HEIGHT = 560, 420
_LIFT = {"scale": {"range": ["#f3c77a", "#b3202c"], "interpolate": "rgb"}, "legend": {"gradientLength": 110}}


@drawing
def rule_scatter(rules: Source, *, size: int = 2000, con: Connection = None) -> Picture:
    """The support, confidence and lift of what `association_rules` gives, for a sample of `size` rules."""
    found, count = _rules(rules, con, size, is_sample=True)
    points = [{name: rule[name] for name in ("rule", "support", "confidence", "lift")} for rule in found]
    drawn = chart(sorted(points, key=lambda point: point["lift"])).mark_circle(size=40, opacity=0.8)
    drawn = drawn.encode(
        x=amount("support", "support", axis={"format": "~%", "tickCount": 6}, scale={"zero": False}),
        y=amount("confidence", "confidence", axis={"format": "~%", "tickCount": 6}, scale={"zero": False}),
        color=amount("lift", "lift", **_LIFT),
        tooltip=tips(*points[0]),
    )
    return Picture.of(drawn, "Rules", [f"A sample of {size:,} of {count:,} rules" if count > size else None])


@drawing
def rule_network(rules: Source, *, top: int = 15, con: Connection = None) -> Picture:
    """The `top` rules by lift. A dot is a rule: lines come from its antecedent, and arrows go to its consequent."""
    found, count = _rules(rules, con, top, is_sample=False)
    items = list(dict.fromkeys(item for rule in found for item in (*rule["antecedent"], *rule["consequent"])))
    links = [
        (len(items) + number, items.index(item), side == "consequent")
        for number, rule in enumerate(found)
        for side in ("antecedent", "consequent")
        for item in rule[side]
    ]
    spots = _laid_out(len(items), len(items) + len(found), [link[:2] for link in links]).tolist()
    lines = [_line(spots[rule], spots[item], is_arrow) for rule, item, is_arrow in links]
    names = [{"x": x, "y": y, "item": item} for item, (x, y) in zip(items, spots, strict=False)]
    dots = [
        {"x": x, "y": y} | {name: rule[name] for name in ("rule", "support", "confidence", "lift")}
        for rule, (x, y) in zip(found, spots[len(items) :], strict=True)
    ]
    area = amount("support", "support", scale={"range": [0, 330]}, legend={"format": "~%", "tickCount": 3})
    labels = chart(names, _WIDTH, _HEIGHT).encode(text="item:N")
    text: Record = {"fontSize": 12, "fontWeight": "bold", "limit": 140}
    drawn = alt.layer(
        chart(lines, _WIDTH, _HEIGHT).mark_rule(color="#c3c9d0").encode(x2="x2:Q", y2="y2:Q"),
        chart([line for line in lines if line["is_arrow"]], _WIDTH, _HEIGHT)
        .mark_point(shape="triangle", filled=True, size=55, color=GREY, opacity=1)
        .encode(angle=amount("angle", scale=None)),
        chart(dots, _WIDTH, _HEIGHT)
        .mark_circle(opacity=0.95)
        .encode(
            size=area, color=amount("lift", "lift", **_LIFT), tooltip=tips("rule", "support", "confidence", "lift")
        ),
        labels.mark_text(stroke="white", strokeWidth=4, strokeJoin="round", **text),
        labels.mark_text(**text),
    ).encode(x=place("x", 0, _WIDTH), y=place("y", _HEIGHT, 0))
    notes = ["A dot is a rule, from the items on its lines to the item at its arrow"]
    notes += [f"The {len(found)} of {count:,} rules with the highest lift"] * (count > len(found))
    return Picture.of(drawn, "Rules between items", notes)


def _rules(source: Source, con: Connection, most: int, is_sample: bool) -> tuple[list[Record], int]:
    rows = Rows(source, con)
    for name in ("antecedent", "consequent", "support", "confidence", "lift"):
        if not rows.table.find(name):
            raise DbmineError(f'the source has no column "{name}"; pass the result of association_rules')
    if not (found := rows.select("rules", most=max(int(most), 0), is_sample=is_sample)):
        raise DbmineError("there is no rule to draw")
    for rule in found:
        rule["rule"] = " → ".join(", ".join(rule[side]) for side in ("antecedent", "consequent"))
    return found, rows.count


def _line(rule: list[float], item: list[float], is_arrow: bool) -> Record:
    """It stops short of the item's name."""
    dx, dy = item[0] - rule[0], item[1] - rule[1]
    reach = max(1 - 1 / max(math.hypot(dx / 30, dy / 13), 1e-9), 0.5)
    end = {"x": rule[0] + dx * reach, "y": rule[1] + dy * reach, "angle": math.degrees(math.atan2(dx, -dy))}
    return end | {"x2": rule[0], "y2": rule[1], "is_arrow": is_arrow}


def _laid_out(items: int, count: int, links: list[tuple[int, int]]) -> NDArray[np.float64]:
    """By stress majorisation, so that distances on the page follow those along the links."""
    from scipy.sparse import csgraph

    linked = np.zeros((count, count))
    linked[*np.array(links).T] = 1
    steps = csgraph.shortest_path(linked, directed=False)
    steps[np.isinf(steps)] = max(steps[np.isfinite(steps)].max(), 3)
    weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
    solver = np.linalg.pinv(np.diag(weights.sum(1)) - weights)

    def settled(spots: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        for _ in range(150):
            apart = np.maximum(np.linalg.norm(spots[:, None] - spots, axis=2), 1e-9)
            pulls = weights * steps / apart
            spots = solver @ (pulls.sum(1)[:, None] * spots - pulls @ spots)
        return float((weights * (apart - steps) ** 2).sum()), spots

    _, spots = min(map(settled, np.random.default_rng(0).normal(size=(6, count, 2))), key=lambda tried: tried[0])
    spots = spots @ np.linalg.svd(spots, full_matrices=False)[2].T  # the longer way across
    shares = (spots - spots.min(0)) / np.maximum(np.ptp(spots, axis=0), 1)
    return _parted(shares * (_WIDTH - 100, _HEIGHT - 30) + (50, 15), items)


def _parted(spots: NDArray[np.float64], items: int) -> NDArray[np.float64]:
    """Items with the same links settle on one spot, so whatever overlaps is pushed apart. The `items` are first."""
    rooms = np.where(np.arange(len(spots))[:, None] < items, (52, 24), (15, 15))
    for _ in range(100):
        away = spots[:, None] - spots + 1e-3 * np.subtract.outer(*[np.arange(len(spots))] * 2)[..., None]
        nearness = np.linalg.norm(away / (rooms[:, None] + rooms), axis=2, keepdims=True)
        pushes = away * np.maximum(1 / np.maximum(nearness, 1e-9) - 1, 0) / 4
        spots = np.clip(spots + pushes.sum(1), (40, 12), (_WIDTH - 40, _HEIGHT - 12))
    return spots
