"""The sections on segments and on outliers."""

import re

from dbmine import plot
from dbmine.core.tables import Column, folded
from dbmine.core.templates import identifier, literal, macro
from dbmine.plot.style import counted
from dbmine.reporting.census import IDENTIFIER, Census, names, numeric
from dbmine.reporting.page import Gallery, Table
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.target import Target
from dbmine.reporting.wording import brief, fixed, number, percent, quoted, share

_FEWEST_ROWS, _SEGMENTED_ROWS, _SILHOUETTE_ROWS, _MOST_SEGMENTS = 30, 10_000, 2000, 6
_REAL_SILHOUETTE, _CLEAR_SILHOUETTE = 0.25, 0.4
_FIRST_TRAIT = re.compile(r"\), (?:high|low) .*", re.S)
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
    tried = study.records(
        call("choose_k", rows, max_k=_MOST_SEGMENTS, min_k=2, columns=columns, silhouette_sample=_SILHOUETTE_ROWS)
    )
    best = next(trial for trial in tried if trial["is_best"])
    if (best["silhouette"] or 0) < _REAL_SILHOUETTE:
        section.findings.append("The rows fall into no distinct segments by their numbers.")
        raise InapplicableError(
            f"The rows fall into no distinct segments: the best division, into {best['k']}, has a silhouette of "
            f"{best['silhouette'] or 0:.2f}, and real groups start at about {_REAL_SILHOUETTE}."
        )
    options = {"columns": columns, "prefix": "report_"}
    centers = study.records(call("kmeans", rows, best["k"], output="centers", **options))
    clustered = study.keep("report_segments", call("kmeans", rows, best["k"], **options))
    total = sum(center["report_count"] for center in centers)
    first, second, *_ = (
        f"{percent(center['report_count'] / total)} of them: {_FIRST_TRAIT.sub(')', center['report_description'])}"
        for center in sorted(centers, key=lambda center: -center["report_count"])
    )
    overlap = ", which overlap" * (best["silhouette"] < _CLEAR_SILHOUETTE)
    section.find(f"The rows fall into {best['k']} segments{overlap}. The largest has {first}. The next has {second}.")
    table = [
        [str(center["report_cluster"]), share(center["report_count"] / total), center["report_description"]]
        for center in centers
    ]
    headings = ["Segment", "Share", "What sets it apart"]
    if target and (target.positive or not (target.has_classes or target.column.is_temporal)):
        value = macro("fragments/values.sql", "value")(target.column)
        measure = (
            f"CAST(CAST({value} AS VARCHAR) = {literal(target.positive)} AS INTEGER)" if target.positive else value
        )
        means = study.records(
            f"SELECT report_cluster, avg({measure}) AS mean FROM report_segments GROUP BY 1 ORDER BY 1 ASC NULLS LAST"
        )
        headings.append(
            f"{brief(target.column.name)} {quoted(target.positive)}"
            if target.positive
            else f"Mean {brief(target.column.name)}"
        )
        for row, found in zip(table, means, strict=False):
            row.append((share if target.positive else number)(found["mean"]))
    sample = f", on a sample of {_SEGMENTED_ROWS:,} rows" * (rows != ROWS)
    legend = "report_segment" if "segment" in map(folded, columns) else "segment"
    drawn = clustered.project(f"report_cluster AS {legend}, {', '.join(map(identifier, columns))}")
    picture = plot.clusters(drawn, legend, columns)
    section.blocks += [
        Table("Segments", headings, table),
        f"They were found by k-means on the numeric columns{sample}. Their silhouette is {best['silhouette']:.2f}, "
        "where 1 is wholly apart.",
        Gallery([picture.titled("Segments")]),
    ]


def outliers(study: Study, census: Census, target: Target | None) -> None:
    section = study.section
    columns = _finite(census, target)
    if not columns or census.count < _FEWEST_ROWS:
        raise InapplicableError(f"Outliers take {_FEWEST_ROWS} rows and a column of finite numbers or of categories.")
    keys = [column for column in census.marked(IDENTIFIER) if census.profiles[column]["distinct_count"] == census.count]
    key = f"CAST({keys[0].sql} AS VARCHAR)" if keys else "row_number() OVER ()"
    numbered = f"SELECT {key} AS report_row, {', '.join(column.sql for column in columns)} FROM {ROWS}"
    scored = study.keep("report_odd", call("isolation_forest", numbered, columns=names(columns), prefix="report_"))
    oddest = study.records(
        "SELECT report_row, report_outlier_score, report_reason, count(*) OVER () AS flagged FROM report_odd WHERE "
        f"report_is_outlier ORDER BY report_outlier_score DESC, report_row ASC LIMIT {_MOST_OUTLIERS}"
    )
    if not oddest:
        section.find("No row stands out from the others.")
        return
    reason = oddest[0]["report_reason"].partition(" (mostly")[0]
    label, count, first = brief(keys[0].name) if keys else "Row", oddest[0]["flagged"], oddest[0]
    section.find(
        f"{counted(count, 'row')} ({percent(count / census.count)}) stand{'s' * (count == 1)} out from the others. "
        f"The oddest is {label if keys else 'row'} {brief(first['report_row'])}: {reason}."
    )
    rows = [(brief(own["report_row"]), fixed(own["report_outlier_score"]), own["report_reason"]) for own in oddest]
    section.blocks += [
        Table("The oddest rows", (label, "Score", "Why"), rows),
        "An isolation forest scored every row, from about 0.5 for a usual one to 1. An odd row need not be wrong.",
    ]
    if drawn := names(numeric(columns)):
        section.blocks.append(Gallery([plot.outliers(scored, drawn, prefix="report_", size=1000)]))


def _finite(census: Census, target: Target | None) -> list[Column]:
    usable = census.usable(target.column if target else None)
    return [column for column in usable if not census.profiles[column]["infinite"]]
