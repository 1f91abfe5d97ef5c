"""Follows a list of merges, with a disjoint-set forest of the points."""

import numpy as np

from dbmine.kernels.compiling import Ints, inner, kernel


@kernel
def number_nodes(pairs: Ints) -> Ints:
    """For each merge: its two nodes, the lower first, and its size. Merges are numbered on from the points."""
    count = len(pairs) + 1
    parents, sizes = np.arange(2 * count), np.ones(2 * count, np.int64)
    found = np.empty((len(pairs), 3), np.int64)
    for step in range(len(pairs)):
        one, other = _root(parents, pairs[step, 0]), _root(parents, pairs[step, 1])
        parents[one] = parents[other] = count + step
        sizes[count + step] = sizes[one] + sizes[other]
        found[step, 0], found[step, 1], found[step, 2] = min(one, other), max(one, other), sizes[count + step]
    return found


@kernel
def components(pairs: Ints, count: int) -> Ints:
    """The cluster of each point once these pairs are joined, numbered in the order of their first points."""
    parents = np.arange(count)
    for step in range(len(pairs)):
        one, other = _root(parents, pairs[step, 0]), _root(parents, pairs[step, 1])
        parents[max(one, other)] = min(one, other)
    labels, found = np.empty(count, np.int64), 0
    for point in range(count):
        labels[point] = found if parents[point] == point else labels[parents[point]]
        found += parents[point] == point
    return labels


@inner
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
