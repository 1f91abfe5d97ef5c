"""Puts trees in the making together. kernels/trees/layout.py describes their arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.kernels.compiling import Floats
from dbmine.kernels.trees.layout import CHILD, COUNTS, FEATURE, LEAF

SMALLER_TREE = "raise min_leaf, set max_depth, or exclude the categories with most values"


class Subtree(NamedTuple):
    nodes: Floats
    wrong: float = 0.0  # the training errors before pruning
    estimated: float = 0.0  # the errors to expect after it


def leaves(counts: Floats) -> Floats:
    """A node for each row of class weights."""
    nodes = np.zeros((len(counts), COUNTS + counts.shape[1]))
    nodes[:, FEATURE], nodes[:, COUNTS:] = LEAF, counts
    return nodes


def grafted(stock: Floats, grafts: Sequence[tuple[int, Floats]]) -> Floats:
    """With each tree in the place of a node, which may belong to an earlier graft. Their other nodes go last."""
    nodes, size = np.concatenate([stock, *(graft[1:] for _, graft in grafts)]), len(stock)
    for place, graft in grafts:
        nodes[place] = graft[0]
        nodes[place, CHILD] += size - 1
        nodes[size : size + len(graft) - 1, CHILD] += size - 1
        size += len(graft) - 1
    return nodes


def node_bytes(classes: int) -> int:
    """What a node takes at most while its tree is grown or pruned."""
    return 24 * (COUNTS + classes) + 16


def too_many_nodes(most: int) -> DbmineError:
    return DbmineError(
        f"the tree outgrows the {most:,} nodes that fit in memory; {SMALLER_TREE}, or raise memory_limit"
    )
