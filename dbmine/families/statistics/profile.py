import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Source
from dbmine.core.plans import Plan, Run, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.families.statistics.description.cells import MOST_SCANS, TIES, cells_of

_MOST_PLANNED_COLUMNS = 1000
_PROFILE = Shape(
    **dict.fromkeys(("column_name", "kind"), "VARCHAR"),
    **dict.fromkeys(("count", "missing", "distinct_count"), "BIGINT"),
    **dict.fromkeys(("mean", "stddev", "min", "q1", "median", "q3", "max"), "DOUBLE"),
    mode="VARCHAR",
    skewness="DOUBLE",
    **dict.fromkeys(("outliers", "infinite", "mode_count"), "BIGINT"),
    **dict.fromkeys(("min_text", "max_text", "column_type"), "VARCHAR"),
)


@table_function(shapes=[_PROFILE], pushes_down=True)
def profile(
    source: Source,
    *,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Describe every column: its counts, centre, spread and shape, all exactly.

    - `count` is of the values that are present, and `missing` of NULL and NaN.
    - `stddev` is the sample's. Quartiles are interpolated, as by `quantile_cont`. `skewness` is the adjusted
      Fisher-Pearson coefficient, as in pandas; it needs three values that are not all equal.
    - `outliers` counts the values more than 1.5 interquartile ranges beyond a quartile.
    - `mode` is the most frequent value, and the least of several. Text is ordered by code point.
    - Infinities are values, and outliers. The mean, spread, quartiles and skewness come from the finite ones.
    - Dates and timestamps count seconds since 1970. `min_text`, `max_text` and `mode` spell them out, and keep
      all digits of numbers that a DOUBLE rounds.
    - Lists, structs and other types are compared as their text, which a warehouse spells in its own way.

    What does not apply, or has too few values, is NULL. Counting text spills to disk, but only so far: if a column
    of unique text runs out of memory, exclude it or raise `memory_limit`.

    Returns:
        A row per column, in the order of the source or of `columns`: `column_name`, `kind` ('numeric',
        'categorical', 'list' or 'other'), `count`, `missing`, `distinct_count`, `mean`, `stddev`, `min`, `q1`,
        `median`, `q3`, `max`, `mode` (as text), `skewness`, `outliers`, `infinite`, `mode_count`, `min_text`,
        `max_text` and `column_type`.

    Example:
        FROM dbmine.profile('customers')
    """
    groups = source.pick(group_by)
    refuse_clashes(groups, _PROFILE.columns, "rename it in a SELECT")
    chosen = source.choose(columns, exclude, lambda _: True, groups)
    cells = cells_of(source, chosen, categorical)

    def algorithm(job: Job) -> pa.Table:
        from dbmine.families.statistics.description.profiling import profile_columns

        return profile_columns(job, cells, _PROFILE, bool(groups), source.dialect)

    # Numbers go to Python, which sorts a column several times faster than SQL finds its exact quartiles.
    feeds = {
        "numbers": ("group_id", *([one.name for one in cells if one.is_number] or ["is_row"])),
        "ties": TIES,
    }
    # Unique text spills reliably only a column at a time, but each turn plans all the source's columns anew.
    texts = [one for one in cells if one.is_text]
    are_few = len(texts) <= MOST_SCANS if source.is_remote else len(texts) * len(cells) <= _MOST_PLANNED_COLUMNS
    turns = [[one] for one in texts] if texts and are_few else [texts]
    context, scans = {"cells": cells, "turns": turns}, 1 + sum(map(bool, turns))
    return Run(
        "statistics/profile.sql", context, source, chosen, feeds, algorithm, _PROFILE, groups, scans, tallied=("ties",)
    )
