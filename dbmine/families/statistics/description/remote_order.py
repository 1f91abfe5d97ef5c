"""What the order of a warehouse's numeric columns tells, from as little sorting as can be."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Tallies
from dbmine.families.statistics.description.cells import MOST_SCANS
from dbmine.families.statistics.description.summary import Outline, outline_ranks, quartile_places
from dbmine.tallies.ranked import Tally

Record: TypeAlias = Mapping[str, Any]
Key: TypeAlias = tuple[int, str]  # a group and a column
Bounds: TypeAlias = Mapping[str, float | None]  # each column's `Cells.infinity`

_PILOT_ROWS = 10_000
_LISTED = 200  # a column with so few values is summed here, from their counts


@dataclass
class Order:
    """Of one group's finite values in one column."""

    outline: Outline
    mode: Any
    distinct_count: int | None = None
    listed: Tally | None = None  # all values, where they are known


def mostly_different(tallies: Tallies, names: Sequence[str]) -> list[str]:
    """The columns that seem so from their first rows. Only speed depends on it."""
    (seen,) = tallies.fetch("tallies/distinct_counts.sql", {"names": names, "rows": _PILOT_ROWS}).to_pylist()
    return [name for name in names if 2 * seen[name] > seen["row_count"]]


def sorted_orders(tallies: Tallies, bounds: Bounds, counts: Mapping[Key, int]) -> dict[Key, Order]:
    """By PostgreSQL's ordered-set aggregates, for one group. They take less than half the time of `tied_orders`,
    and each column gets a core, but they count neither the mode nor the different values.
    """
    sizes = {name: n for (_, name), n in counts.items() if name in bounds}
    shares = {name: [(rank + 0.5) / n for rank in outline_ranks(n)] for name, n in sizes.items()}
    found = {}
    for row in tallies.fetch("tallies/ordered_sets.sql", {"shares": shares, "bounds": bounds}).to_pylist():
        mode, *values = (_number(text, bounds[row["name"]]) for text in (row["commonest"], *row["ranked"]))
        found[0, row["name"]] = Order(Outline(sizes[row["name"]], values), mode)
    return found


def tied_orders(tallies: Tallies, bounds: Bounds, counts: Mapping[Key, int], is_grouped: bool) -> dict[Key, Order]:
    """From a GROUP BY, which need not sort the rows of a column with few values."""
    turns = [[name] for name in bounds]
    if len(turns) > MOST_SCANS:
        turns = [[name for name in bounds if bounds[name] == bound] for bound in dict.fromkeys(bounds.values())]
    marks = {
        f"marks_{turn}": pa.Table.from_pylist([_marks(key, n) for key, n in counts.items() if key[1] in names])
        for turn, names in enumerate(turns)
    }
    context = {"turns": turns, "bounds": bounds, "is_grouped": is_grouped, "listed": _LISTED}
    ties: dict[Key, list[Record]] = defaultdict(list)
    for tie in tallies.fetch("tallies/ranked_ties.sql", context, **marks).to_pylist():
        ends = {end: _number(tie[end], bounds[tie["name"]]) for end in ("low", "high")}
        ties[tie["group_id"], tie["name"]].append(tie | ends | {"frequency": int(tie["frequency"])})
    return {key: _of_ties(own, counts[key]) for key, own in ties.items()}


def _marks(key: Key, n: int) -> Record:
    ranks = {f"mark_{quarter}": float(rank) for quarter, (rank, _) in enumerate(quartile_places(n), 1)}
    return {"group_id": key[0], "name": key[1], **ranks}


def _of_ties(ties: Sequence[Record], n: int) -> Order:
    marked = sorted((tie["stops"], tie["low"]) for tie in ties if tie["stops"])
    inner = [next(value for stops, value in marked if rank < stops) for rank in outline_ranks(n)[2:]]
    outline = Outline(n, [min(tie["low"] for tie in ties), max(tie["high"] for tie in ties), *inner])
    top = min(ties, key=lambda tie: (-tie["frequency"], tie["low"]))
    known = dict(sorted((tie[end], tie["frequency"]) for tie in ties for end in ("low", "high")))
    distinct_count = sum(tie["size"] for tie in ties)
    listed = (np.array(list(known)), np.array(list(known.values()))) if len(known) == distinct_count else None
    return Order(outline, top["low"], distinct_count, listed)


def _number(text: str, bound: float | None) -> Any:
    """Columns of all types share a tally, so their values come as text."""
    return float(text) if bound == math.inf else int(text)
