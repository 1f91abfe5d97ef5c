"""Samples, parts and folds of a warehouse's rows, in the sizes that `drawing` decides.

A cell is one stratum of one group. Its rows are counted, and the lots at which its stretches start are looked up.
The lazy table compares each row's lot with these cut-offs, so it needs no sort unless some rows are equal.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job, Tallies
from dbmine.core.plans import Lazy, Query, Run, Select, Shape
from dbmine.core.tables import Column, Kind, Table
from dbmine.core.templates import render
from dbmine.transforms.drawing import LABEL, Counts, Hashes, Lots, apportioned, mixed, numbered

# A row per cell. `turn` is its stratum's place in ties. With replacement, its one length is the number of draws.
CUTOFFS = Shape(
    cell="BIGINT", turn="BIGINT", has_copies="BOOLEAN", lengths="BIGINT[]", labels="INTEGER[]", cutoffs="BIGINT[]"
)
_LIST_TYPES = {"lengths": pa.int64(), "labels": pa.int32(), "cutoffs": pa.int64()}
_HIGHEST = 2**63 - 1


@dataclass(frozen=True)
class _Urn:
    """What the templates of sql/transforms/lots/ know of a call."""

    contents: tuple[Column, ...]
    groups: tuple[Column, ...]
    strata: tuple[Column, ...]
    units: tuple[Column, ...]
    seed: int
    repeats: bool

    @property
    def votes(self) -> bool:
        """Whether a unit's rows may differ in their strata."""
        return bool(self.units) and not set(self.strata) <= {*self.units, *self.groups}

    @property
    def spelt_strata(self) -> tuple[Column, ...]:
        """The strata, if DuckDB can read their values from text."""
        return self.strata if all(c.kind in (Kind.NUMERIC, Kind.CATEGORICAL) for c in self.strata) else ()


class _CountedLots(Lots):
    """Lots that stay in the warehouse. A method gives the lengths and labels of the stretches, stratum by stratum."""

    def __init__(self, sizes: Counts) -> None:
        self.count, self._sizes = int(sizes.sum()), sizes

    def with_replacement(self, size: int) -> Counts:
        return self._cut(apportioned(size, self._sizes), np.ones_like(self._sizes))

    def _cut(self, lengths: Counts, labels: Counts) -> Counts:
        return np.array([lengths, labels])


def drawn_lazily(
    source: Table,
    divide: Callable[[Lots], Counts],
    *,
    seed: int,
    strata: tuple[Column, ...],
    groups: tuple[Column, ...],
    units: tuple[Column, ...] = (),
    added: dict[str, str] | None = None,
    repeats: bool = False,
) -> Lazy:
    """As `drawn`."""
    # A NUMERIC that is read as a DOUBLE may lose the digits in which two rows differ.
    contents = tuple(
        Column(source.originals.get(column.name, column.name), column.type) if column.is_float else column
        for column in source.columns
    )
    urn = _Urn(contents, groups, strata, units, seed, repeats)
    reads = tuple(dict.fromkeys((*groups, *strata, *(units or contents))))
    algorithm = functools.partial(_fit, urn, divide)
    fit = Run("engine/columns.sql", {}, source, reads, {"undrawn": ("group_id",)}, algorithm, CUTOFFS)
    outputs = {name: sql.replace(LABEL, "__dbmine_label") for name, sql in (added or {}).items()}
    checksum = None if source.stable else Query("transforms/lots/checksum.sql", {"source": source, "columns": reads})
    return Lazy(fit, functools.partial(_select, urn, source, outputs), checksum=checksum)


def _fit(urn: _Urn, divide: Callable[[Lots], Counts], job: Job) -> pa.Table:
    with job.tallies() as tallies:
        census = tallies.fetch("transforms/lots/census.sql", {"urn": urn, "counts_different": not urn.repeats})
        cells, cohorts, rows, different = (census[name].to_numpy() for name in ("cell", "cohort", "size", "different"))
        has_copies = not (urn.units or urn.repeats) and bool((different < rows).any())
        turns, _ = numbered(_strata(urn, census), urn.seed)
        table = pa.table({"cell": cells, "turn": turns, "has_copies": np.full(len(cells), has_copies)})
        sizes = different if urn.units else rows
        if urn.votes:
            tallies.load("__dbmine_turns", _for_joining(table, "turn"))
            won = tallies.fetch("transforms/lots/units.sql", {"urn": urn}).to_pydict()
            units = dict(zip(won["cell"], won["size"], strict=True))
            sizes = np.array([units.get(cell, 0) for cell in cells.tolist()], np.int64)
        lists: dict[str, list[list[int]]] = {name: [[] for _ in cells] for name in _LIST_TYPES}
        for members in _cohorts(urn, cohorts, turns, sizes):
            lengths, labels = divide(_CountedLots(sizes[members]))
            owners = members if urn.repeats else members[np.cumsum(sizes[members]).searchsorted(np.cumsum(lengths))]
            for owner, length, label in zip(owners.tolist(), lengths.tolist(), labels.tolist(), strict=True):
                lists["lengths"][owner].append(length)
                lists["labels"][owner].append(label)
        if not urn.repeats:
            lists["cutoffs"] = _cutoffs(tallies, urn, has_copies, cells.tolist(), lists["lengths"])
    for name, type_ in _LIST_TYPES.items():
        table = table.append_column(name, pa.array(lists[name], pa.list_(type_)))
    return table


def _strata(urn: _Urn, census: pa.Table) -> Hashes:
    if not urn.spelt_strata:
        return np.asarray(census["cell"].to_numpy().view(np.uint64))
    with duckdb.connect(config={"threads": 1}) as con:
        con.register("census", census)
        hashes = con.sql(render("transforms/lots/strata.sql", strata=urn.strata)).to_arrow_table()
    return np.asarray(hashes["stratum"].to_numpy())


def _cohorts(urn: _Urn, cohorts: Counts, turns: Counts, sizes: Counts) -> Iterator[Counts]:
    """Each group's cells that have a lot, in the order that `Lots` gives its strata."""
    order = np.lexsort((turns, cohorts))
    for members in np.split(order, np.flatnonzero(np.diff(cohorts[order])) + 1) if len(order) else ():
        if urn.units:  # `unit_labels` numbers the strata, and `Lots` shuffles those numbers
            members = members[np.argsort(mixed(np.arange(len(members), dtype=np.uint64), urn.seed))]
        yield members[sizes[members] > 0]


def _cutoffs(
    tallies: Tallies, urn: _Urn, has_copies: bool, cells: list[int], lengths: list[list[int]]
) -> list[list[int]]:
    """For each cell, the first lot of every stretch but the first."""
    starts = [[(cell, at) for at in itertools.accumulate(own[:-1])] for cell, own in zip(cells, lengths, strict=True)]
    if not (pairs := list(itertools.chain.from_iterable(starts))):
        return [[] for _ in cells]
    wanted = pa.table(list(np.array(pairs).T), ["cell", "place"])
    found = tallies.fetch("transforms/lots/cutoffs.sql", {"urn": urn, "has_copies": has_copies}, wanted=wanted)
    lots = {(row["cell"], row["place"]): row["lot"] for row in found.to_pylist()}
    # A view that could not be held still may have fewer rows by now.
    return [[lots.get(start, _HIGHEST) for start in own] for own in starts]


def _select(urn: _Urn, source: Table, added: dict[str, str], cells: pa.Table) -> Select:
    context = {"urn": urn, "source": source, "added": added, "has_copies": any(cells["has_copies"].to_pylist())}
    if urn.repeats:
        quotas = cells.append_column("quota", pa.array(map(sum, cells["lengths"].to_pylist()), pa.int64()))
        tables = {"__dbmine_quotas": _for_joining(quotas.filter(quotas["quota"].to_numpy() > 0), "quota")}
        return Select("transforms/lots/repeated.sql", context, tables, types=source.types)
    records = [cell for cell in cells.to_pylist() if cell["labels"]]
    usual = records[0] if len(records) == 1 and not (urn.groups or urn.strata) else _in_proportion(records)
    stretches = _for_joining(pa.Table.from_pylist(records, cells.schema), "labels", "cutoffs")
    tables = {"__dbmine_stretches": stretches, "__dbmine_turns": _for_joining(cells, "turn")}
    return Select("transforms/lots/labelled.sql", context | {"usual": usual}, tables, types=source.types)


def _in_proportion(cells: Sequence[dict[str, Any]]) -> dict[str, list[int]]:
    """Stretches with the labels' shares of all rows, for a cell that appears after the call."""
    totals: Counter[int] = Counter()
    for cell in cells:
        totals.update(dict(zip(cell["labels"], cell["lengths"], strict=True)))
    labels, count = sorted(totals) or [0], totals.total()
    starts = itertools.accumulate(totals[label] for label in labels[:-1])
    return {"labels": labels, "cutoffs": [start * 2**64 // count - 2**63 for start in starts]}


def _for_joining(cells: pa.Table, *names: str) -> pa.Table:
    return pa.table({f"__dbmine_{name}": cells[name] for name in ("cell", *names)})
