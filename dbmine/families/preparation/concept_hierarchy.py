from typing import Annotated

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Range, Source
from dbmine.core.plans import Plan, Run, Shape
from dbmine.core.records import fed_records, table_of
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind, refuse_clashes
from dbmine.tallies.numbers import number_names

_CONCEPTS = Shape(
    column_name="VARCHAR",
    level="INTEGER",
    concept="VARCHAR",
    parent="VARCHAR",
    lower="DOUBLE",
    upper="DOUBLE",
    count="BIGINT",
    distinct_count="BIGINT",
)


@table_function(shapes=[_CONCEPTS])
def concept_hierarchy(
    source: Source,
    columns: Columns = None,
    *,
    depth: Annotated[int, Range(1, 6), "How many levels of intervals a numeric column gets."] = 2,
    trim: Annotated[float, Range(0, 0.5), "The share at each end that does not shape the top intervals."] = 0.05,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Order categorical columns from general to specific, and cut numeric ones into nested round intervals.

    The categorical columns form one hierarchy: the fewer distinct values, the higher, as in country, city, street.
    Ties keep the order of the columns. Counts alone decide, so weekday comes above year.

    Each numeric column gets a hierarchy by the 3-4-5 rule. The range without the `trim` at each end is rounded
    outwards at the leading digit of its width. A range of 3, 6 or 9 such units is cut in three, one of 7 as 2-3-2,
    one of 2, 4 or 8 in four, and one of 1, 5 or 10 in five. An end interval then shrinks to the least or greatest
    value, or another is added to reach it, its width rounded up to one digit. Each level cuts the one above by the
    same rule. An interval holds its `lower` edge, and the last of a level its `upper` edge too.

    Missing and infinite values are not counted. A constant number has one interval, and a column without values has
    no row. Dates have no round numbers, and are used only as `categorical`.

    Returns:
        A row per categorical column from the top down, then a row per interval by column, level and edge:
        `column_name`, `level` (1 is the most general), `concept` (the column's name, or the interval as text),
        `parent` (the concept above), `lower`, `upper`, `count` and `distinct_count`.

    Example:
        FROM dbmine.concept_hierarchy('customers', ['region', 'plan', 'income'])
    """
    groups, as_categories = source.pick(group_by), source.pick(categorical)
    refuse_clashes(groups, _CONCEPTS.columns, "rename it in a SELECT")

    def is_nominal(column: Column) -> bool:
        return column.kind is Kind.CATEGORICAL or column in as_categories

    def suits(column: Column) -> bool:
        return is_nominal(column) or (column.kind is Kind.NUMERIC and not column.is_temporal)

    chosen = source.choose(columns, exclude, suits, groups)
    for column in chosen:
        if not suits(column):
            raise DbmineError(f'column "{column.name}" is {column.type}; name it in categorical, or take a part of it')
    if not chosen:
        raise DbmineError(f"no categorical or numeric column is left in {source.label}; see columns and exclude")
    nominal = {f"c{position}": column for position, column in enumerate(filter(is_nominal, chosen), 1)}
    numeric = [column for column in chosen if not is_nominal(column)]

    def algorithm(job: Job) -> pa.Table:
        ranked = table_of(_ranked(job, nominal) if nominal else [], _CONCEPTS)
        if not numeric:
            return ranked
        from dbmine.tallies.round_intervals import interval_hierarchies

        return pa.concat_tables([ranked, table_of(interval_hierarchies(job, numeric, depth, trim), _CONCEPTS)])

    feeds: dict[str, tuple[str, ...]] = {}
    if nominal:
        feeds["level_counts"] = ("group_id", "name", "count", "distinct_count")
    if numeric:  # Python finds exact quantiles several times faster than SQL
        feeds["numbers"] = ("group_id", *number_names(numeric))
    context = {"nominal": list(nominal.values()), "names": list(nominal), "numeric": numeric}
    return Run(
        "preparation/concept_hierarchy.sql", context, source, chosen, feeds, algorithm, _CONCEPTS, groups, len(feeds)
    )


def _ranked(job: Job, nominal: dict[str, Column]) -> list[dict[str, object]]:
    counted = {record["name"]: record for record in fed_records(job, "level_counts")}
    order = sorted((name for name in nominal if name in counted), key=lambda name: counted[name]["distinct_count"])
    concepts = [None, *(nominal[name].name for name in order)]
    return [
        counted[name]
        | {"column_name": concepts[level], "level": level, "concept": concepts[level], "parent": concepts[level - 1]}
        for level, name in enumerate(order, 1)
    ]
