"""C4.5's decisions on what to keep of a tree: error-based pruning, with subtree raising (Quinlan 1993, chapter 4)."""

import math

import numpy as np

from dbmine.kernels.compiling import Floats, inner, kernel
from dbmine.kernels.trees.layout import (
    BRANCHES,
    COUNTS,
    FEATURE,
    LEAF,
    SLACK,
    THRESHOLD,
)
from dbmine.kernels.trees.nodes import children, largest_branch
from dbmine.kernels.trees.weights import total_and_most

_LEAST_MENDED = 1e-3  # the training errors that a subtree must save to be kept at all
_FAVOUR = 0.1 + SLACK  # the estimated errors by which the smaller tree may be worse


@kernel
def collapse(nodes: Floats) -> float:
    """Make a leaf of each futile subtree, and give the tree's training errors. Children must follow their parents."""
    errors = np.empty(len(nodes))
    for node in range(len(nodes) - 1, -1, -1):
        total, most = total_and_most(nodes[node, COUNTS:])
        errors[node] = 0.0 if nodes[node, BRANCHES] else total - most
        for child in children(nodes, node):
            errors[node] += errors[child]
        if is_futile(nodes[node, COUNTS:], errors[node]):
            make_leaf(nodes[node])
    return float(errors[0])


@kernel
def is_futile(counts: Floats, errors: float) -> bool:
    """Whether a subtree with so many training errors is no better than a leaf."""
    total, most = total_and_most(counts)
    return errors >= total - most - _LEAST_MENDED


@kernel
def make_leaf(node: Floats) -> None:
    node[FEATURE], node[THRESHOLD], node[BRANCHES] = LEAF, 0, 0


@kernel
def settle(nodes: Floats, errors: Floats, trial: Floats, node: int, confidence: float, deviate: float) -> bool:
    """Decide about a node whose children are pruned, and whose rows are in `trial` for the largest of them.

    `errors` has those estimated for each pruned subtree, and is negative for the others.
    If that branch is raised, the result is False, and what now hangs from the node has to be pruned again.
    """
    as_leaf = as_raised = _estimated_errors(nodes[node, COUNTS:], confidence, deviate)
    as_tree, largest = 0.0, largest_branch(nodes, node)
    for child in children(nodes, node):
        as_tree += errors[child]
    below = [largest]
    if nodes[node, BRANCHES] and nodes[largest, BRANCHES]:
        as_raised = 0.0
        for other in below:
            for child in children(nodes, other):
                below.append(child)
            if not nodes[other, BRANCHES]:
                as_raised += _estimated_errors(trial[other], confidence, deviate)
    if not nodes[node, BRANCHES] or as_leaf < min(as_tree, as_raised) + _FAVOUR:
        make_leaf(nodes[node])
        errors[node] = as_leaf
    elif as_raised < as_tree + _FAVOUR:
        for field in range(COUNTS):
            nodes[node, field] = nodes[largest, field]
        for other in below:
            errors[other] = -1.0
            for label in range(trial.shape[1]):
                nodes[other, COUNTS + label] = trial[other, label]
    else:
        errors[node] = as_tree
    return bool(errors[node] >= 0)


@inner
def _estimated_errors(counts: Floats, confidence: float, deviate: float) -> float:
    """The upper confidence limit of a leaf's errors: exact for none, and from one on by the normal approximation."""
    total, most = total_and_most(counts)
    if total < SLACK:
        return 0.0
    errors = total - most
    counted = max(errors, 1.0)
    if counted + 0.5 >= total:
        added = max(total - counted, 0.0)
    else:
        rate, square = (counted + 0.5) / total, deviate * deviate / total
        limit = rate + square / 2 + math.sqrt(square * (rate - rate * rate + square / 4))
        added = total * limit / (1 + square) - counted
    if errors >= 1:
        return errors + added
    flawless = -total * math.expm1(math.log(confidence) / total)
    return errors + flawless + errors * (added - flawless)
