"""Walks over a tree in the making."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, helper, inner, int64, kernel
from dbmine.kernels.trees.layout import BRANCHES, CHILD, COUNTS, FEATURE, LEAF, SLACK, THRESHOLD
from dbmine.kernels.trees.weights import total_and_most


@helper
def children(nodes: Floats, node: int) -> range:
    return range(int64(nodes[node, CHILD]), int64(nodes[node, CHILD] + nodes[node, BRANCHES]))


@inner
def branch_of(numbers: Floats, codes: Codes, row: int, feature: int, threshold: float) -> int:
    """A number's side of the threshold, or a category's code; -1 for a missing value."""
    if feature >= len(numbers):
        return int64(codes[np.uint64(feature - len(numbers)), np.uint64(row)])
    value = numbers[np.uint64(feature), np.uint64(row)]
    return int64(value > threshold) - int64(np.isnan(value))


@kernel
def find_branches(node: Floats, numbers: Floats, codes: Codes, rows: Codes, branches: Codes) -> None:
    feature, threshold = int64(node[FEATURE]), node[THRESHOLD]
    for at in range(len(rows)):
        branches[at] = branch_of(numbers, codes, int64(rows[at]), feature, threshold)


@kernel
def largest_branch(nodes: Floats, node: int) -> int:
    """The heaviest child, and the last of equals."""
    largest, heaviest = 0, 0.0
    for child in children(nodes, node):
        weight = total_and_most(nodes[child, COUNTS:])[0]
        if weight > heaviest - SLACK:
            largest, heaviest = child, weight
    return largest


@kernel
def compacted(nodes: Floats, top: int) -> Floats:
    """The nodes that `top` leads to, level by level, as a tree of their own."""
    order, size = np.empty(len(nodes), np.int64), 1
    order[0], at = top, 0
    while at < size:
        for child in children(nodes, order[at]):
            order[size] = child
            size += 1
        at += 1
    kept, first = np.empty((size, nodes.shape[1])), 1.0
    for node in range(size):
        for field in range(nodes.shape[1]):
            kept[node, field] = nodes[order[node], field]
        kept[node, CHILD] = first
        first += kept[node, BRANCHES]
    return kept


@inner
def sum_children(nodes: Floats, node: int, counts: Floats) -> None:
    for label in range(counts.shape[1]):
        counts[node, label] = 0.0
        for child in children(nodes, node):
            counts[node, label] += counts[child, label]


@helper
def with_room(nodes: Floats, size: int) -> Floats:
    """At least so many nodes. New ones are empty leaves."""
    if size <= len(nodes):
        return nodes
    more = np.empty((2 * size + 30, nodes.shape[1]))
    for node in range(len(more)):
        for field in range(nodes.shape[1]):
            more[node, field] = nodes[node, field] if node < len(nodes) else LEAF if field == FEATURE else 0.0
    return more


@kernel
def raise_floors(nodes: Floats, ascending: Floats, floors: Floats) -> None:
    """Bring each node's floor up to the greatest of these numbers that its threshold admits. NaN stands last."""
    for node in range(len(nodes)):
        feature = int(nodes[node, FEATURE])
        if 0 <= feature < len(ascending):
            low, high = -1, ascending.shape[1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if ascending[feature, middle] <= nodes[node, THRESHOLD] else (low, middle)
            if low >= 0:
                floors[node] = max(floors[node], ascending[feature, low])
