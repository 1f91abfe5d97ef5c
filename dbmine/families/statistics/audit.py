from typing import Annotated

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Range, Source
from dbmine.core.plans import Plan, Run, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.families.statistics.description.cells import TIES, cells_of
from dbmine.families.statistics.description.findings import EXAMPLES, Rules

_HASHED_COLUMNS = 12
_SHOWN = {
    "column_name": "VARCHAR",
    "finding": "VARCHAR",
    "count": "BIGINT",
    "examples": "VARCHAR[]",
    "detail": "VARCHAR",
}
_FINDINGS = Shape(**_SHOWN, kind="VARCHAR", column_type="VARCHAR")


@table_function(shapes=[_FINDINGS])
def audit(
    source: Source,
    *,
    unique_columns: Annotated[list[str] | None, "Columns that may each hold no value twice."] = None,
    not_null: Annotated[list[str] | None, "Columns that may have no missing value."] = None,
    consecutive: Annotated[list[str] | None, "Columns of whole numbers or dates that may skip or repeat none."] = None,
    min_correlation: Annotated[float, Range(0, 1, above=True), "From where a numeric column is redundant."] = 0.999,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Find broken rules, disguised missing values, variant spellings, duplicate rows and redundant columns.

    The findings, and what `count` counts:

    - `not_unique`: the rows that repeat a value. Missing values repeat nothing.
    - `null`: the rows with NULL or NaN.
    - `not_consecutive`: the values that are skipped between the least and the greatest.
    - `disguised_missing`: the rows with blank text or a marker such as `N/A`, `?` or `unknown`, or with a code
      that lies apart at one end of the column: 0, -1, nines such as 999 or -99, or a date such as 1900-01-01.
      A zero must also be in fewer than half the rows.
    - `variant_spelling`: the rows that differ from a more frequent spelling only in case, accents, spaces or
      punctuation between words. Among at most 200 values, also a word that is one keystroke from another that is
      20 times as frequent.
    - `redundant`: the rows of a column that is empty or constant, is a copy or a one-to-one recoding of an earlier
      one, or correlates with another that has a value wherever it has. Relations need 10 values. Two keys
      are no recoding of each other, even if some rows are repeated.
    - `duplicate_rows`: the rows that repeat another in all audited columns. Exclude a key to look past it.

    Disguised values and spellings are suspicions for a person to judge. A column that a rule names is always audited.
    Spellings are compared in memory, so exclude a column of free text that is larger than `memory_limit`.

    Returns:
        A row per finding, by column and then in the order above, and none for a clean table: `column_name` (NULL
        for `duplicate_rows`), `finding`, `count`, `examples` and `detail` (a sentence). The examples are up to five
        values as text, the most frequent or else the least, or the name of the column that makes this one redundant.

    Example:
        FROM dbmine.audit('customers', unique_columns := ['customer_id'], not_null := ['age', 'income'])
    """
    groups = source.pick(group_by)
    refuse_clashes(groups, _SHOWN, "rename it in a SELECT")
    rules = Rules(
        unique=source.pick([*(unique_columns or ()), *(consecutive or ())]),
        not_null=source.pick(not_null),
        consecutive=source.pick(consecutive),
        min_correlation=min_correlation,
    )
    wanted = {*source.choose(columns, exclude, lambda _: True, groups), *rules.unique, *rules.not_null}
    chosen = tuple(column for column in source.columns if column in wanted)
    cells = cells_of(source, chosen, categorical)
    for one in cells:
        if one.column in rules.consecutive and one.form not in ("integer", "float") and not one.is_date:
            found = "categorical" if one.column in source.pick(categorical) else one.column.type
            raise DbmineError(f'consecutive column "{one.column.name}" is {found}; cast it to BIGINT or DATE')

    def algorithm(job: Job) -> pa.Table:
        from dbmine.families.statistics.description.auditing import audit_columns

        return audit_columns(job, cells, rules, _FINDINGS)

    # Python sorts numbers and relates all pairs of columns several times faster than SQL.
    feeds = {
        "numbers": (
            "group_id",
            *(one.name for one in cells if one.is_number),
            *(one.code for one in cells if one.is_text),
        ),
        "ties": TIES,
        "text_findings": ("group_id", "name", "finding", "count", "examples", "meant"),
    }
    context = {
        "cells": cells,
        "unique": [one.name for one in cells if one.is_text and one.column in rules.unique],
        "worded": [one.name for one in cells if one.column.type.startswith(("VARCHAR", "ENUM")) and one.kind != "list"],
        # Floats are the likeliest to tell rows apart.
        "hashed": sorted(chosen, key=lambda column: not column.is_float)[:_HASHED_COLUMNS],
        "examples": EXAMPLES,
    }
    return Run("statistics/audit.sql", context, source, chosen, feeds, algorithm, _FINDINGS, groups, scans=4)
