"""The sections on data quality and on distributions."""

import contextlib

from dbmine import plot
from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column, Kind
from dbmine.plot.style import counted
from dbmine.reporting.census import IDENTIFIER, Census, names, numeric
from dbmine.reporting.page import Gallery, Number, Table
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.wording import brief, number, percent, quoted, series, share

_MOST_PICTURES, _MOST_FINDINGS = 40, 200
_FINDINGS = {
    "disguised_missing": "may hide gaps behind a code",
    "variant_spelling": "has values that are spelt in several ways",
    "redundant": "adds nothing to the other columns",
}


def data_quality(study: Study, census: Census, target: Column | None, for_models: bool = True) -> None:
    section = study.section
    by_gaps = sorted(
        ((profile["missing"], column.name) for column, profile in census.profiles.items()), key=lambda gap: -gap[0]
    )
    if gaps := [f"{quoted(name)} ({percent(missing / census.count)})" for missing, name in by_gaps if missing]:
        section.find(f"Values are missing in {series(gaps)}.")
    else:
        section.blocks.append("No value is missing.")
    if for_models and (identifiers := [quoted(column.name) for column in census.marked(IDENTIFIER)]):
        verb = (
            "identifies rows rather than describes them, so it is"
            if len(identifiers) == 1
            else "identify rows rather than describe them, so they are"
        )
        section.find(f"{series(identifiers)} {verb} left out of the analysis.")

    def role(column: Column) -> str:
        reason = census.left_out.get(column)
        return "the target" if column == target else f"left out: {reason}" if reason and for_models else ""

    rows = [
        (
            brief(column.name),
            _holding(column),
            share(own["missing"] / census.count),
            number(own["distinct_count"]),
            role(column),
        )
        for column, own in census.profiles.items()
    ]
    section.blocks.append(Table("Columns", ("Column", "Holds", "Missing", "Different values", "Note"), rows))
    _audit(study, census)


def distributions(study: Study, census: Census, target: Column | None) -> None:
    section, rows = study.section, study.con.table(ROWS)
    shown = [
        c for c in census.profiles if census.left_out.get(c) not in (IDENTIFIER, "empty", "constant") or c == target
    ]
    shown = sorted(
        (c for c in shown if c.kind in (Kind.NUMERIC, Kind.CATEGORICAL)), key=lambda column: column != target
    )
    if not shown:
        raise InapplicableError(
            "There is nothing to draw: no column of numbers or categories varies, but for identifiers."
        )
    section.statements.append(call("profile", ROWS, columns=names(shown)))
    pictures = []
    for column in shown[:_MOST_PICTURES]:
        is_number = column.kind is Kind.NUMERIC
        with contextlib.suppress(DbmineError):  # as for a column of infinities, which the table shows
            picture = plot.histogram(rows, column.name, bins=20 if is_number else 7)
            pictures.append(picture.resized(250, 130) if is_number else picture.resized(190))
        tally = f"SELECT {column.sql}, count(*) FROM {ROWS} GROUP BY 1 ORDER BY 2 DESC"
        section.statements.append(call("histogram", ROWS, column.name, bins=20) if is_number else tally)
    if len(shown) > _MOST_PICTURES:
        section.blocks.append(f"The first {_MOST_PICTURES} of {len(shown)} columns are drawn.")
    figures = ("min", "median", "mean", "max")
    summaries = [
        (
            brief(c.name),
            *(_value(census, c, name) for name in figures),
            share(census.profiles[c]["outliers"] / census.count),
        )
        for c in numeric(shown)
    ]
    headings = ("Column", "Least", "Median", "Mean", "Greatest", "Far from the middle")
    section.blocks += [Gallery(pictures), Table("Numbers", headings, summaries)]


def _audit(study: Study, census: Census) -> None:
    """Text that is all different has no spellings to compare, and no repeats. It would only fill the memory."""
    section = study.section
    unique = [
        c
        for c in census.marked(IDENTIFIER)
        if c.kind is Kind.CATEGORICAL and census.profiles[c]["distinct_count"] == census.count
    ]
    if len(unique) == len(census.profiles):
        return
    found = study.records(call("audit", ROWS, exclude=names(unique) or None))
    doubts = [finding for finding in found if finding["column_name"] is not None]
    for finding in found:
        if finding["column_name"] is None and not unique:
            section.find(
                f"{counted(finding['count'], 'row')} ({percent(finding['count'] / census.count)}) "
                f"repeat{'s' * (finding['count'] == 1)} another in every column."
            )
    for kind in ("disguised_missing", "variant_spelling"):
        if own := [finding for finding in doubts if finding["finding"] == kind]:
            worst = max(own, key=lambda finding: finding["count"])
            others = f" The same goes for {counted(len(own) - 1, 'other column')}." * (len(own) > 1)
            examples = series([quoted(value) for value in worst["examples"][:2]])
            section.find(
                f"{quoted(worst['column_name'])} {_FINDINGS[kind]}, such as {examples}, in "
                f"{counted(worst['count'], 'row')}.{others}"
            )
    rows = [
        (brief(own["column_name"]), own["detail"], number(own["count"]), ", ".join(map(brief, own["examples"] or ())))
        for own in doubts
    ]
    section.blocks.append(Table("Worth a look", ("Column", "Finding", "Rows", "Examples"), rows[:_MOST_FINDINGS]))
    if not found:
        section.blocks.append("No duplicate rows, disguised gaps, variant spellings or redundant columns were found.")


def _holding(column: Column) -> str:
    if column.kind is Kind.NUMERIC:
        return "times" if column.is_temporal else "whole numbers" if column.is_integer else "numbers"
    return {Kind.CATEGORICAL: "true or false" if column.type == "BOOLEAN" else "text", Kind.LIST: "lists"}.get(
        column.kind, "other"
    )


def _value(census: Census, column: Column, name: str) -> Number | str:
    value = census.profiles[column][name]
    return "" if value is None else Number(census.scale(column).shown(value), value)
