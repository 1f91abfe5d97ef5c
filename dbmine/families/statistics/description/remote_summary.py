"""The summaries of numeric columns in a warehouse, for all groups at once. It counts, sorts, and then sums."""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from dbmine.core.jobs import Job, Tallies
from dbmine.families.statistics.description.cells import MOST_SCANS, Cells
from dbmine.families.statistics.description.remote_order import (
    Bounds,
    Key,
    Order,
    Record,
    mostly_different,
    sorted_orders,
    tied_orders,
)
from dbmine.families.statistics.description.summary import Summary, summary_of

_COLUMNS_AT_ONCE = 250  # PostgreSQL's rows hold at most 1,664 values
_NEGLIGIBLE = 2.0**-200  # of a column's greatest magnitude


@dataclass
class GroupSummaries:
    rows: int = 0
    columns: dict[Cells, Summary] = field(default_factory=dict)


def remote_summaries(job: Job, cells: Sequence[Cells], is_grouped: bool, dialect: str | None) -> GroupSummaries:
    """Of the current group."""
    numeric = [one for one in cells if one.is_number]

    def work(tallies: Tallies) -> dict[int, GroupSummaries]:
        found: dict[int, GroupSummaries] = defaultdict(GroupSummaries)
        for start in range(0, len(numeric) or 1, _COLUMNS_AT_ONCE):
            _add_summaries(job, tallies, numeric[start : start + _COLUMNS_AT_ONCE], is_grouped, dialect, found)
        return found

    empty = GroupSummaries(0, {one: Summary() for one in numeric})
    return job.tallied_together("summaries", work) or empty


def _add_summaries(
    job: Job,
    tallies: Tallies,
    cells: Sequence[Cells],
    is_grouped: bool,
    dialect: str | None,
    found: dict[int, GroupSummaries],
) -> None:
    job.report("counting values")
    bounds = {one.name: one.infinity for one in cells}
    census = _by_group(tallies.fetch("tallies/finite_counts.sql", {"bounds": bounds}))
    counts = {(group, name): n for group, own in census.items() for name in bounds if (n := own[f"count_{name}"])}
    job.report("sorting columns")
    filled = {name: bounds[name] for _, name in counts}
    may_sort = dialect == "postgres" and not is_grouped and 0 < len(filled) <= MOST_SCANS
    varied = {name: filled.pop(name) for name in (mostly_different(tallies, list(filled)) if may_sort else ())}
    orders = tied_orders(tallies, filled, counts, is_grouped) if filled else {}
    orders |= sorted_orders(tallies, varied, counts) if varied else {}
    job.report("summing columns")
    unlisted = {name: bounds[name] for (_, name), order in orders.items() if not order.listed}
    sums = _power_sums(tallies, unlisted, list(census), orders) if unlisted else {}
    distinct_counts = {name: counts[0, name] for name in varied}
    if repeating := {name: bound for name, bound in varied.items() if sums[0][f"modes_{name}"] > 1}:
        sizes = tallies.fetch("tallies/distinct_counts.sql", {"bounds": repeating, "rows": None})
        distinct_counts |= {row["name"]: row["size"] for row in sizes.to_pylist()}

    def add_finite(group: int, name: str, summary: Summary) -> None:
        order = orders[group, name]
        if order.listed:
            order.outline.add(summary, *order.listed)
        else:
            own = sums[group]
            summary.frequencies.add_counted(
                order.distinct_count or distinct_counts[name], order.mode, own[f"modes_{name}"]
            )
            summary.outliers += own[f"outliers_{name}"]
            order.outline.sums.add_sums([own[f"{power}_{name}"] for power in ("first", "second", "third")])
        order.outline.fill(summary)

    for group, own in census.items():
        found[group].rows = own["row_count"]
        for one in cells:
            numbers = (own.get(f"{size}_{one.name}", 0) for size in ("count", "below", "above"))
            found[group].columns[one] = summary_of(functools.partial(add_finite, group, one.name), *numbers)


def _power_sums(
    tallies: Tallies, bounds: Bounds, groups: Sequence[int], orders: Mapping[Key, Order]
) -> dict[int, Record]:
    columns = {"group_id": pa.array(groups, pa.int32())}
    for name, bound in bounds.items():
        is_float = bound == math.inf
        own = [_parameters(orders[group, name]) if (group, name) in orders else {} for group in groups]
        for parameter in ("lower", "upper", "mode", "median", *(("scale", "tiny") if is_float else ())):
            values = [known.get(parameter) for known in own]
            columns[f"{parameter}_{name}"] = pa.array(values, pa.float64() if is_float else pa.int64())
    far_apart = {name for (_, name), order in orders.items() if order.outline.max - order.outline.min >= 2**63}
    context = {"bounds": bounds, "far_apart": far_apart}
    return _by_group(tallies.fetch("tallies/power_sums.sql", context, outlines=pa.table(columns)))


def _parameters(order: Order) -> dict[str, float]:
    outline = order.outline
    lower, upper = outline.inside
    median, scale, tiny = outline.sums.median, outline.sums.scale, max(-outline.min, outline.max) * _NEGLIGIBLE
    if isinstance(median, float):
        median = median * scale if abs(median) > tiny else 0.0
    fences = {"lower": max(lower, outline.min), "upper": min(upper, outline.max)}
    return fences | {"mode": order.mode, "median": median, "scale": scale, "tiny": tiny}


def _by_group(rows: pa.Table) -> dict[int, Record]:
    return {row["group_id"]: row for row in rows.to_pylist()}
