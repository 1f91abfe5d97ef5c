"""The order in which a report's sections are worked out, and in which they are read."""

from collections.abc import Sequence

import duckdb

from dbmine import relations
from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column, Kind, Table
from dbmine.plot.style import counted
from dbmine.reporting import baskets, dependencies, groups, models, quality
from dbmine.reporting.census import Census
from dbmine.reporting.page import Report, Section
from dbmine.reporting.study import ROWS, InapplicableError, Study
from dbmine.reporting.target import Target, examined
from dbmine.reporting.wording import percent, quoted


def reported(
    study: Study,
    rows: duckdb.DuckDBPyRelation,
    title: str,
    label: str,
    *,
    target: str | None,
    basket: str | None,
    item: str | None,
    include: Sequence[str] | None,
) -> Report:
    """`rows` is the table `ROWS`, and the study's section has the statement that made it."""
    columns = relations.columns_of(rows)
    table = Table(label, ROWS, columns)
    aim, holder, held = (None if name is None else table.column(name) for name in (target, basket, item))
    if held and (held == holder or not (holder or held.kind is Kind.LIST)):
        raise DbmineError(f'basket must name another column than item, unless "{held.name}" is a LIST')
    census = Census.taken(study, table, frozenset(table.pick(include)))
    if not census.count:
        raise DbmineError(f"{label} has no rows")
    summary = f"{counted(census.count, 'row')} and {counted(len(columns), 'column')}."
    sections, by_weight = _of_baskets(study, census, holder, held) if held else _of_table(study, census, aim)
    findings = [(sentence, section.title) for section in by_weight for sentence in section.findings]
    return Report(title, summary, findings or [("Nothing stands out.", sections[0].title)], sections)


def _of_table(study: Study, census: Census, aim: Column | None) -> tuple[list[Section], list[Section]]:
    first = study.section
    shapes, links, learned, segments, odd = map(
        Section, ("Distributions", "Dependencies", "Models", "Segments", "Outliers")
    )
    target: Target | None = None
    with study.writing(links):
        if aim is None:
            raise InapplicableError("No target was named, so there is nothing to predict.")
        target = examined(study, census, aim)
        dependencies.with_target(study, census, target)
    learned.obstacle, links.obstacle = links.obstacle, None
    with study.writing(first):
        quality.data_quality(study, census, aim)
    with study.writing(shapes):
        if target:
            shapes.find(_overview(census, target))
        quality.distributions(study, census, aim)
    with study.writing(links):
        dependencies.among_columns(study, census, aim)
    if target:
        with study.writing(learned):
            models.models(study, census, target)
    if aim and learned.obstacle and not learned.findings:
        learned.findings.append(f"No model was fitted. {learned.obstacle}")
    with study.writing(segments):
        groups.segments(study, census, target)
    with study.writing(odd):
        groups.outliers(study, census, target)
    return [first, shapes, links, learned, segments, odd], [shapes, links, learned, segments, odd, first]


def _of_baskets(
    study: Study, census: Census, basket: Column | None, item: Column
) -> tuple[list[Section], list[Section]]:
    first, items, rules = study.section, Section("Baskets"), Section("Rules")
    with study.writing(first):
        quality.data_quality(study, census, None, for_models=False)
    count = 0
    with study.writing(items):
        count = baskets.baskets_and_items(study, basket, item)
    with study.writing(rules):
        if not count:
            raise InapplicableError("There are no baskets in which to look for rules.")
        baskets.basket_rules(study, count)
    return [first, items, rules], [items, rules, first]


def _overview(census: Census, target: Target) -> str:
    name, profile = quoted(target.column.name), census.profiles[target.column]
    rows = "the rows" + " that have it" * bool(profile["missing"])
    if not target.has_classes:
        low, middle, high = (census.scale(target.column).shown(profile[figure]) for figure in ("q1", "median", "q3"))
        if low == high:
            return f"{name} is {middle} in at least half of {rows}."
        return f"{name} is typically {middle}, and from {low} to {high} in half of {rows}."
    if target.positive:
        is_mode = profile["mode"] == target.positive
        count = profile["mode_count"] if is_mode else profile["count"] - profile["mode_count"]
        return f"{name} is {quoted(target.positive)} in {percent(count / profile['count'])} of {rows}."
    commonest = f"{quoted(profile['mode'])}, in {percent(profile['mode_count'] / profile['count'])} of {rows}"
    return f"{name} has {profile['distinct_count']} classes. The commonest is {commonest}."
