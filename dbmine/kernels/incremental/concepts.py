"""COBWEB's tree of concepts. A row has its numbers and then its categories' codes, with NaN for a gap.

A concept's worth is how many of its rows' values one guesses right, each column with a weight. The category utility of
a partition is its concepts' worth less their parent's, divided by their number. The weights make that an average over
the rows that have the column, times the parent's rows. `quality/compactness.py` has the same for finished clusters.
"""

import math
from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, inner

ROOT, NONE = 0, -1
OVERLAP = 1 / (2 * math.sqrt(math.pi))  # the integral of the squared standard normal density


class Concepts(NamedTuple):
    sizes: Floats
    known: Floats  # for each column, the rows that have it
    means: Floats  # of the numbers
    squares: Floats  # of a number's deviations, or of the counts of a category's levels
    tallies: Floats  # the counts of all levels, one category after another
    firsts: Codes  # the first child
    nexts: Codes  # the next sibling, or the next free node
    starts: Ints  # where each category's levels begin, and the last end
    acuities: Floats  # of the numbers


@inner
def unit_of(tree: Concepts) -> float:
    """The most that one value can be worth. Utilities count in these, so that ties do not depend on the scale."""
    most = 1.0 if len(tree.starts) > 1 else 0.0
    for acuity in tree.acuities:
        most = max(most, OVERLAP / acuity)
    return most


@inner
def weigh(tree: Concepts, node: int, row: Floats, unit: float, weights: Floats) -> None:
    for axis in range(len(row)):
        weights[axis] = (tree.sizes[node] + 1) / unit / max(tree.known[node, axis] + (not np.isnan(row[axis])), 1)


@inner
def worth(tree: Concepts, node: int, row: Floats, weights: Floats) -> tuple[float, float]:
    """Without the row, and with it."""
    before, after, numbers = 0.0, 0.0, len(tree.acuities)
    for axis in range(len(row)):
        known, squares, value = tree.known[node, axis], tree.squares[node, axis], row[axis]
        if axis < numbers:
            without = within = _guesses(known, squares, tree.acuities[axis])
            if not np.isnan(value):
                squares += (value - tree.means[node, axis]) ** 2 * known / (known + 1)
                within = _guesses(known + 1, squares, tree.acuities[axis])
        else:
            without = within = squares / max(known, 1.0)
            if not np.isnan(value):
                within = (squares + 2 * tree.tallies[node, tree.starts[axis - numbers] + int(value)] + 1) / (known + 1)
        before, after = before + weights[axis] * without, after + weights[axis] * within
    return before, after


@inner
def fit(tree: Concepts, node: int, row: Floats, weights: Floats) -> float:
    """What the row would add to the worth of a large concept like this one, with no deviation below the acuity.

    The concept's own worth cannot tell near rows from far ones while its deviation stays below the acuity.
    """
    total, numbers = 0.0, len(tree.acuities)
    for axis in range(len(row)):
        known, squares, value = tree.known[node, axis], tree.squares[node, axis], row[axis]
        if np.isnan(value) or not known:
            continue
        if axis < numbers:
            deviation = max(math.sqrt(squares / known), tree.acuities[axis])
            total += weights[axis] * OVERLAP / deviation * (3 - ((value - tree.means[node, axis]) / deviation) ** 2) / 2
        else:
            alike = tree.tallies[node, tree.starts[axis - numbers] + int(value)]
            total += weights[axis] * (2 * alike - squares / known) / known
    return total


@inner
def _guesses(known: float, squares: float, acuity: float) -> float:
    return known * OVERLAP / max(math.sqrt(squares / max(known, 1.0)), acuity)


@inner
def add(tree: Concepts, node: int, row: Floats) -> None:
    numbers = len(tree.acuities)
    tree.sizes[node] += 1
    for axis in range(len(row)):
        if np.isnan(row[axis]):
            continue
        tree.known[node, axis] += 1
        if axis < numbers:
            gap = row[axis] - tree.means[node, axis]
            tree.means[node, axis] += gap / tree.known[node, axis]
            tree.squares[node, axis] += gap * (row[axis] - tree.means[node, axis])
        else:
            level = tree.starts[axis - numbers] + int(row[axis])
            tree.squares[node, axis] += 2 * tree.tallies[node, level] + 1
            tree.tallies[node, level] += 1


@inner
def join(tree: Concepts, node: int, other: int) -> None:
    numbers = len(tree.acuities)
    tree.sizes[node] += tree.sizes[other]
    for axis in range(tree.known.shape[1]):
        mine, theirs = tree.known[node, axis], tree.known[other, axis]
        tree.known[node, axis] = mine + theirs
        if axis >= numbers:
            squares = 0.0
            for level in range(tree.starts[axis - numbers], tree.starts[axis - numbers + 1]):
                tree.tallies[node, level] += tree.tallies[other, level]
                squares += tree.tallies[node, level] ** 2
            tree.squares[node, axis] = squares
        elif theirs:
            gap, share = tree.means[other, axis] - tree.means[node, axis], theirs / (mine + theirs)
            tree.means[node, axis] += gap * share
            tree.squares[node, axis] += tree.squares[other, axis] + gap * gap * share * mine


@inner
def clear(tree: Concepts, node: int) -> None:
    tree.sizes[node], tree.firsts[node] = 0.0, NONE
    for array in (tree.known, tree.means, tree.squares, tree.tallies):
        for place in range(array.shape[1]):
            array[node, place] = 0.0
