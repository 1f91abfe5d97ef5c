"""Puts the groups' answers together: back in the source's order, or one after another."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.points.loading import Group, Loaded
from dbmine.points.points import Points

_CHUNK = 2048  # DuckDB's


def by_row(rows: Loaded, names: Sequence[str], answer: Callable[[Points, Points], pa.Table]) -> Deferred:
    """`answer` has a row for each of a group's points, given its history. Other rows get NULLs.

    Its columns may have narrower types than the shape, which DuckDB widens.
    """

    def filled(group: Group) -> pa.Table:
        points = group.points
        if not (points.count and group.history):
            return pa.table({name: pa.nulls(group.size) for name in names})
        table = answer(points, group.history)
        rows.job.hold(rows, table.nbytes)
        return (
            table
            if points.is_placed is None
            else table.take(pa.array(points.is_placed.cumsum() - 1, mask=~points.is_placed))
        )

    if not (count := int(rows.sizes[:, 0].sum())):
        return NO_ROWS
    table = pa.concat_tables(map(filled, rows.groups()), promote_options="permissive").combine_chunks()
    if rows.slots is not None:
        history_before = np.cumsum(rows.sizes[:, 1]) - rows.sizes[:, 1]
        slots = rows.slots[:count]
        if rows.has_history:
            slots = slots - history_before[np.cumsum(rows.sizes.sum(axis=1)).searchsorted(slots, "right")]
        table = table.take(slots)
    (batch,) = table.combine_chunks().to_batches()
    # The engine adds a column to each part. Where memory is short, that is made only for a chunk at a time.
    step = count if 32 * count < rows.job.free_memory else _CHUNK
    sizes = [min(step, count - start) for start in range(0, count, step)]
    return Deferred(sizes, lambda part: batch.slice(part * step, step), batch.nbytes)


def by_group(rows: Loaded, answer: Callable[[Points], pa.Table]) -> pa.Table | Deferred:
    """A group that has no points gets no rows."""
    return by_numbered_group(rows, lambda _, points: answer(points))


def by_numbered_group(rows: Loaded, answer: Callable[[int, Points], pa.Table]) -> pa.Table | Deferred:
    tables = [
        table.append_column("group_id", [np.full(len(table), number, np.int32)])
        for number, group in enumerate(rows.groups())
        if group.points.count and len(table := answer(number, group.points))
    ]
    return pa.concat_tables(tables, promote_options="permissive").combine_chunks() if tables else NO_ROWS
