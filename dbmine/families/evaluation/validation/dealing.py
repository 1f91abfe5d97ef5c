"""Gives each row of a dataset the label that it draws. Of many rows, only those labels are in memory."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.learning.blocks import Shelf
from dbmine.learning.dataset import Dataset
from dbmine.tallies.distribution import Distribution
from dbmine.transforms import drawing
from dbmine.transforms.drawing import BYTES_PER_ROW, Counts, Hashes, Lots

_BYTES_PER_UNIT = 160
_FEWEST_AT_ONCE = 1 << 12


def dealt(data: Dataset, divide: Callable[[Lots], Counts], seed: int, by_unit: bool) -> NDArray[Any]:
    """In the order of `data.blocks()`, whose keys are a hash of the content or the unit, and perhaps of the stratum."""
    if data.count * BYTES_PER_ROW <= data.job.free_memory // 2:
        contents, *strata = np.concatenate([block.keys for block in data.blocks()], axis=1)
        labelled = drawing.unit_labels if by_unit else drawing.row_labels
        return _narrowed(labelled(divide, seed, contents, next(iter(strata), None)))
    if by_unit:
        return _by_unit(data, divide, seed)
    with data.job.scratch_file() as file:
        return divide(_FiledLots(data, Shelf(file), seed))


def _narrowed(labels: Counts) -> NDArray[Any]:
    return labels.astype(np.min_scalar_type(labels.max()))


def _per_row(data: Dataset, dtype: np.dtype[Any], parts: Iterator[NDArray[Any]]) -> NDArray[Any]:
    data.job.require(data.count * dtype.itemsize, f"the folds of {data.count:,} rows", "sample the source")
    labels, start = np.empty(data.count, dtype), 0
    for part in parts:
        labels[start : (start := start + len(part))] = part
    return labels


def _by_unit(data: Dataset, divide: Callable[[Lots], Counts], seed: int) -> NDArray[Any]:
    (units, *strata), sizes = _tallied(data, slice(None))
    labels = _narrowed(drawing.unit_labels(divide, seed, units, next(iter(strata), None), sizes))
    return _per_row(data, labels.dtype, (labels[units.searchsorted(block.keys[0])] for block in data.blocks()))


def _tallied(data: Dataset, chosen: slice) -> tuple[Hashes, Counts]:
    """The different combinations of these keys in ascending order, and how many rows have each."""

    def merged(parts: list[tuple[Hashes, Counts]]) -> tuple[Hashes, Counts]:
        keys, sizes = (np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))
        order = np.lexsort(keys[::-1])
        keys = keys[:, order]
        firsts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        return keys[:, firsts], np.add.reduceat(sizes[order], firsts)

    parts: list[tuple[Hashes, Counts]] = []
    for block in data.blocks():
        parts.append(merged([(block.keys[chosen], np.ones(block.size, np.int64))]))
        if sum(len(sizes) for _, sizes in parts) >= 2 * (count := len(parts[0][1])):
            data.job.require(count * _BYTES_PER_UNIT, f"{count:,} or more values of keep_together", "sample them")
            parts = [merged(parts)]
    return merged(parts)


class _FiledLots(Lots):
    """The same lots, a block at a time on disk."""

    def __init__(self, data: Dataset, shelf: Shelf, seed: int) -> None:
        self.count, self._seed, self._sizes = data.count, seed, np.array([data.count])
        self._data, self._shelf = data, shelf
        firsts = [shelf.store([drawing.mixed(block.keys[0], seed)])[1] for block in data.blocks()]
        self._filed = [shelf.store(read()) for read in firsts]
        for values, _ in self._ascending(least=2):
            self._tell_apart(values, firsts)
        if data.schema.classes:
            (strata,), sizes = _tallied(data, slice(1, 2))
            numbers, _ = drawing.numbered(strata, seed)
            self._sizes = sizes[np.argsort(numbers)]
            for block, (start, read) in zip(data.blocks(), self._filed, strict=True):
                own = numbers[strata.searchsorted(block.keys[1])]
                shelf.overwrite(start, drawing.stratified(read()[0], own, len(strata)))

    def _blank(self) -> NDArray[Any]:
        # No row comes up 256 times in as many draws as there are rows.
        self._data.job.require(2 * self.count, f"a sample of {self.count:,} rows", "use method := 'kfold'")
        return np.zeros(self.count, np.uint8)

    def _cut(self, lengths: Counts, labels: Counts) -> Counts:
        with self._distribution() as distribution:
            cutoffs, labels = distribution.at(np.cumsum(lengths) - 1), _narrowed(labels)
        return _per_row(self._data, labels.dtype, (labels[cutoffs.searchsorted(lots)] for lots in self._blocks()))

    def _by_row(self, by_rank: Counts) -> Counts:
        found, passed = np.empty_like(by_rank), 0
        for values, counts in self._ascending():
            ranks, start = passed + np.cumsum(counts) - counts, 0
            for lots in self._blocks():
                places, which = _among(lots, values)
                found[start + places] = by_rank[ranks[which]]
                start += len(lots)
            passed += counts.sum()
        return found

    def _tell_apart(self, repeated: Hashes, firsts: list[Callable[[], list[Hashes]]]) -> None:
        seen = np.zeros(len(repeated), np.int64)
        for (
            read_first,
            (start, read),
        ) in zip(firsts, self._filed, strict=True):
            self._data.job.report("drawing lots")
            places, which = _among(read_first()[0], repeated)
            (lots,) = read()
            lots[places] = drawing.redrawn(repeated[which], seen[which])
            np.add.at(seen, which, 1)
            self._shelf.overwrite(start, lots)

    def _ascending(self, least: int = 1) -> Iterator[tuple[Hashes, Counts]]:
        """The lots that so many rows have, and their counts, in parts that fit in memory."""
        room = max(self._data.job.free_memory // 256, _FEWEST_AT_ONCE)
        parts: list[tuple[Hashes, Counts]] = []

        def joined() -> tuple[Hashes, Counts]:
            values, counts = map(np.concatenate, zip(*parts, strict=True))
            parts.clear()
            return values, counts

        with self._distribution() as distribution:
            for values, counts in distribution.tallies():
                if (is_kept := counts >= least).any():
                    parts.append((values[is_kept], counts[is_kept]))
                if sum(len(part) for part, _ in parts) >= room:
                    yield joined()
        if parts:
            yield joined()

    def _distribution(self) -> contextlib.closing[Distribution]:
        return contextlib.closing(Distribution(self._data.job, map(pa.array, self._blocks()), self.count))

    def _blocks(self) -> Iterator[Hashes]:
        for _, read in self._filed:
            self._data.job.report("drawing lots")
            yield read()[0]


def _among(lots: Hashes, ascending: Hashes) -> tuple[Counts, Counts]:
    """The places of the lots that are among `ascending`, in the lots' order, and their places there."""
    places = np.flatnonzero((lots >= ascending[0]) & (lots <= ascending[-1]))
    places = places[np.argsort(lots[places])]
    which = ascending.searchsorted(lots[places])
    is_found = ascending[which] == lots[places]
    return places[is_found], which[is_found]
