"""Contingency tables of many pairs of columns, from one pass over the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows
from dbmine.core.tables import Column

Ints: TypeAlias = NDArray[np.int64]

_LARGEST_CHUNK = 32 << 20
_CELL_BYTES = 64  # what a cell holds, and takes while it is merged or tested
_WORTH_THREADS = 1 << 15  # rows


@dataclass(frozen=True)
class Crosstab:
    """The cells that hold rows, each as the codes of its two values."""

    x: Ints
    y: Ints
    counts: Ints

    def __add__(self, other: "Crosstab") -> "Crosstab":
        if not len(self.counts):
            return other
        x, y = Encoded.of(np.append(self.x, other.x)), Encoded.of(np.append(self.y, other.y))
        return _counted(x, y, np.append(self.counts, other.counts))


@dataclass(frozen=True)
class Encoded:
    """A column as places in a list of codes."""

    places: NDArray[np.integer]
    codes: Ints

    @classmethod
    def of(cls, codes: Ints) -> "Encoded":
        return cls(codes, np.arange(codes.max() + 1))


class Levels:
    """Gives a column's values the codes 1, 2... as they come; 0 is for missing ones."""

    def __init__(self) -> None:
        self.values = pa.array([None], pa.large_string())

    def encode(self, array: pa.Array) -> Encoded:
        encoded = array.dictionary_encode(null_encoding="encode")
        seen = encoded.dictionary.cast(pa.large_string())
        self.values = pa.concat_arrays([self.values, seen.filter(pc.invert(pc.is_in(seen, self.values)))])
        return Encoded(encoded.indices.to_numpy(), pc.index_in(seen, self.values).to_numpy().astype(np.int64))


def crosstabs(
    job: Job, rows: Rows, columns: Sequence[Column], pairs: Sequence[tuple[int, int]]
) -> tuple[list[Levels], list[Crosstab]]:
    """`rows` has the columns in their order. If it has `row_count` too, each of its rows stands for that many."""
    levels = [Levels() for _ in columns]
    tables = [Crosstab(*np.zeros((3, 0), np.int64))] * len(pairs)
    passed = 0

    def add(chunk: pa.RecordBatch) -> list[Crosstab]:
        each = job.map if len(chunk) > _WORTH_THREADS else lambda work, tasks: list(map(work, tasks))
        weights = chunk["row_count"].to_numpy() if chunk.num_columns > len(columns) else None
        encoded = each(lambda column: levels[column].encode(chunk.column(column)), range(len(columns)))
        sizes = [len(own.values) for own in levels]
        cells = sum(
            min(sizes[i] * sizes[j], len(t.counts) + len(chunk)) for (i, j), t in zip(pairs, tables, strict=True)
        )
        richest = columns[sizes.index(max(sizes))]
        job.require(
            _CELL_BYTES * cells + 3 * sum(own.values.nbytes for own in levels),
            f'crossing the {max(sizes) - 1:,} or more values of "{richest.name}" with the others',
            "leave out columns with many values",
        )

        def count(pair: int) -> Crosstab:
            job.report("counting pairs of values", lambda: passed / rows.count)
            i, j = pairs[pair]
            return tables[pair] + _counted(encoded[i], encoded[j], weights)

        return each(count, range(len(pairs)))

    for chunk in _chunks(rows, min(job.free_memory // 12, _LARGEST_CHUNK)):
        tables = add(chunk)
        passed += len(chunk)
    return levels, tables


def tallied_crosstabs(
    cells: pa.Table, width: int, pairs: Sequence[tuple[int, int]]
) -> tuple[list[Levels], list[Crosstab]]:
    """The same, from a warehouse's rows of tallies/pair_cells.sql."""
    levels = [Levels() for _ in range(width)]
    (batch,) = cells.sort_by([("i", "ascending"), ("j", "ascending")]).combine_chunks().to_batches()
    keys = batch["i"].to_numpy() * width + batch["j"].to_numpy()

    def table(i: int, j: int) -> Crosstab:
        start, stop = keys.searchsorted([i * width + j, i * width + j + 1]).tolist()
        own = batch[start:stop]
        return _counted(levels[i].encode(own["x"]), levels[j].encode(own["y"]), own["observed"].to_numpy())

    return levels, [table(i, j) for i, j in pairs]


def _chunks(rows: Rows, nbytes: int) -> Iterator[pa.RecordBatch]:
    held: list[pa.RecordBatch] = []
    length = 0
    for batch in rows.batches():
        held.append(batch)
        length += len(batch)
        if length * rows.nbytes >= nbytes * rows.count:
            yield pa.concat_batches(held) if len(held) > 1 else batch
            held, length = [], 0
    if held:
        yield pa.concat_batches(held)


def _counted(x: Encoded, y: Encoded, weights: Ints | None) -> Crosstab:
    width, size = len(y.codes), len(x.codes) * len(y.codes)
    keys = np.multiply(x.places, width, dtype=np.int32 if size < 2**31 else np.int64)
    keys += y.places
    if size <= 4 * len(keys):
        counts = np.bincount(keys, weights)
        cells = np.flatnonzero(counts)
        counts = counts[cells]
    else:
        cells, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places, weights)
    xs, ys = x.codes[cells // width], y.codes[cells % width]
    has_both = (xs > 0) & (ys > 0)
    return Crosstab(xs[has_both], ys[has_both], counts[has_both].astype(np.int64))
