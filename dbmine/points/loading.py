"""Puts the fed rows into one matrix: group after group, each in the source's order and followed by its history."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError, listing
from dbmine.core.jobs import Job, Rows, in_slices
from dbmine.core.tables import Column
from dbmine.learning import screening
from dbmine.models.lookup import Lookup
from dbmine.points.plans import COHORT, IS_HISTORY, RANK, TAG, axis_names
from dbmine.points.points import Points, Tagged
from dbmine.points.space import Space
from dbmine.proximity.matrix import Extent, Ints, Matrix, Writer
from dbmine.tallies.labels import level_order
from dbmine.transforms.positions import FEED, POSITION, column_reader

_BYTES_PER_LEVEL = 400
_SLICE_VALUES = 1 << 18
_FEWEST_SLICE_ROWS = 8192


@dataclass(frozen=True)
class Group:
    points: Points
    history: Points | None  # its rows of the second source, whose scale the points have; else the points themselves
    size: int  # how many rows of the source it has, with those that are no points


@dataclass(frozen=True)
class Loaded:
    job: Job
    space: Space
    levels: tuple[tuple[str, ...], ...]
    matrix: Matrix
    has_history: bool
    sizes: Ints  # for each group: its rows of the source, and those of the history
    slots: Ints | None  # the place of each row in the matrix, the history's last, unless that is its position

    def groups(self) -> Iterator[Group]:
        """`history` is None where the second source has no point for the group."""
        ends = np.cumsum(self.sizes).reshape(-1, 2)
        tagged = self._tagged() if self.space.tag else None
        for group in self.job.each_group(len(ends)):
            (size, _), (middle, end) = self.sizes[group].tolist(), ends[group].tolist()
            own = self.matrix.part(middle - size, middle)
            history = Points.of(self.space, self.levels, self.matrix.part(middle, end) if self.has_history else own)
            points = history.alike(own) if self.has_history else history
            if tagged is not None:
                points.tagged = _own_tags(points, *tagged, middle - size, middle)
            yield Group(points, history if history.count else None, size)

    def also(self, name: str) -> pa.Array:
        """A further column of the feed, in the matrix's order. There must be rows."""
        rows = self.job.rows(FEED)
        nbytes = sum(values.nbytes for values in rows.column(name))
        self.job.require(2 * nbytes + 24 * rows.count, f"a column of {rows.count:,} rows", "use fewer rows")
        first_of_history = int(self.sizes[:, 0].sum()) if self.has_history else None
        order, start = np.empty(rows.count, np.int64), 0
        for batch in rows.batches():
            numbers = _numbers(batch, first_of_history)
            order[numbers if self.slots is None else self.slots[numbers]] = np.arange(start, start + len(batch))
            start += len(batch)
        return pa.concat_arrays(list(rows.column(name))).take(order)

    def _tagged(self) -> tuple[Ints, Ints]:
        """The slots of the rows that have a tag, ascending, and their tags."""
        rows, found = self.job.rows(FEED), [np.zeros((2, 0), np.int64)]
        for positions, tags in zip(rows.column(POSITION), rows.column(TAG), strict=True):
            found.append(np.array([positions.filter(tags.is_valid()), tags.drop_null()], np.int64))
        positions, tags = np.hstack(found)
        slots = positions if self.slots is None else self.slots[positions]
        return np.sort(slots), tags[np.argsort(slots)]


def _own_tags(points: Points, slots: Ints, tags: Ints, start: int, stop: int) -> Tagged:
    own = slice(*slots.searchsorted([start, stop]))
    places = slots[own] - start
    if points.is_placed is not None:
        places = np.where(points.is_placed[places], places - np.flatnonzero(~points.is_placed).searchsorted(places), -1)
    return Tagged(places, tags[own], tags)


def loaded(job: Job, space: Space, has_history: bool = False) -> Loaded:
    job.report("reading rows")
    rows, names = job.rows(FEED), axis_names(space)
    categories = [*zip(space.categories, names[len(space.numbers) :], strict=True)]
    found = job.map(lambda category: _levels(job, rows, *category), categories)
    levels = tuple(texts for texts, _ in found)
    for column, texts in zip(space.categories, levels, strict=True):
        if column in space.ordinal and column.levels and (more := texts[len(column.levels) :]):
            raise DbmineError(
                f'column "{column.name}" is in ordinal, but its ENUM in {space.source.label} lacks {listing(more)}; '
                "give both sources one type"
            )
    sizes, slots = _arrangement(job, rows, bool(space.groups), has_history)
    if space.order and rows.count:
        slots = _ordered(job, rows, sizes, slots)
    first_of_history = int(sizes[:, 0].sum())
    writer, lookups = Writer(job, rows.count, len(names)), [None] * len(space.numbers) + [*map(Lookup, levels)]

    def put(batch: pa.RecordBatch) -> None:
        columns = np.empty((len(names), len(batch)))
        for name, lookup, out in zip(names, lookups, columns, strict=True):
            out[:] = lookup(batch[name]) if lookup else batch[name].to_numpy(zero_copy_only=False)
            if lookup and batch[name].null_count:
                out[out < 0] = np.nan
        numbers = _numbers(batch, first_of_history if has_history else None)
        writer.put(numbers if slots is None else slots[numbers], columns)

    in_slices(job, rows, max(_SLICE_VALUES // len(names), _FEWEST_SLICE_ROWS), put)
    _refuse_identifiers(space, writer.matrix, found)
    return Loaded(job, space, levels, writer.matrix, has_history, sizes, slots)


def _levels(job: Job, rows: Rows, column: Column, name: str) -> tuple[tuple[str, ...], int]:
    """Its texts in order, and how many rows have one."""
    texts, present = set(column.levels or ()), 0
    for values in rows.column(name) if rows.count else ():
        distinct = values.unique().drop_null()
        purpose = f'the {len(texts) + len(distinct):,} or more values of "{column.name}"'
        job.require((len(texts) + len(distinct)) * _BYTES_PER_LEVEL, purpose, "exclude that column")
        texts.update(distinct.cast(pa.string()).to_pylist())
        present += len(values) - values.null_count
    if column.levels:  # the second source may have more
        return (*column.levels, *sorted(texts.difference(column.levels))), present
    return tuple(sorted(texts, key=level_order(column))), present


def _numbers(batch: pa.RecordBatch, first_of_history: int | None) -> Ints:
    positions = np.array(batch[POSITION])
    if first_of_history is not None:
        positions += first_of_history * batch[IS_HISTORY].to_numpy(zero_copy_only=False)
    return positions


def _arrangement(job: Job, rows: Rows, is_grouped: bool, has_history: bool) -> tuple[Ints, Ints | None]:
    past = sum(flags.true_count for flags in rows.column(IS_HISTORY)) if has_history and rows.count else 0
    if not is_grouped:
        return np.array([[rows.count - past, past]]), None
    job.require(28 * rows.count, f"sorting {rows.count:,} rows by group", "take the groups one by one")
    cohorts = np.empty(rows.count, np.int32)
    for batch in rows.batches():
        is_history = batch[IS_HISTORY].to_numpy(zero_copy_only=False) if has_history else 0
        cohorts[_numbers(batch, rows.count - past if has_history else None)] = 2 * batch[COHORT].to_numpy() + is_history
    last = int(cohorts.max(initial=-1)) | 1 if rows.count else -1
    slots = np.empty(rows.count, np.int64)
    slots[np.argsort(cohorts.astype(np.min_scalar_type(last)), kind="stable")] = np.arange(rows.count)
    job.hold(slots, slots.nbytes)
    return np.bincount(cohorts, minlength=last + 1).reshape(-1, 2), slots


def _ordered(job: Job, rows: Rows, sizes: Ints, slots: Ints | None) -> Ints:
    """The slots when each group's rows go by their ranks. There is no history."""
    job.require((8 if slots is None else 40) * rows.count, f"ordering {rows.count:,} rows", "drop order_by")
    ranks = column_reader(rows, POSITION)(RANK)
    if slots is None:
        job.hold(ranks, ranks.nbytes)
        return ranks
    slots[np.lexsort((ranks, np.cumsum(sizes).searchsorted(slots, "right")))] = np.arange(rows.count)
    return slots


def possible_counters(space: Space, count: int, extent: Extent) -> list[int]:
    """The places of the numbers that are row counters if all their values differ."""
    return [
        place
        for place, column in enumerate(space.numbers if len(space.columns) > 1 else ())
        if column in space.suspects
        and column.is_integer
        and screening.may_be_counter(column, count, extent.greatest[place] - extent.least[place] + 1)
    ]


def _refuse_identifiers(space: Space, matrix: Matrix, levels: list[tuple[tuple[str, ...], int]]) -> None:
    found = [
        column
        for column, (texts, present) in zip(space.categories, levels, strict=True)
        if screening.is_mostly_unique(len(texts), present)
    ]
    first = matrix.part(0, min(matrix.count, screening.ROWS_COMPARED))
    for place in possible_counters(space, matrix.count, matrix.extent):
        if screening.all_differ([block[:, place].copy() for _, block in first.blocks()]):
            found.append(space.numbers[place])
    screening.refuse_identifiers([column for column in space.suspects if column in found], space.excluded)
