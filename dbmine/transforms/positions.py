"""Row-wise results that no fitted parameter can give, as when equal rows must be told apart.

Python is fed numbered rows and returns one row for each, which a second reading of the source fetches by its number.
A join would lose the rows' order, and to sort them back takes several times as long as all else.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dbmine.core.jobs import Rows
from dbmine.core.plans import Algorithm, Query, Run, Shape
from dbmine.core.tables import Column, Table

POSITION = "__dbmine_position"  # a row's number from 0, for the expressions that are fed
RESULT = "__dbmine_result"
FEED = "numbered"


def by_position(
    source: Table,
    fed: Mapping[str, str],
    algorithm: Algorithm,
    shape: Shape,
    outputs: Mapping[str, str],
    kept: str | None = None,
    copies: str | None = None,
) -> Query:
    """The rows of `source` in their order, with `outputs` changed or added.

    The algorithm gets `position` and the expressions `fed`, and returns a row for each position in turn. That row
    is `RESULT` in `outputs`, in the condition `kept`, and in `copies`, which says how often a row is repeated.
    """
    fed = {"position": POSITION, **fed}
    outputs = {column.name: column.sql for column in source.columns} | dict(outputs)
    context = {"source": source, "outputs": outputs, "kept": kept, "copies": copies}
    run = replace(numbered_run(source, fed, algorithm, shape), template="transforms/by_position.sql", context=context)
    return Query("transforms/numbered.sql", {"source": source, "fed": fed, "query": run})


def numbered_run(
    source: Table, fed: Iterable[str], algorithm: Algorithm, shape: Shape, groups: tuple[Column, ...] = ()
) -> Run:
    """A run on these columns of `__dbmine_fed`, which transforms/numbered.sql defines."""
    columns = tuple(Column(name, "ANY") for name in fed)
    rows = Table(source.label, "__dbmine_fed", (*groups, *columns), stable=True)
    return Run("engine/columns.sql", {}, rows, columns, {FEED: ("group_id", *fed)}, algorithm, shape, groups)


def column_reader(rows: Rows, places: str = "position") -> Callable[[str], NDArray[Any]]:
    """Reads whole columns in the order of `places`, which numbers the rows from 0. NULL becomes NaN."""
    # Rows arrive in long stretches, which are copied much faster than they are scattered.
    spots = [_stretches(array.to_numpy()) for array in rows.column(places)]

    def read(name: str) -> NDArray[Any]:
        whole = None
        for array, stretches in zip(rows.column(name), spots, strict=True):
            values = array.to_numpy(zero_copy_only=False)
            whole = np.empty(rows.count, values.dtype) if whole is None else whole
            for target, part in stretches:
                whole[target] = values[part]
        assert whole is not None
        return whole

    return read


def _stretches(places: NDArray[np.int64]) -> list[tuple[slice | NDArray[np.int64], slice]]:
    starts = [0, *np.flatnonzero(np.diff(places) != 1)[: len(places) // 256 + 1] + 1]
    if len(starts) > len(places) // 256 + 1:
        return [(places, slice(None))]
    ends = [*starts[1:], len(places)]
    return [(slice(places[a], places[a] + b - a), slice(a, b)) for a, b in zip(starts, ends, strict=True)]
