"""What a declaration returns. A plan depends on arguments and column types, never on data."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from dbmine.core.jobs import Job, Remote
from dbmine.core.tables import Column, Table


class Shape:
    """The columns that an algorithm hands back to SQL, with their DuckDB types."""

    def __init__(self, **columns: str) -> None:
        self.columns = columns
        self.key = hashlib.sha256(repr(columns).encode()).hexdigest()[:8]


class StreamShape(Shape):
    """The columns that a `Streamed` result makes of each row."""


@dataclass(frozen=True)
class Deferred:
    """A large result, made part by part as SQL reads it, so that it is never in memory whole."""

    sizes: Sequence[int]
    make: Callable[[int], pa.RecordBatch]  # a part by its number; rows beyond its size are dropped
    nbytes: int  # what `make` keeps alive


@dataclass(frozen=True)
class Streamed:
    """A result that goes on to answer for rows as they stream past, through SQL's `__dbmine_apply_<shape key>`."""

    rows: pa.Table
    apply: Callable[[pa.StructArray], pa.StructArray]  # from a chunk to a StreamShape; threads call it at once


NO_ROWS = Deferred((), pa.record_batch, 0)
Algorithm = Callable[[Job], pa.Table | Deferred | Streamed]


@dataclass(frozen=True)
class Query:
    """A function that is one SELECT. It runs in a warehouse if the `source` in its context is there."""

    template: str
    context: Mapping[str, object]  # a plan among its values, or in a dict there, reaches the template as its SQL


@dataclass(frozen=True)
class Run:
    """A function that is SQL, then Python, then SQL. Its template extends engine/run.sql."""

    template: str
    context: Mapping[str, object]
    source: Table
    reads: tuple[Column, ...]  # the columns of `source` that the template finds in `grouped`
    # CTE name -> the columns that Python gets. Those with `group_id` are split by group.
    feeds: Mapping[str, tuple[str, ...]]
    algorithm: Algorithm  # called once per group
    shape: Shape
    groups: tuple[Column, ...] = ()
    scans: int = 1  # how often the template reads `grouped`
    # Feeds that are read only if the algorithm asks for them, by `Job.call_reserve`.
    reserve: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # If false, the algorithm is called once for all groups. It is fed their numbers under another name than
    # `group_id`, goes through them with `Job.each_group`, and returns a column `group_id`.
    per_group: bool = True
    # The feeds that are tallies, and so may leave a warehouse. The others stay there, for `Job.tallies` to read.
    tallied: tuple[str, ...] = ()
    # Feeds that the template's block `received` makes here, from tallies that have left a warehouse.
    derived: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    remote: Remote | None = None  # set by the engine on the half of a warehouse's run that is executed here


@dataclass(frozen=True)
class Select:
    """A SELECT over a call's sources in a warehouse, which needs no scratch table."""

    template: str
    context: Mapping[str, object]
    tables: Mapping[str, pa.Table] = field(default_factory=dict)  # small ones, which it reads by their names
    native: Mapping[str, str] = field(default_factory=dict)  # names that stand for SQL in the warehouse's own dialect
    types: Mapping[str, str] = field(default_factory=dict)  # of result columns whose type the warehouse lacks
    texts: Mapping[str, str] = field(default_factory=dict)  # names that stand for the text of a constant of DuckDB's


@dataclass(frozen=True)
class Lazy:
    """A function whose rows stay in a warehouse. `select` gets the rows of `fit`, with group columns as text."""

    fit: "Plan | None"
    select: Callable[[pa.Table], Select]
    groups: tuple[Column, ...] = ()  # the first columns of `fit`
    checksum: Query | None = None  # must come out the same twice, if `select` knows a row only by its values


Plan = Query | Run | Lazy
