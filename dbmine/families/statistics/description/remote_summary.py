"""The summaries of numeric columns in a warehouse, for all groups at once. It counts, sorts once, and then sums."""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pyarrow as pa

from dbmine.core.jobs import Job, Tallies
from dbmine.families.statistics.description.cells import MOST_SCANS, Cells
from dbmine.families.statistics.description.summary import Frequencies, Outline, Summary, quartile_places, summary_of

Record: TypeAlias = Mapping[str, Any]
Key: TypeAlias = tuple[int, str]  # a group and a column

_COLUMNS_AT_ONCE = 300  # PostgreSQL's rows hold at most 1,664 values
_NEGLIGIBLE = 2.0**-200  # of a column's greatest magnitude


@dataclass
class GroupSummaries:
    rows: int = 0
    columns: dict[Cells, Summary] = field(default_factory=dict)


def remote_summaries(job: Job, cells: Sequence[Cells], is_grouped: bool) -> GroupSummaries:
    """Of the current group."""
    numeric = [one for one in cells if one.is_number]

    def work(tallies: Tallies) -> dict[int, GroupSummaries]:
        found: dict[int, GroupSummaries] = defaultdict(GroupSummaries)
        for start in range(0, len(numeric) or 1, _COLUMNS_AT_ONCE):
            _add_summaries(job, tallies, numeric[start : start + _COLUMNS_AT_ONCE], is_grouped, found)
        return found

    empty = GroupSummaries(0, {one: Summary() for one in numeric})
    return job.tallied_together("summaries", work) or empty


def _add_summaries(
    job: Job, tallies: Tallies, cells: Sequence[Cells], is_grouped: bool, found: dict[int, GroupSummaries]
) -> None:
    job.report("counting values")
    bounds = {one.name: one.infinity for one in cells}
    census = _by_group(tallies.fetch("tallies/finite_counts.sql", {"bounds": bounds}))
    counts = {(group, name): n for group, own in census.items() for name in bounds if (n := own[f"count_{name}"])}
    job.report("sorting columns")
    ties = _ranked_ties(tallies, bounds, counts, is_grouped) if counts else {}
    outlines = {key: Outline(n, functools.partial(_at, ties[key])) for key, n in counts.items()}
    job.report("summing columns")
    sums = _power_sums(tallies, bounds, list(census), outlines) if counts else {}

    def add_finite(group: int, name: str, summary: Summary) -> None:
        outline, own = outlines[group, name], sums[group]
        _add_frequencies(summary.frequencies, ties[group, name])
        summary.outliers += own[f"outliers_{name}"]
        outline.sums.add_sums([own[f"{power}_{name}"] for power in ("first", "second", "third")])
        outline.fill(summary)

    for group, own in census.items():
        found[group].rows = own["row_count"]
        for one in cells:
            sizes = (own.get(f"{size}_{one.name}", 0) for size in ("count", "below", "above"))
            found[group].columns[one] = summary_of(functools.partial(add_finite, group, one.name), *sizes)


def _ranked_ties(
    tallies: Tallies, bounds: Mapping[str, float | None], counts: Mapping[Key, int], is_grouped: bool
) -> dict[Key, list[Record]]:
    marks = [
        {"group_id": group, "name": name}
        | {f"mark_{quarter}": float(rank) for quarter, (rank, _) in enumerate(quartile_places(n), 1)}
        for (group, name), n in counts.items()
    ]
    turns = [([name], bound) for name, bound in bounds.items()]
    if len(turns) > MOST_SCANS:
        turns = [
            ([name for name in bounds if bounds[name] == bound], bound) for bound in dict.fromkeys(bounds.values())
        ]
    context = {"turns": turns, "is_grouped": is_grouped}
    ties: dict[Key, list[Record]] = defaultdict(list)
    for tie in tallies.fetch("tallies/ranked_ties.sql", context, marks=pa.Table.from_pylist(marks)).to_pylist():
        number = float if bounds[tie["name"]] == math.inf else int
        ties[tie["group_id"], tie["name"]].append(tie | {end: number(tie[end]) for end in ("low", "high")})
    return ties


def _at(ties: Sequence[Record], ranks: Sequence[int]) -> list[Any]:
    """The values at the first rank, the last, and then marked ones."""
    marked = sorted((tie["stops"], tie["low"]) for tie in ties if tie["stops"])
    inner = [next(value for stops, value in marked if rank < stops) for rank in ranks[2:]]
    return [min(tie["low"] for tie in ties), max(tie["high"] for tie in ties), *inner]


def _add_frequencies(frequencies: Frequencies, ties: Sequence[Record]) -> None:
    top = min(ties, key=lambda tie: (-tie["frequency"], tie["low"]))
    frequencies.add_counted(sum(tie["size"] for tie in ties), top["low"], int(top["frequency"]))


def _power_sums(
    tallies: Tallies, bounds: Mapping[str, float | None], groups: Sequence[int], outlines: Mapping[Key, Outline]
) -> dict[int, Record]:
    columns = {"group_id": pa.array(groups, pa.int32())}
    for name, bound in bounds.items():
        is_float = bound == math.inf
        own = [_parameters(outlines[group, name]) if (group, name) in outlines else {} for group in groups]
        for parameter in ("lower", "upper", "median", *(("scale", "tiny") if is_float else ())):
            values = [known.get(parameter) for known in own]
            columns[f"{parameter}_{name}"] = pa.array(values, pa.float64() if is_float else pa.int64())
    far_apart = {name for (_, name), outline in outlines.items() if outline.max - outline.min >= 2**63}
    context = {"bounds": bounds, "far_apart": far_apart}
    return _by_group(tallies.fetch("tallies/power_sums.sql", context, outlines=pa.table(columns)))


def _parameters(outline: Outline) -> dict[str, float]:
    lower, upper = outline.inside
    median, scale, tiny = outline.sums.median, outline.sums.scale, max(-outline.min, outline.max) * _NEGLIGIBLE
    if isinstance(median, float):
        median = median * scale if abs(median) > tiny else 0.0
    fences = {"lower": max(lower, outline.min), "upper": min(upper, outline.max)}
    return fences | {"median": median, "scale": scale, "tiny": tiny}


def _by_group(rows: pa.Table) -> dict[int, Record]:
    return {row["group_id"]: row for row in rows.to_pylist()}
