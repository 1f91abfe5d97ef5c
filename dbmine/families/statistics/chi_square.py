import itertools
from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Labels, Source
from dbmine.core.plans import NO_ROWS, Deferred, Plan, Run, Shape
from dbmine.core.records import fed_records
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind, refuse_clashes

TESTS = Shape(
    x="VARCHAR",
    y="VARCHAR",
    n="BIGINT",
    statistic="DOUBLE",
    df="BIGINT",
    p_value="DOUBLE",
    cramers_v="DOUBLE",
    min_expected="DOUBLE",
)
CELLS = Shape(
    x="VARCHAR",
    y="VARCHAR",
    x_value="VARCHAR",
    y_value="VARCHAR",
    observed="BIGINT",
    expected="DOUBLE",
    residual="DOUBLE",
    adjusted_residual="DOUBLE",
)
# SQL hashes two texts a row for each pair. Beyond this many, it is faster to feed the columns and encode each once.
_MOST_PAIRS_IN_SQL = 6


@table_function(shapes=[TESTS, CELLS], pushes_down=True)
def chi_square(
    source: Source,
    x: Annotated[str | None, Labels, "One column of the pair. By default, each categorical column in turn."] = None,
    y: Annotated[str | None, Labels, "The other one, likewise."] = None,
    *,
    yates: Annotated[bool, "For 2 x 2 tables: brings each |observed - expected| up to 0.5 nearer to 0."] = False,
    output: Annotated[Literal["tests", "cells"], "A row per pair of columns, or per pair of values."] = "tests",
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Test pairs of categorical columns for independence.

    Without `x` and `y`, all pairs are tested; with one of them, that column against each other one.
    A numeric column counts as categorical if `x`, `y` or `categorical` names it. A pair uses the `n` rows
    in which neither value is missing, and the values that occur in those rows.

    `statistic` is Pearson's sum of (observed - expected)^2 / expected, and `df` is (r - 1)(c - 1) for r by c
    values. `cramers_v` is sqrt(statistic / (n * (min(r, c) - 1))), always without Yates's correction.
    Distrust `p_value` where `min_expected`, the least expected count, is under about 5. With a constant
    column the statistic and `df` are 0, `p_value` is 1 and `cramers_v` is NULL; without rows all measures are NULL.

    A cell's `residual` is (observed - expected) / sqrt(expected). `adjusted_residual` divides that by
    sqrt((1 - x_value's share of the rows) * (1 - y_value's share)), which makes it about standard normal.

    Returns:
        `x`, `y`, `n`, `statistic`, `df`, `p_value`, `cramers_v`, `min_expected`, in the order of the columns.
        With `output := 'cells'`: `x`, `y`, `x_value`, `y_value`, `observed`, `expected`, `residual`,
        `adjusted_residual`, empty cells included; numbers ascend by size, and other values by their text.
        The values of a column that `x` or `y` names keep their type, and the others are text.

    Example:
        FROM dbmine.chi_square('customers', columns := ['plan', 'region', 'churned'])
    """
    groups = source.pick(group_by)
    first, second = (None if name is None else source.column(name) for name in (x, y))
    named = [column for column in (first, second) if column]
    declared = {*source.pick(categorical), *named}

    def suits(column: Column) -> bool:
        return column.kind is Kind.CATEGORICAL or (column.kind is Kind.NUMERIC and column in declared)

    if first and first == second:
        raise DbmineError(f'x and y are both "{first.name}"; name two different columns')
    if first and second and (columns or exclude):
        raise DbmineError("columns and exclude choose the pairs, so they cannot go with both x and y")
    others = () if first and second else source.choose(columns, exclude, suits, [*groups, *named])
    chosen = tuple(column for column in (first, *others, second) if column)
    for column in chosen:
        if not suits(column):
            remedy = "name it in categorical, or discretize it" if column.kind is Kind.NUMERIC else "cast it to text"
            raise DbmineError(f'column "{column.name}" is {column.type}, but categories are needed; {remedy}')
    if len(chosen) < 2:
        raise DbmineError(f"fewer than two categorical columns are left in {source.label}; see categorical and exclude")
    if yates and output == "cells":
        raise DbmineError("yates corrects the statistic, so it cannot go with output := 'cells'")
    shape = CELLS if output == "cells" else TESTS
    refuse_clashes(groups, shape.columns, "rename it")

    last = len(chosen) - 1
    pairs = [
        (i, j)
        for i, j in itertools.combinations(range(last + 1), 2)
        if (not first or i == 0) and (not second or j == last)
    ]
    names = [f"c{position}" for position in range(1, last + 2)]
    if source.is_remote and output == "cells":
        feed, fed = "pair_cells", ["i", "j", "x", "y", "observed"]
    elif source.is_remote:
        feed, fed = "pair_measures", ["i", "j", "n", "height", "width", "statistic", "least_x", "least_y"]
    else:
        feed, fed = ("crosstabs", [*names, "row_count"]) if len(pairs) <= _MOST_PAIRS_IN_SQL else ("categories", names)

    def algorithm(job: Job) -> pa.Table | Deferred:
        from dbmine.families.statistics.association import crosstabs, independence

        if not (rows := job.rows(feed)).count:
            return NO_ROWS
        if feed == "pair_measures":
            return independence.tests(
                chosen, pairs, independence.tallied_measures(fed_records(job, feed), pairs), yates
            )
        if feed == "pair_cells":
            levels, tables = crosstabs.tallied_crosstabs(rows.table(), len(chosen), pairs)
        else:
            levels, tables = crosstabs.crosstabs(job, rows, chosen, pairs)
        if output == "cells":
            return independence.cells(job, chosen, pairs, levels, tables)
        return independence.tests(chosen, pairs, [independence.measured(job, table) for table in tables], yates)

    types = {name: column.type for name, column in (("x_value", first), ("y_value", second)) if column}
    firsts, seconds = (sorted(set(side)) for side in zip(*pairs, strict=True))
    context = {"names": names, "pairs": pairs, "firsts": firsts, "seconds": seconds, "types": types}
    feeds = {feed: ("group_id", *fed)}
    return Run("statistics/chi_square.sql", context, source, chosen, feeds, algorithm, shape, groups, tallied=(feed,))
