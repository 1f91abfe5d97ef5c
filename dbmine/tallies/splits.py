"""Entropy, and the scores of a split as C4.5 has them. Counts may be fractional weights."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dbmine.tallies.classes import ByClass, counts_below
from dbmine.tallies.distribution import Numbers
from dbmine.tallies.slices import Layer

# Two splits tie when they differ by less than this many bits a row, which is rounding error.
TIE = 1e-12
_CELLS = 1 << 16  # how many counts the search for a threshold holds at once
_TINY = np.finfo(float).tiny


def information(counts: Numbers) -> Numbers:
    """The entropy in bits of the classes along the last axis, times their total."""
    bits: Numbers = _times_log(counts.sum(-1)) - _times_log(counts).sum(-1)
    return bits


@dataclass(frozen=True)
class Scores:
    gain: float = 0.0  # among the rows whose value is known, times their share of all rows
    split_info: float = 0.0  # with the other rows as one more branch
    gini: float | None = None  # the branches' mean impurity

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.split_info if self.split_info else 0.0


def score_table(counts: Numbers, total: float) -> Scores:
    """`counts` has a row for each branch and a column for each class. `total` includes rows without a value."""
    branches, classes = np.nonzero(counts)
    cells = counts[branches, classes]
    return score_cells(cells, counts.sum(1)[branches], classes, cells, total)


def score_cells(cells: Numbers, branches: Numbers, classes: Numbers, rows: Numbers, total: float) -> Scores:
    """The same from the cells that are not empty: each one's count, its branch's count and its class's number.

    Cells that agree in all three may be given once. `rows` is the sum of their counts.
    """
    if not (known := math.fsum(rows)):
        return Scores()
    purity = cells / branches
    gain = math.fsum(rows * np.log2(purity / (np.bincount(classes, rows)[classes] / known))) / total
    unknown = (total - known) * math.log2(total / (total - known)) if total > known else 0.0
    split_info = (math.fsum(rows * np.log2(total / branches)) + unknown) / total
    return Scores(max(gain, 0.0), split_info, math.fsum(rows * (1 - purity)) / known)


@dataclass(frozen=True)
class Threshold:
    value: float  # the greatest value on the left
    counts: NDArray[np.int64]  # of each class, on the left and on the right


def best_threshold(by_class: ByClass, ceiling: float = math.inf) -> Threshold | None:
    """The split in two with the greatest gain, and the lowest of equals. None unless two values differ.

    If every split leaves more bits than `ceiling`, any of them may be given, or None.
    """
    totals = np.array([len(part) for part in by_class])
    is_sliced = isinstance(by_class[0].store, Layer)
    values, bits = _sliced_splits(by_class, totals, ceiling) if is_sliced else _promising_splits(by_class, totals)
    if not len(values):
        return None
    best = values[bits <= bits.min() + TIE * totals.sum()].min(keepdims=True)
    (left,) = counts_below(by_class, best, inclusive=True)
    return Threshold(float(best[0]) + 0.0, np.array([left, totals - left]))


def passes_mdl(counts: NDArray[np.int64]) -> bool:
    """Fayyad and Irani's test of a split in two: whether it saves more bits than it takes to describe."""
    table = np.vstack([counts.sum(0), counts])
    rows, bits, classes = table.sum(1), information(table), np.count_nonzero(table, axis=1)
    whole, left, right = classes * bits / rows
    description = _least_description(int(rows[0]), int(classes[0])) - (whole - left - right)
    return bool(bits[0] - bits[1] - bits[2] > description)


def mdl_ceiling(by_class: ByClass) -> float:
    """No split that leaves more bits passes that test. There must be two classes."""
    totals = np.array([len(part) for part in by_class if len(part)])
    rows, bits = int(totals.sum()), float(information(totals))
    return bits - _least_description(rows, len(totals)) + len(totals) * bits / rows


def _least_description(rows: int, classes: int) -> float:
    return math.log2(rows - 1) + math.log2(3**classes - 2)


def _promising_splits(by_class: ByClass, totals: Numbers) -> tuple[Numbers, Numbers]:
    """Thresholds and the bits that they leave: at evenly spaced marks, and between those where a better could lie."""
    rows, at_once = int(totals.sum()), _CELLS // len(totals)
    stride = max(math.isqrt(rows) // 6, rows // at_once, 1)
    marks = np.unique(np.concatenate([part.every(stride) for part in by_class]))
    if len(marks) < 2:
        return marks[:0], marks[:0]
    # The values strictly between two marks are those from `starts` to `stops` in each class.
    starts, stops = counts_below(by_class, marks[:-1], inclusive=True), counts_below(by_class, marks[1:])
    values, bits = marks[:-1], information(starts) + information(totals - starts)
    slack = TIE * rows
    sizes = (stops - starts).sum(1)
    gaps = np.flatnonzero((sizes > 0) & (_fewest_bits(starts, stops - starts, totals - stops) <= bits.min() + slack))
    for batch in np.split(gaps, np.flatnonzero(np.diff(np.cumsum(sizes[gaps]) // at_once)) + 1) if len(gaps) else ():
        pieces = [part.read(starts[gap, at], stops[gap, at]) for at, part in enumerate(by_class) for gap in batch]
        inner = np.unique(np.concatenate(pieces))
        left = counts_below(by_class, inner, inclusive=True)
        values, bits = np.append(values, inner), np.append(bits, information(left) + information(totals - left))
        near = bits <= bits.min() + slack
        values, bits = values[near], bits[near]
    return values, bits


def _sliced_splits(by_class: ByClass, totals: Numbers, ceiling: float) -> tuple[Numbers, Numbers]:
    """The same at the ends of a warehouse's slices. It is asked to split those in which a better one could lie."""
    layers = [part.store for part in by_class if isinstance(part.store, Layer)]
    whole = layers[0].slices.all
    stops = counts_below(by_class, whole.highs, inclusive=True)
    sizes = np.diff(stops, axis=0, prepend=0)
    places = np.flatnonzero(sizes.any(1))
    stops, sizes = stops[places], sizes[places]
    # Rows without a class may hold a slice's own ends.
    lows, highs = np.full(len(places), np.inf), np.full(len(places), -np.inf)
    for layer, part, ends, is_held in zip(layers, by_class, stops.T, sizes.T > 0, strict=True):
        own = layer.places(part.start + ends[is_held] - 1)
        lows[is_held] = np.minimum(lows[is_held], layer.lows[own])
        highs[is_held] = np.maximum(highs[is_held], layer.highs[own])
    bits, slack = information(stops[:-1]) + information(totals - stops[:-1]), TIE * totals.sum()
    limits = np.full(len(places), bits.min(initial=ceiling) + slack)
    for winner in np.flatnonzero(bits <= limits[:-1])[:1]:
        limits[winner + 1 :] = bits[winner] - slack  # above it, a tie is not enough
    whole.split(places[(lows < highs) & (_fewest_bits(stops - sizes, sizes, totals - stops) <= limits)])
    return highs[:-1], bits


def _fewest_bits(left: Numbers, between: Numbers, right: Numbers) -> Numbers:
    """A lower bound on the information of both sides, however the rows `between` are shared out.

    A row adds at least -log2 of the greatest share that its class can reach on its side.
    """
    shares = [(side + between) / np.maximum(side.sum(1, keepdims=True) + between, 1) for side in (left, right)]
    added = -between * np.log2(np.maximum(np.maximum(*shares), _TINY))
    bits: Numbers = information(left) + information(right) + added.sum(1)
    return bits


def _times_log(counts: Numbers) -> Numbers:
    product: Numbers = counts * np.log2(np.maximum(counts, _TINY))
    return product
