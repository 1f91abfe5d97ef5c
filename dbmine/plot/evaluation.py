"""How well a model does, and what it goes by."""

from collections import Counter

import altair as alt

from dbmine.core.errors import DbmineError
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Rows, Source, records_of, run
from dbmine.plot.style import (
    BLUE,
    GREY,
    INK,
    LINE,
    OTHERS,
    Record,
    amount,
    category,
    chart,
    measure,
    printable,
    tips,
)

_MOST_CLASSES, _MOST_BARS, _STEPS = 20, 25, 400
_SHARE = {"axis": {"format": "%", "tickCount": 5}, "scale": {"domain": [0, 1]}}
_SQUARE = 300


@drawing
def confusion_matrix(source: Source, actual: str, predicted: str = "prediction", *, con: Connection = None) -> Picture:
    """The rows of each actual and predicted class, shaded by their share of the actual class."""
    tallies = run("confusion_matrix", source, actual, predicted, con=con)
    found = tallies.project("CAST(actual AS VARCHAR), CAST(predicted AS VARCHAR), count").fetchall()
    if not found:
        raise DbmineError("the source has no row to draw")
    totals, counts = Counter[str | None](), Counter[tuple[str, str]]()
    for truth, guess, count in found:
        totals.update({truth: count})
        totals.update({guess: 0})
    kept = {label for label, _ in totals.most_common(_MOST_CLASSES)}
    for truth, guess, count in found:
        counts[printable(truth) if truth in kept else OTHERS, printable(guess) if guess in kept else OTHERS] += count
    lines = Counter[str]()
    for (truth, _), count in counts.items():
        lines[truth] += count
    cells = [
        {"actual": truth, "predicted": guess, "rows": count, "share": (share := count / max(lines[truth], 1))}
        | {"text": f"{count:,}", "ink": "white" if share > 0.6 else INK}
        for (truth, guess), count in counts.items()
    ]
    across = len({guess for _, guess in counts})
    side = max(min(360 // across, 90), 34)
    base = chart(cells, side * across, side * 0.75 * len(lines)).encode(
        x=category("predicted", "predicted", axis={"labelAngle": 0 if across < 5 else -40, "labelLimit": 88}),
        y=category("actual", "actual"),
        tooltip=tips("actual", "predicted", "rows"),
    )
    shade = amount("share", scale={"domain": [0, 1], "range": ["#f6f8fb", BLUE], "interpolate": "rgb"}, legend=None)
    drawn = alt.layer(
        base.mark_rect(stroke="white").encode(color=shade),
        base.mark_text(fontSize=13 if side > 50 else 9).encode(text="text:N", color=category("ink", scale=None)),
    ).resolve_scale(color="independent")
    cut = f"The {len(kept)} commonest of {len(totals):,} classes" if len(totals) > len(kept) else None
    return Picture.of(drawn, f"Predictions of {actual}", ["Darker is a larger share of the actual class", cut])


@drawing
def roc(
    source: Source, actual: str, score: str = "score", *, positive: object = None, con: Connection = None
) -> Picture:
    """The share of positive rows that each threshold finds, against the share of the others that it takes too."""
    points = _curve(source, actual, score, positive, con)
    where = {"x": amount("fpr", "false positive rate", **_SHARE), "y": amount("tpr", "true positive rate", **_SHARE)}
    drawn = alt.layer(
        chart([{"fpr": end, "tpr": end} for end in (0, 1)], _SQUARE, _SQUARE).mark_line(color=GREY, strokeDash=[4, 3]),
        chart(points, _SQUARE, _SQUARE).mark_line().encode(order="step:Q", tooltip=tips("threshold", "fpr", "tpr")),
    ).encode(**where)
    note = f"AUC {points[0]['auc']:.3f}; the dashed line is chance"
    return Picture.of(drawn, f"ROC curve for {actual} = {points[0]['positive']}", [note])


@drawing
def lift(
    source: Source, actual: str, score: str = "score", *, positive: object = None, con: Connection = None
) -> Picture:
    """How many times as often the best-scored rows are positive as all rows are."""
    points = [
        point | {"taken": point["tpr"] / point["lift"]}
        for point in _curve(source, actual, score, positive, con)
        if point["lift"]
    ]
    drawn = alt.layer(
        chart([{"taken": end, "lift": 1} for end in (0, 1)]).mark_line(color=GREY, strokeDash=[4, 3]),
        chart(points).mark_line(point=len(points) < 20).encode(tooltip=tips("threshold", "taken", "lift")),
    ).encode(x=amount("taken", "share of the rows, from the highest score down", **_SHARE), y=amount("lift", "lift"))
    return Picture.of(drawn, f"Lift for {actual} = {points[0]['positive']}", ["The dashed line is chance"])


@drawing
def residuals(
    source: Source, actual: str, predicted: str = "prediction", *, size: int = 2000, con: Connection = None
) -> Picture:
    """How far each of a sample of `size` rows lies above its prediction. Times differ in days."""
    rows = Rows(source, con, [actual, predicted])
    truth, guess = rows.table.numeric(actual), rows.table.numeric(predicted)
    sample, unit = rows.sample([guess, truth], size, complete=True), 86_400_000 if truth.is_temporal else 1
    points = [{"x": point["x0"], "residual": (point["x1"] - point["x0"]) / unit} for point in sample.records]
    down = amount("residual", "actual less predicted" + ", in days" * truth.is_temporal)
    drawn = alt.layer(
        chart(points).mark_circle(size=18, opacity=0.5).encode(x=measure("x", guess), y=down),
        chart([{"residual": 0}]).mark_rule(color=INK, strokeDash=[4, 3]).encode(y=down),
    )
    return Picture.of(drawn, f"Residuals of {truth.name}", [sample.note])


@drawing
def importance(model: Source, *, con: Connection = None) -> Picture:
    """Each feature's share of what a model goes by."""
    found = run("importance", model, con=con)
    features = records_of(found.project("column_name, importance"))
    if len({feature["column_name"] for feature in features}) < len(features):
        raise DbmineError("the model has groups; choose one with a SELECT")
    bars = [
        {"column": feature["column_name"], "importance": feature["importance"], "text": f"{feature['importance']:.0%}"}
        for feature in features[:_MOST_BARS]
    ]
    base = chart(bars, 320, LINE * len(bars) + 10).encode(
        x=amount("importance", "importance", axis=_SHARE["axis"]), y=category("column")
    )
    drawn = base.mark_bar() + base.mark_text(align="left", dx=4).encode(text="text:N")
    cut = f"The first {len(bars)} of {len(features):,} features" if len(features) > len(bars) else None
    return Picture.of(drawn, "What the model goes by", [cut])


def _curve(source: Source, actual: str, score: str, positive: object, con: Connection) -> list[Record]:
    points = Rows(run("roc", source, actual, score, positive=positive, con=con), None).select("curve", steps=_STEPS)
    if not points or points[0]["auc"] is None:
        raise DbmineError(f'a curve needs scored rows of the positive class of "{actual}", and of another')
    return [point | {"step": step, "threshold": f"{point['threshold']:.4g}"} for step, point in enumerate(points)]
