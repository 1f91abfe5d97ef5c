"""The rows that the models learn from, with the latest guess in each gap, in memory or on disk."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbmine.learning.blocks import Block, Piece, Shelf
from dbmine.learning.dataset import KEPT_SHARE, Dataset, row_bytes
from dbmine.models.form import Codes, Floats


class Cells(NamedTuple):
    """Each array has a row per column. A column's place counts the numbers first, and then the categories."""

    numbers: Floats
    codes: Codes
    gaps: NDArray[np.bool_]  # where the value is a guess

    def column(self, place: int) -> NDArray[Any]:
        values: NDArray[Any] = (
            self.numbers[place] if place < len(self.numbers) else self.codes[place - len(self.numbers)]
        )
        return values


@dataclass(frozen=True)
class Margins:
    """What each column (down) is like on its own in each group (across). Only finite numbers count."""

    means: Floats
    scales: Floats  # what brings the variance to 1; or 0 if there is none, or it is beyond a double
    lows: Floats
    highs: Floats
    modes: Codes

    @classmethod
    def blank(cls, numbers: int, categories: int, groups: int) -> "Margins":
        means, scales, lows, highs = np.zeros((4, numbers, groups))
        return cls(means, scales, lows, highs, np.zeros((categories, groups), np.int32))

    def measure(self, data: Dataset, group: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Enter a group. Returns how many values each column has there, and whether they differ."""
        parts = np.array([part for share in data.map(lambda blocks: list(map(_sums, blocks))) for part in share])
        counts, means, squares, lows, highs = parts.transpose(1, 0, 2)
        known, low, high = counts.sum(axis=0), lows.min(axis=0), highs.max(axis=0)
        with np.errstate(all="ignore"):
            mean = (counts / known * means).sum(axis=0)
            scale = np.sqrt(known / (squares + counts * (means - mean) ** 2).sum(axis=0))
        varies = (low < high) & np.isfinite(scale) & (scale > 0)
        for table, values in ((self.means, mean), (self.scales, scale), (self.lows, low), (self.highs, high)):
            table[:, group] = np.where(varies, values, 0)
        tallies = np.split(data.census[:-1, 0], data.vocabulary.starts[1:])[:-1]
        for modes, tally, texts in zip(self.modes, tallies, data.vocabulary.levels, strict=True):
            commonest = np.flatnonzero(tally == tally.max(initial=0)).tolist()
            modes[group] = min(commonest, key=texts.__getitem__, default=-1)
        present = np.array([*known, *(tally.sum() for tally in tallies)], np.int64)
        return present, np.array([*varies, *(np.count_nonzero(tally) > 1 for tally in tallies)])

    def first_guesses(self, numbers: Floats, codes: Codes, lacks_code: NDArray[np.bool_], groups: Codes) -> Cells:
        """A copy with means and modes in the gaps. `groups` has that of each row, or one for all."""
        lacks_number = ~np.isfinite(numbers)
        return Cells(
            np.where(lacks_number, self.means.take(groups, 1), numbers),
            np.where(lacks_code, self.modes.take(groups, 1), codes),
            np.concatenate([lacks_number, lacks_code]),
        )


class Sheet(NamedTuple):
    known: NDArray[np.int64]  # how many values each column has
    size: int
    read: Callable[[], Cells]
    save: Callable[[Cells, int], None]  # keeps the changes to one column of what `read` gave


@contextlib.contextmanager
def sheets_of(data: Dataset, margins: Margins, group: int) -> Iterator[Sequence[Sheet]]:
    job, nbytes = data.job, data.count * (row_bytes(data.problem) + len(data.schema.features.columns))
    fits = nbytes <= job.free_memory * KEPT_SHARE
    with contextlib.nullcontext() if fits else job.scratch_file() as file:
        shelf = Shelf(file) if file else None

        def make(piece: Piece) -> Sheet:
            block = piece.read()
            cells = margins.first_guesses(block.numbers, block.codes, block.codes < 0, np.array([group], np.int32))
            known = block.size - np.array([np.count_nonzero(gaps) for gaps in cells.gaps])
            return _shelved(shelf, cells, known) if shelf else Sheet(known, block.size, lambda: cells, lambda *_: None)

        job.hold(make, nbytes if fits else 0)
        yield job.map(make, data.pieces or ())


def _shelved(shelf: Shelf, cells: Cells, known: NDArray[np.int64]) -> Sheet:
    start, read = shelf.store(cells)

    def save(changed: Cells, place: int) -> None:
        shelf.overwrite(start + sum(changed.column(earlier).nbytes for earlier in range(place)), changed.column(place))

    return Sheet(known, cells.gaps.shape[1], lambda: Cells(*read()), save)


def _sums(block: Block) -> Floats:
    """Of each column's finite values: the count, mean, squares about it, least and greatest."""
    sums = np.empty((5, len(block.numbers)))
    with np.errstate(all="ignore"):
        for place, column in enumerate(block.numbers):
            values = column[np.isfinite(column)]
            mean = values.sum() / max(len(values), 1)
            ends = values.min(initial=np.inf), values.max(initial=-np.inf)
            sums[:, place] = len(values), mean, np.square(values - mean).sum(), *ends
    return sums
