"""Grows isolation trees, and measures paths in them. NaN is missing, and infinity an unknown level."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Floats, Ints, Words, inner, kernel

Columns: TypeAlias = NDArray[np.uint32]

_TILE = 72  # rows that lie column by column, in the cache, while they go down all trees
_DEEPEST = 64


class Trees(NamedTuple):
    """A row for each tree, which is complete: the root is node 1, and node n has the children 2n and 2n + 1.

    Values above a node's cut go right. At and below an early leaf the cut is infinite, so all paths are equally long.
    """

    columns: Columns
    cuts: Floats
    right_shares: Floats  # of the sample's rows that have a value there
    surprises: Floats  # the logarithm of the odds of going left
    lengths: Floats  # of the path to each node of the last level, from the first of those


@kernel
def grow(samples: Floats, draws: Floats, averages: Floats, trees: Trees, stop: Ints) -> None:
    """Each node has two `draws` from 0 to 1: for one of the columns that vary in it, and for its cut.

    A row without a value follows the greater number, or else goes left.
    """
    size, width, leaves = samples.shape[1], samples.shape[2], draws.shape[1]
    starts, stops, depths = (
        np.empty(2 * leaves, np.int64),
        np.empty(2 * leaves, np.int64),
        np.empty(2 * leaves, np.int64),
    )
    places, varying = np.empty(size, np.int64), np.empty(width, np.int64)
    for tree in range(len(samples)):
        if stop[0]:
            return
        sample = samples[tree]
        for row in range(size):
            places[row] = row
        starts[1], stops[1], depths[1] = 0, size, 0
        for node in range(1, leaves):
            own = places[starts[node] : stops[node]]
            count = _find_varying(sample, own, varying) if len(own) > 1 else 0
            trees.cuts[tree, node], lefts = np.inf, len(own)
            if count:
                column = varying[int(draws[tree, node, 0] * count)]
                cut, share, lefts = _split(sample, own, column, draws[tree, node, 1])
                trees.columns[tree, node], trees.cuts[tree, node], trees.right_shares[tree, node] = column, cut, share
                trees.surprises[tree, node] = np.log((1 - share) / share)
            starts[2 * node], stops[2 * node + 1] = starts[node], stops[node]
            stops[2 * node] = starts[2 * node + 1] = starts[node] + lefts
            depths[2 * node] = depths[2 * node + 1] = depths[node] + (count > 0)
        for leaf in range(leaves, 2 * leaves):
            trees.lengths[tree, leaf - leaves] = depths[leaf] + averages[stops[leaf] - starts[leaf]]


@inner
def _find_varying(sample: Floats, own: Ints, varying: Ints) -> int:
    count = 0
    for column in range(sample.shape[1]):
        first = np.nan
        for row in own:
            if np.isnan(first):
                first = sample[row, column]
            elif abs(sample[row, column] - first) > 0:
                varying[count] = column
                count += 1
                break
    return count


@inner
def _split(sample: Floats, own: Ints, column: int, draw: float) -> tuple[float, float, int]:
    """Puts the rows that go left first. Returns the cut, the share of values above it, and how many rows go left."""
    low, high, present, above = np.inf, -np.inf, 0, 0
    for row in own:
        value = sample[row, column]
        low, high = value if value < low else low, value if value > high else high
        present += not np.isnan(value)
    cut = low + draw * (high - low)
    cut = cut if cut < high else low
    for row in own:
        above += sample[row, column] > cut
    lefts, gaps_go_left = 0, 2 * above <= present
    for at in range(len(own)):
        value = sample[own[at], column]
        own[at], own[lefts] = own[lefts], own[at]
        lefts += (value <= cut) | (np.isnan(value) & gaps_go_left)
    return cut, above / present, lefts


@kernel
def add_lengths(rows: Floats, trees: Trees, out: Floats, stop: Ints) -> None:
    """Adds each row's path length in each tree to `out`."""
    width, leaves, nodes = rows.shape[1], np.uint64(trees.cuts.shape[1]), np.empty(_TILE, np.uint64)
    tile, plain, sums = np.zeros((width, _TILE)), np.empty(_TILE, np.int64), np.empty(_TILE)
    waiting, weights = np.empty(_DEEPEST, np.int64), np.empty(_DEEPEST)
    row = 0
    while row < len(rows) and not stop[0]:
        count = 0
        while row < len(rows) and count < _TILE:
            is_plain = True
            for column in range(width):
                tile[column, count] = rows[row, column]
                is_plain &= rows[row, column] < np.inf
            if is_plain:
                plain[count], sums[count] = row, 0.0
                count += 1
            else:
                out[row] += _forked_lengths(rows[row], trees, waiting, weights)
            row += 1
        for tree in range(len(trees.cuts)):
            _descend(tile, count, trees.columns[tree], trees.cuts[tree], nodes)
            for at in range(count):
                sums[at] += trees.lengths[tree, nodes[at] - leaves]
        for at in range(count):
            out[plain[at]] += sums[at]


@inner
def _descend(tile: Floats, count: int, columns: Columns, cuts: Floats, nodes: Words) -> None:
    """The rows go abreast, so that none waits for its own last step. Unsigned indices need no test of their sign."""
    root, cut = tile[columns[1]], cuts[1]
    for at in range(count):
        nodes[at] = 2 + (root[at] > cut)
    if len(cuts) > 2:  # two nodes are quicker tried both, in a vector's lanes
        left, right, left_cut, right_cut = tile[columns[2]], tile[columns[3]], cuts[2], cuts[3]
        for at in range(count):
            if_left, if_right = 4 + (left[at] > left_cut), 6 + (right[at] > right_cut)
            nodes[at] = if_left if nodes[at] == 2 else if_right
    first = 4
    while first < len(cuts):
        for at in range(count):
            node = nodes[at]
            nodes[at] = node + node + np.uint64(tile[columns[node], at] > cuts[node])
        first *= 2


@inner
def _forked_lengths(row: Floats, trees: Trees, waiting: Ints, weights: Floats) -> float:
    """The sum of the expected path lengths of a row that goes both ways where it has a gap."""
    total, leaves = 0.0, trees.cuts.shape[1]
    for tree in range(len(trees.cuts)):
        waiting[0], weights[0], count = 1, 1.0, 1
        while count:
            count -= 1
            node, weight = waiting[count], weights[count]
            while node < leaves:
                value, cut = row[trees.columns[tree, node]], trees.cuts[tree, node]
                if not value < np.inf and cut < np.inf:
                    if value == np.inf:
                        break
                    waiting[count], weights[count] = 2 * node + 1, weight * trees.right_shares[tree, node]
                    weight -= weights[count]
                    count += 1
                node = 2 * node + (value > cut)
            total += weight * (trees.lengths[tree, node - leaves] if node >= leaves else np.floor(np.log2(node)) + 1)
    return total


@kernel
def blame(rows: Floats, trees: Trees, out: Floats, stop: Ints) -> None:
    """Adds to each row's columns how unlikely the turns were that they made it take. A gap takes the likelier."""
    for tree in range(len(trees.cuts)):
        if stop[0]:
            return
        for row in range(len(rows)):
            node = 1
            while node < trees.cuts.shape[1] and trees.cuts[tree, node] < np.inf:
                column, surprise = trees.columns[tree, node], trees.surprises[tree, node]
                value = rows[row, column]
                if value == np.inf:
                    out[row, column] += np.log(trees.cuts.shape[1] / node)
                    break
                goes_right = surprise < 0 if np.isnan(value) else value > trees.cuts[tree, node]
                out[row, column] += max(surprise * (2 * goes_right - 1), 0.0)
                node = 2 * node + goes_right
