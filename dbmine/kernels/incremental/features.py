"""A tree of clustering features.

A feature has a mean and the squared deviations from it, which do not cancel as BIRCH's own sums of squares do (Lang
and Schubert, "BETULA", 2020). Each column has its own count, as rows have gaps.
"""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, inner, int64, kernel, summing

ROOT = 0  # the entry that sums all rows up
ENTRIES, NODES, HEIGHT, SUBCLUSTERS = range(4)
_SLACK = 1 + 2e-12  # so that rounding does not take a squared radius past the threshold


class Features(NamedTuple):
    sizes: Floats
    squares: Floats
    counts: Floats  # these two have a column for each axis
    means: Floats  # NaN where the count is 0


class Tree(NamedTuple):
    entries: Features
    children: Codes  # the node below each entry, or -1 for a subcluster
    members: Codes  # the entries of each node, with room for one too many
    lengths: Codes
    used: Ints  # by ENTRIES, NODES, HEIGHT and SUBCLUSTERS


@kernel
def insert(tree: Tree, new: Features, first: int, threshold: float, most: int, stop: Ints) -> int:
    """The features from `first` on, until room is short or subclusters exceed `most`. Returns the next one."""
    entries, children, members, lengths, used = tree
    path = np.zeros(used[HEIGHT] + len(new.sizes) + 1, np.int64)
    for row in range(first, len(new.sizes)):
        height = used[HEIGHT]
        is_full = used[ENTRIES] + height + 2 > len(children) or used[NODES] + height + 1 > len(lengths)
        if is_full or used[SUBCLUSTERS] > most or stop[0]:
            return row
        for level in range(height):
            node = children[path[level]]
            _absorb(entries, path[level], new, row)
            path[level + 1] = _nearest(entries.means, members[node], lengths[node], new.means[row], int64(-1))
        if path[height] >= 0 and _joint_square(entries, path[height], new, row) <= threshold**2 * _SLACK:
            _absorb(entries, path[height], new, row)
            continue
        _absorb(entries, _add_entry(tree, children[path[height - 1]], int64(-1)), new, row)
        used[SUBCLUSTERS] += 1
        for level in range(height - 1, -1, -1):
            if lengths[children[path[level]]] < members.shape[1]:
                break
            if level:
                _split(tree, path[level], children[path[level - 1]])
            else:
                below, children[ROOT] = int64(children[ROOT]), used[NODES]
                used[NODES], used[HEIGHT] = used[NODES] + 1, height + 1
                _split(tree, _add_entry(tree, children[ROOT], below), children[ROOT])
    return len(new.sizes)


@kernel
def merging_radii(tree: Tree) -> Floats:
    """For each subcluster that shares its leaf: the radius that it would have with the nearest there."""
    radii, count = np.empty(tree.used[SUBCLUSTERS]), 0
    for node in range(tree.used[NODES]):
        own, length = tree.members[node], tree.lengths[node]
        for place in range(length if length > 1 and tree.children[own[0]] < 0 else 0):
            entry = int64(own[place])
            other = _nearest(tree.entries.means, own, length, tree.entries.means[entry], entry)
            radii[count] = np.sqrt(_joint_square(tree.entries, other, tree.entries, entry))
            count += 1
    return radii[:count]


@inner
def _add_entry(tree: Tree, node: int, child: int) -> int:
    entry = tree.used[ENTRIES]
    tree.children[entry], tree.members[node, tree.lengths[node]] = child, entry
    tree.used[ENTRIES] += 1
    tree.lengths[node] += 1
    _clear(tree.entries, entry)
    return int64(entry)


@inner
def _split(tree: Tree, entry: int, parent: int) -> None:
    """The node below `entry` parts around its two furthest members. A member between them goes to the smaller side."""
    entries, children, members, lengths, used = tree
    node, other_node, means = children[entry], used[NODES], entries.means
    used[NODES] += 1
    other, own, length = _add_entry(tree, parent, other_node), members[node], lengths[node]
    furthest, one, two = -1.0, own[0], own[1]
    for left in range(length):
        for right in range(left + 1, length):
            square = _square(means[own[left]], means[own[right]])
            if square > furthest:
                furthest, one, two = square, own[left], own[right]
    _clear(entries, entry)
    lengths[node] = 0
    for place in range(length):
        member = int64(own[place])
        to_one, to_two = _square(means[member], means[one]), _square(means[member], means[two])
        is_first = to_one < to_two or (to_one == to_two and lengths[node] <= lengths[other_node])
        side = entry if member == one or (is_first and member != two) else other
        members[children[side], lengths[children[side]]] = member
        lengths[children[side]] += 1
        _absorb(entries, side, entries, member)


@inner
def _nearest(means: Floats, members: Codes, length: int, point: Floats, left_out: int) -> int:
    best, least = -1, np.inf
    for place in range(length):
        square = _square(means[members[place]], point)
        if members[place] != left_out and (square < least or best < 0):
            best, least = members[place], square
    return int64(best)


@summing
def _square(one: Floats, other: Floats) -> float:
    """The mean squared difference in the columns that both have."""
    total = 0.0
    for axis in range(len(one)):
        total += (one[axis] - other[axis]) ** 2
    if not np.isnan(total):
        return total / len(one)
    total, shared = 0.0, 0.0
    for axis in range(len(one)):
        square = (one[axis] - other[axis]) ** 2
        total, shared = total + (square if square >= 0 else 0.0), shared + (1.0 if square >= 0 else 0.0)
    return total / shared if shared else np.inf


@inner
def _joint_square(one: Features, entry: int, other: Features, row: int) -> float:
    """The squared radius of the two together, scaled up for gaps. It is infinite if they share no column."""
    total, values, is_shared = one.squares[entry] + other.squares[row], 0.0, False
    for axis in range(one.means.shape[1]):
        mine, theirs = one.counts[entry, axis], other.counts[row, axis]
        values += mine + theirs
        if mine and theirs:
            total += (one.means[entry, axis] - other.means[row, axis]) ** 2 * (mine * theirs / (mine + theirs))
            is_shared = True
    return float(total / values * one.means.shape[1]) if is_shared else np.inf


@inner
def _absorb(one: Features, entry: int, other: Features, row: int) -> None:
    squares = one.squares[entry] + other.squares[row]
    for axis in range(one.means.shape[1]):
        mine, theirs = one.counts[entry, axis], other.counts[row, axis]
        if mine and theirs:
            gap, share = other.means[row, axis] - one.means[entry, axis], theirs / (mine + theirs)
            one.means[entry, axis] += gap * share
            squares += gap * gap * share * mine
        elif theirs:
            one.means[entry, axis] = other.means[row, axis]
        one.counts[entry, axis] = mine + theirs
    one.squares[entry] = squares
    one.sizes[entry] += other.sizes[row]


@inner
def _clear(features: Features, entry: int) -> None:
    features.sizes[entry] = features.squares[entry] = 0.0
    for axis in range(features.means.shape[1]):
        features.counts[entry, axis], features.means[entry, axis] = 0.0, np.nan
