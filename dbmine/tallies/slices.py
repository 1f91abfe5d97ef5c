"""What is known of a column that stays in a warehouse: slices of neighbouring values, with their ends and counts.

A question that the slices cannot answer gets a guess, and is noted. `slicing.py` then has the warehouse split the
slices in question and asks again. So one pass serves all that an algorithm wants, and only exact answers are kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dbmine.tallies.ranked import Numbers, Ranked, Tally, Tie

MOST_LISTED = 10_000  # different values of one column and group that may leave a warehouse
# A class's rows in a slice. The slice is known by its least value in any class.
CELL = np.dtype([("slice", float), ("label", int), ("low", float), ("high", float), ("count", int), ("mean", float)])


class UnsettledError(Exception):
    """Ends work that cannot go on with guesses."""


@dataclass
class Questions:
    ranks: set[int] = field(default_factory=set)  # whose values are wanted
    cuts: set[float] = field(default_factory=set)  # values that must begin a slice
    coarse: set[int] = field(default_factory=set)  # slices to split evenly
    wants_all: bool = False

    def __bool__(self) -> bool:
        return bool(self.ranks or self.cuts or self.coarse or self.wants_all)


class Slices(Ranked):
    def __init__(self, cells: Numbers, rows: int, classes: int = 0) -> None:
        """Rows without a class have the label `classes`. Each infinity is a slice, and NaN is in none."""
        self.cells, self.rows, self.classes = cells, rows, classes
        self.questions = Questions()
        self.all = Layer(self, cells)
        self.below, self.above = (int(cells["count"][cells["low"] == end].sum()) for end in (-np.inf, np.inf))
        self.count = self.all.size - self.below - self.above
        self.missing = rows - self.all.size

    def at(self, ranks: Sequence[int] | NDArray[np.int64]) -> Numbers:
        return self.all.at(np.asarray(ranks, np.int64) + self.below)

    def ties(self) -> Callable[[int], Tie]:
        layer = self.all

        def tie_at(rank: int) -> Tie:
            place = int(layer.places(rank + self.below))
            start, stop = (layer.bounds[place : place + 2] - self.below).tolist()
            if layer.lows[place] == layer.highs[place]:
                return Tie(layer.lows[place], start, stop)
            self.questions.ranks.add(rank + self.below)
            self.questions.coarse.add(place)  # ties may move the ranks that are asked for next
            return Tie(layer.lows[place], rank, rank + 1)

        return tie_at

    def summed(self, cuts: NDArray[np.float64]) -> Iterator[Tally]:
        self.all.ranks(cuts, "left")
        if self.count:
            yield self.all.means(self.below, self.below + self.count)

    def by_class(self) -> list["Layer"]:
        return [Layer(self, self.cells[self.cells["label"] == label]) for label in range(self.classes)]

    def lists_all(self) -> bool:
        """Whether each slice is one value, as it will be unless there are over `MOST_LISTED`."""
        lows, highs = self.all.lows, self.all.highs
        if np.isfinite(lows).sum() + (lows < highs).sum() > MOST_LISTED:
            return False
        if (lows < highs).any():
            self.questions.wants_all = True
            raise UnsettledError
        return True


class Layer:
    """Some classes' share of the slices, infinities included."""

    def __init__(self, slices: Slices, cells: Numbers) -> None:
        self.slices, self._cells = slices, cells[np.argsort(cells["slice"], kind="stable")]
        self.names, self._firsts = np.unique(self._cells["slice"], return_index=True)
        self.lows = np.minimum.reduceat(self._cells["low"], self._firsts)
        self.highs = np.maximum.reduceat(self._cells["high"], self._firsts)
        self.bounds = np.append(0, np.cumsum(np.add.reduceat(self._cells["count"], self._firsts)))
        self.size = int(self.bounds[-1])

    def places(self, ranks: Numbers | int) -> Numbers:
        return np.asarray(self.bounds.searchsorted(ranks, "right") - 1)

    def at(self, ranks: NDArray[np.int64]) -> NDArray[np.float64]:
        places = self.places(ranks)
        lows, highs, is_last = self.lows[places], self.highs[places], ranks == self.bounds[places + 1] - 1
        unknown = (lows < highs) & (ranks > self.bounds[places]) & ~is_last
        if self is self.slices.all:
            self.slices.questions.ranks.update(ranks[unknown].tolist())
        else:
            self.split(places[unknown])
        return np.where(is_last, highs, lows)

    def ranks(self, values: Numbers, side: Literal["left", "right"]) -> NDArray[np.int64]:
        passed, begun = self.highs.searchsorted(values, side), self.lows.searchsorted(values, side)
        inside = np.asarray(values, float)[begun > passed]
        self.slices.questions.cuts.update((inside if side == "left" else np.nextafter(inside, np.inf)).tolist())
        return np.asarray(self.bounds[passed])

    def means(self, start: int, stop: int) -> Tally:
        """Of the slices between two ranks that `ranks` gave."""
        first, end = self.bounds.searchsorted([start, stop])
        counts = np.diff(self.bounds[first : end + 1])
        cells = self._cells[slice(*np.append(self._firsts, len(self._cells))[[first, end]])]
        owners = self.names[first:end].searchsorted(cells["slice"])
        means = np.bincount(owners, cells["mean"] * (cells["count"] / counts[owners]))
        return means.clip(self.lows[first:end], self.highs[first:end]), counts

    def split(self, places: Numbers) -> None:
        self.slices.questions.coarse.update(self.slices.all.names.searchsorted(self.names[places]).tolist())
