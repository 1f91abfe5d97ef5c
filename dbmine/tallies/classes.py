"""A numeric column's values in order, class by class. SQL sorts and sums them many times more slowly."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows
from dbmine.tallies.class_sizes import MOST_CLASSES as MOST_CLASSES
from dbmine.tallies.class_sizes import too_many_classes
from dbmine.tallies.distribution import Distribution, per_column
from dbmine.tallies.ordered import Ordered, stored
from dbmine.tallies.ranked import Tally
from dbmine.tallies.slices import Slices

ByClass: TypeAlias = Sequence[Ordered]
T = TypeVar("T")

LABEL = "label"  # the fed column that holds the class, as text
_FEW_ROWS = 1 << 14


def levels_of(rows: Rows, name: str, most: int) -> pa.Array | None:
    """The different texts of a fed column in order, or None if there are more than `most`."""
    levels = pa.array([], pa.string())
    for array in rows.column(name) if rows.count else ():
        found = pc.unique(array).drop_null()
        levels = pc.unique(pa.concat_arrays([levels.cast(found.type), found]))
        if len(levels) > most:
            return None
    return levels.sort()


def classes_of(rows: Rows, target: str) -> pa.Array:
    classes = levels_of(rows, LABEL, MOST_CLASSES)
    if classes is None:
        raise too_many_classes(target)
    return classes


def per_column_by_class(
    job: Job, rows: Rows, classes: pa.Array, names: Sequence[str], work: Callable[[ByClass], T]
) -> list[T]:
    """`work` on each of these columns, in parallel. Infinities are kept; missing values and classes are not."""
    if not len(classes) or not names:
        return [work([Ordered(np.zeros(0), 0, 0)]) for _ in names]
    fits = rows.count < _FEW_ROWS or rows.count * (12 + 16 * min(job.threads, len(names))) < job.free_memory
    members = _members(rows, classes) if fits else []

    def one(name: str) -> T:
        if fits:
            return work(_in_memory(rows, name, members))
        with job.scratch_file() as file:
            return work([stored(file, _tallies(job, rows, name, label)) for label in classes])

    return per_column(job, rows, names, one)


def sliced_by_class(slices: Slices) -> ByClass:
    """The same of a column in a warehouse."""
    return [Ordered(layer, 0, layer.size) for layer in slices.by_class()] or [Ordered(np.zeros(0), 0, 0)]


def counts_below(by_class: ByClass, values: NDArray[np.float64], inclusive: bool = False) -> NDArray[np.int64]:
    """A row for each of `values` and a column for each class."""
    return np.array([part.ranks(values, "right" if inclusive else "left") for part in by_class]).T


def _members(rows: Rows, classes: pa.Array) -> list[NDArray[np.intp]]:
    """The numbers of each class's rows."""
    codes = np.concatenate(
        [pc.index_in(labels, classes).fill_null(-1).to_numpy().astype(np.int16) for labels in rows.column(LABEL)]
    )
    order = np.argsort(codes, kind="stable")
    bounds = codes[order].searchsorted(np.arange(len(classes) + 1, dtype=np.int16))
    return [order[start:stop] for start, stop in itertools.pairwise(bounds)]


def _in_memory(rows: Rows, name: str, members: list[NDArray[np.intp]]) -> ByClass:
    column = np.concatenate([array.to_numpy(zero_copy_only=False) for array in rows.column(name)])
    parts = [column.take(numbers) for numbers in members]
    for part in parts:
        part.sort()  # which puts NaN last
    return [Ordered(part, 0, int(part.searchsorted(np.nan))) for part in parts]


def _tallies(job: Job, rows: Rows, name: str, label: pa.Scalar) -> Iterator[Tally]:
    job.report("sorting columns by class on disk")
    pairs = zip(rows.column(name), rows.column(LABEL), strict=True)
    arrays = (values.filter(pc.equal(labels, label)) for values, labels in pairs)
    with closing(Distribution(job, arrays, rows.count)) as distribution:
        yield np.array([-np.inf]), np.array([distribution.below])
        yield from distribution.tallies()
        yield np.array([np.inf]), np.array([distribution.above])
