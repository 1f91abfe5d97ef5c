"""The sections on segments and on outliers."""

import re

from dbmine import plot
from dbmine.core.tables import Column, folded
from dbmine.core.templates import identifier, render
from dbmine.plot.style import Record, counted
from dbmine.reporting.census import IDENTIFIER, Census, names, numeric
from dbmine.reporting.page import Gallery, Number, Table
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.target import Target
from dbmine.reporting.wording import brief, fixed, percent, quoted, share

_FEWEST_ROWS, _SEGMENTED_ROWS, _SILHOUETTE_ROWS, _MOST_SEGMENTS = 30, 10_000, 2000, 6
_REAL_SILHOUETTE, _CLEAR_SILHOUETTE = 0.25, 0.4
_MARGIN = 0.04  # by which the silhouette must exceed that of evenly spread rows
_NEXT_TRAIT = re.compile(r"(?<=\)), (?=(?:high|low|early|late) )")
_MOST_OUTLIERS = 10


def segments(study: Study, census: Census, target: Target | None) -> None:
    section = study.section
    columns = names([c for c in numeric(_finite(census, target)) if census.profiles[c]["distinct_count"] > 2])
    if len(columns) < 2 or census.count < _FEWEST_ROWS:
        raise InapplicableError(
            f"Segments take {_FEWEST_ROWS} rows and two columns of finite numbers, and there are {census.count:,} and "
            f"{len(columns)}."
        )
    rows = study.sampled("report_few", ROWS, census.count, _SEGMENTED_ROWS)
    best, prefix = _best_division(study, rows, columns), census.prefix
    options = {"columns": columns, "prefix": prefix}
    centers = [
        {name: center[prefix + name] for name in ("cluster", "count", "description")}
        for center in study.records(call("kmeans", rows, best["k"], output="centers", **options))
    ]
    clustered = study.keep("report_segments", call("kmeans", rows, best["k"], **options))
    total = sum(center["count"] for center in centers)
    first, second, *_ = (
        f"{percent(center['count'] / total)} of them: {' and '.join(_NEXT_TRAIT.split(center['description'])[:2])}"
        for center in sorted(centers, key=lambda center: -center["count"])
    )
    overlap = ", which overlap" * (best["silhouette"] < _CLEAR_SILHOUETTE)
    section.find(f"The rows fall into {best['k']} segments{overlap}. The largest has {first}. The next has {second}.")
    headings = ["Segment", "Share", "What sets it apart"]
    table = [[str(center["cluster"]), share(center["count"] / total), center["description"]] for center in centers]
    if target and (target.positive or not target.has_classes):
        name, means = brief(target.column.name), _target_means(study, census, target)
        headings.append(f"{name} {quoted(target.positive)}" if target.positive else f"Mean {name}")
        table = [[*row, means.get(center["cluster"], "")] for row, center in zip(table, centers, strict=True)]
    sample = f", on a sample of {_SEGMENTED_ROWS:,} rows" * (rows != ROWS)
    legend = f"{prefix}segment" if "segment" in map(folded, columns) else "segment"
    drawn = clustered.project(f"{prefix}cluster AS {legend}, {', '.join(map(identifier, columns))}")
    section.blocks += [
        Table("Segments", headings, table),
        f"They were found by k-means on the numeric columns{sample}. Their silhouette is {best['silhouette']:.2f}, "
        "where 1 is wholly apart. Each figure is a segment's mean against that of all rows.",
        Gallery([plot.clusters(drawn, legend, columns).titled("Segments")]),
    ]


def _best_division(study: Study, rows: str, columns: list[str]) -> Record:
    """In few dimensions even rows without any segments have a fair silhouette, so the real ones must beat them."""
    search = {"max_k": _MOST_SEGMENTS, "min_k": 2, "columns": columns, "silhouette_sample": _SILHOUETTE_ROWS}
    best = next(trial for trial in study.records(call("choose_k", rows, **search)) if trial["is_best"])
    silhouette, needed = best["silhouette"] or 0, _REAL_SILHOUETTE
    if silhouette >= needed:
        axes = study.records(call("pca", rows, len(columns), columns=columns, scale="zscore", output="components"))
        even = render("report/even.sql", variances=[axis["variance"] for axis in axes], count=min(best["n"], 1000))
        (chance,) = study.records(call("choose_k", even, min_k=best["k"], max_k=best["k"], scale="none"))
        needed = max(needed, chance["silhouette"] + _MARGIN)
    if silhouette < needed:
        study.section.findings.append("The rows fall into no distinct segments by their numbers.")
        raise InapplicableError(
            f"The rows fall into no distinct segments: the best division, into {best['k']}, has a silhouette of "
            f"{silhouette:.2f}, and real groups would have at least {needed:.2f}."
        )
    return best


def _target_means(study: Study, census: Census, target: Target) -> dict[int, Number | str]:
    select = render("report/segment_means.sql", target=target.column, positive=target.positive, prefix=census.prefix)
    return {
        own["segment"]: share(mean) if target.positive else Number(census.scale(target.column).shown(mean), mean)
        for own in study.records(select)
        if (mean := own["mean"]) is not None
    }


def outliers(study: Study, census: Census, target: Target | None) -> None:
    section = study.section
    columns = _finite(census, target)
    if not columns or census.count < _FEWEST_ROWS:
        raise InapplicableError(f"Outliers take {_FEWEST_ROWS} rows and a column of finite numbers or of categories.")
    keys = [column for column in census.marked(IDENTIFIER) if census.profiles[column]["distinct_count"] == census.count]
    key = f"CAST({keys[0].sql} AS VARCHAR)" if keys else "row_number() OVER ()"
    prefix = census.prefix
    numbered = f"SELECT {key} AS {prefix}row, {', '.join(column.sql for column in columns)} FROM {ROWS}"
    scored = study.keep("report_odd", call("isolation_forest", numbered, columns=names(columns), prefix=prefix))
    oddest = study.records(render("report/oddest.sql", prefix=prefix, most=_MOST_OUTLIERS))
    if not oddest:
        section.find("No row stands out from the others.")
        return
    reason = census.rounded(oddest[0]["reason"]).partition(" (mostly")[0]
    label, count, first = brief(keys[0].name) if keys else "Row", oddest[0]["flagged"], oddest[0]
    section.find(
        f"{counted(count, 'row')} ({percent(count / census.count)}) stand{'s' * (count == 1)} out from the others. "
        f"The oddest is {label if keys else 'row'} {brief(first['name'])}: {reason}."
    )
    rows = [(brief(own["name"]), fixed(own["score"]), census.rounded(own["reason"])) for own in oddest]
    section.blocks += [
        Table("The oddest rows", (label, "Score", "Why"), rows),
        "An isolation forest scored every row, from about 0.5 for a usual one to 1. An odd row need not be wrong.",
    ]
    if drawn := names(numeric(columns)):
        section.blocks.append(Gallery([plot.outliers(scored, drawn, prefix=prefix, size=1000)]))


def _finite(census: Census, target: Target | None) -> list[Column]:
    usable = census.usable(target.column if target else None)
    return [column for column in usable if not census.profiles[column]["infinite"]]
