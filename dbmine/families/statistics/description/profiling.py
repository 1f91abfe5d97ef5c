"""Puts the statistics of numbers and of text together, a row per column."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Shape
from dbmine.core.records import table_of
from dbmine.families.statistics.description.cells import Cells
from dbmine.families.statistics.description.remote_summary import remote_summaries
from dbmine.families.statistics.description.summary import Summary, per_number, summarize, text_summaries


def profile_columns(job: Job, cells: Sequence[Cells], shape: Shape, is_grouped: bool, dialect: str | None) -> pa.Table:
    if job.is_remote:
        found = remote_summaries(job, cells, is_grouped, dialect)
        size, summaries = found.rows, found.columns
    else:
        size, summaries = job.rows("numbers").count, per_number(job, cells, lambda _, values: summarize(values))
    of_numbers = {one: _numeric(one, summary) for one, summary in summaries.items()}
    of_text = text_summaries(job, cells)
    records = []
    for one in cells:
        record: dict[str, Any] = {"count": 0, "distinct_count": 0} | of_numbers.get(one, {}) | of_text.get(one, {})
        record |= {"column_name": one.column.name, "kind": one.kind.value, "column_type": one.column.type}
        records.append(record | {"missing": size - record["count"]})
    return table_of(records, shape)


def _numeric(cells: Cells, summary: Summary) -> dict[str, Any]:
    measures = dict(zip(("q1", "median", "q3"), summary.quartiles, strict=True))
    measures |= {"mean": summary.mean, "stddev": summary.stddev, "min": summary.min, "max": summary.max}
    values = {"mode": summary.frequencies.mode, "min_text": summary.min, "max_text": summary.max}
    return {
        "count": summary.count,
        "infinite": summary.infinite,
        "distinct_count": summary.frequencies.distinct_count,
        "mode_count": summary.frequencies.mode_count or None,
        "skewness": summary.skewness,
        "outliers": summary.outliers,
        **{name: float(Decimal(x) * cells.unit) + 0 for name, x in measures.items() if x is not None},
        **{name: cells.spelled(x) for name, x in values.items() if x is not None},
    }
