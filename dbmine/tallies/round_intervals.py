"""Nested intervals with round edges, by the 3-4-5 rule."""

import itertools
import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.tables import Column
from dbmine.tallies.distribution import Distribution, per_sorted
from dbmine.tallies.numbers import number_names

# From a width in units of its leading digit to the relative widths of its parts.
_PARTS = {7: (2, 3, 2)} | {
    units: (1,) * parts for parts, widths in {3: (3, 6, 9), 4: (2, 4, 8), 5: (1, 5, 10)}.items() for units in widths
}
_RECORD_BYTES = 1000
Edges = list[Decimal]


def interval_hierarchies(job: Job, columns: Sequence[Column], depth: int, trim: float) -> list[dict[str, object]]:
    """A record per interval of each column of the feed `numbers`."""
    job.require(len(columns) * 9 * 5 ** (depth - 1) * _RECORD_BYTES, "the intervals", "lower depth")
    found = per_sorted(job, "numbers", number_names(columns), lambda _, values: _intervals(values, depth, trim))
    records = []
    for column, intervals in zip(columns, found, strict=True):
        if any(record["lower"] == -math.inf or record["upper"] == math.inf for record in intervals):
            raise DbmineError(f'column "{column.name}" has values too large to round outwards; scale it down')
        records += [record | {"column_name": column.name} for record in intervals]
    return records


def top_edges(least: Decimal, low: Decimal, high: Decimal, greatest: Decimal) -> Edges:
    """`low` and `high` shape the intervals, which are then fitted to the `least` and `greatest` value."""
    if least == greatest:
        return [least, greatest]
    if low == high:
        low, high = least, greatest
    unit = _leading_unit(high - low)
    if math.ceil(high / unit) - math.floor(low / unit) not in _PARTS:
        unit *= 10
    edges = _cut(math.floor(low / unit) * unit, math.ceil(high / unit) * unit)
    inner = [edge for edge in edges if least < edge < greatest]
    if not inner:
        return [max(edge for edge in edges if edge <= least), min(edge for edge in edges if edge >= greatest)]
    return [inner[0] - _rounded_up(inner[0] - least), *inner, inner[-1] + _rounded_up(greatest - inner[-1])]


def _cut(lower: Decimal, upper: Decimal) -> Edges:
    """The width must have one digit. An interval stays whole where doubles could not tell its parts apart."""
    if lower == upper:
        return [lower, upper]
    parts = _PARTS[int((upper - lower) / _leading_unit(upper - lower))]
    edges = [lower + (upper - lower) * passed / sum(parts) for passed in itertools.accumulate(parts, initial=0)]
    return edges if len(set(map(float, edges))) == len(edges) else [lower, upper]


def _leading_unit(width: Decimal) -> Decimal:
    return Decimal(1).scaleb(width.adjusted())


def _rounded_up(width: Decimal) -> Decimal:
    return math.ceil(width / _leading_unit(width)) * _leading_unit(width)


def _intervals(distribution: Distribution, depth: int, trim: float) -> list[dict[str, object]]:
    if not distribution.count:
        return []
    blocks = distribution.tallies()  # first, as ranks cost nothing once the values are sorted
    last = distribution.count - 1
    trimmed = int(Decimal(repr(trim)) * last)
    levels = [top_edges(*(Decimal(repr(x)) for x in distribution.at([0, trimmed, last - trimmed, last]).tolist()))]
    while len(levels) < depth:
        edges = [levels[-1][0], *(edge for pair in itertools.pairwise(levels[-1]) for edge in _cut(*pair)[1:])]
        if len(edges) == len(levels[-1]):
            break
        levels.append(edges)

    # The rows and the different values below each edge of the finest level.
    finest = np.array(levels[-1], np.float64)
    below = np.zeros((len(finest), 2), np.int64)
    for values, counts in blocks:
        places = np.append(np.searchsorted(values, finest[:-1]), len(values))
        below += np.stack([np.append(0, np.cumsum(counts))[places], places], axis=1)
    before = dict(zip(levels[-1][:-1], below.tolist(), strict=False))

    records: list[dict[str, object]] = []
    parents: dict[Decimal, str] = {}
    for level, edges in enumerate(levels, 1):
        concepts, parent = {}, None
        texts = [f"{edge.normalize() + 0:{'f' if abs(edge.adjusted()) < 16 or not edge else 'g'}}" for edge in edges]
        for at, (lower, upper) in enumerate(itertools.pairwise(edges)):
            is_last = at == len(edges) - 2
            concepts[lower] = f"[{texts[at]}, {texts[at + 1]}{']' if is_last else ')'}"
            parent = parents.get(lower, parent)
            start, end = before[lower], below[-1].tolist() if is_last else before[upper]
            records.append(
                {"level": level, "concept": concepts[lower], "parent": parent}
                | {"lower": float(lower), "upper": float(upper)}
                | {"count": end[0] - start[0], "distinct_count": end[1] - start[1]}
            )
        parents = concepts
    return records
