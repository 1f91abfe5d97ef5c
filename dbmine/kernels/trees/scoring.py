"""Sends rows down the trees of all groups."""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, Words, inner, int64, kernel
from dbmine.kernels.trees.nodes import branch_of

_AT_ONCE = 256


class Forest(NamedTuple):
    """The nodes of all trees, one tree after another."""

    features: Codes  # -1 at a leaf
    thresholds: Floats
    firsts: Codes  # the first child
    branches: Codes
    route_starts: Codes
    routes: Codes
    shares: Floats  # of a row that lacks the value which the parent tests
    outputs: Floats


@kernel
def blended_leaves(numbers: Floats, codes: Codes, starts: Ints, forest: Forest) -> Floats:
    """The outputs of the leaf that each row reaches from its node in `starts`, which is overwritten.

    A row that lacks a value goes down every branch, each with its share.
    """
    result, active = np.zeros((forest.outputs.shape[1], len(starts))), np.empty(_AT_ONCE, np.uint64)
    for first in range(0, len(starts), _AT_ONCE):
        _descend(numbers, codes, starts, forest, first, active)
    waiting = [(int64(0), 1.0)]
    waiting.pop()
    for row in range(len(starts)):
        node, share = starts[row], 1.0
        if forest.features[np.uint64(node)] < 0:
            for output in range(len(result)):
                result[output, row] = forest.outputs[np.uint64(node), output]
            continue
        waiting.append((node, share))
        while len(waiting):
            node, share = waiting.pop()
            while forest.features[node] >= 0:
                branch = _branch(numbers, codes, row, node, forest)
                if branch < 0:
                    break
                node = forest.firsts[node] + branch
            for child in range(forest.firsts[node], forest.firsts[node] + forest.branches[node]):
                if forest.shares[child]:
                    waiting.append((child, share * forest.shares[child]))
            for output in range(0 if forest.branches[node] else len(result)):
                result[output, row] += share * forest.outputs[node, output]
    return result


@inner
def _descend(numbers: Floats, codes: Codes, nodes: Ints, forest: Forest, first: int, active: Words) -> None:
    """Take some rows to a leaf or a missing value. They take each step together, so that none waits for memory."""
    count = 0
    for start in range(first, min(first + _AT_ONCE, len(nodes))):
        active[count] = start
        count += forest.features[nodes[start]] >= 0
    while count:
        moving = 0
        for at in range(count):
            row = active[np.uint64(at)]
            node = nodes[row]
            branch = _branch(numbers, codes, int64(row), node, forest)
            nodes[row] = node = forest.firsts[np.uint64(node)] + branch if branch >= 0 else node
            active[np.uint64(moving)] = row
            moving += (branch | forest.features[np.uint64(node)]) >= 0
        count = moving


@inner
def _branch(numbers: Floats, codes: Codes, row: int, node: int, forest: Forest) -> int:
    feature = int64(forest.features[np.uint64(node)])
    branch = branch_of(numbers, codes, row, feature, forest.thresholds[np.uint64(node)])
    if feature < len(numbers) or branch < 0:
        return branch
    return int64(forest.routes[np.uint64(forest.route_starts[np.uint64(node)] + branch)])
