"""Takes rows that are in memory down a tree and up again, so that each node can be judged by them."""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, helper, inner, int64, kernel
from dbmine.kernels.trees.layout import BRANCHES, CHILD, FEATURE, Sample
from dbmine.kernels.trees.nodes import branch_of, find_branches, largest_branch, sum_children
from dbmine.kernels.trees.verdicts import settle
from dbmine.kernels.trees.weights import total_and_most

_YES, _NO = np.True_, np.False_  # for Python's own, numba would compile a function twice

# What a walk notes about a node: its span of the rows, how many of them lack the value that it tests, and its parent.
_START, _END, _LOST, _PARENT = range(4)


class Pruning(NamedTuple):
    """A tree, and for each of its nodes what is known so far. Threads may work on different subtrees."""

    nodes: Floats
    errors: Floats  # those estimated for the pruned subtree; negative until it is pruned
    trial: Floats  # the classes' weights if the subtree that is on trial were raised
    whole: Floats  # the classes' weights among the rows without gaps, whose way no share can change
    spans: Ints
    shares: Floats  # of the rows that lack the parent's value
    confidence: float
    deviate: float  # the normal one that is exceeded with that probability


@kernel
def prune(pruning: Pruning, sample: Sample, top: int, rows: Codes, weights: Floats, stop: Ints) -> None:
    """Prune from the leaves up to `top`, which has these rows. Subtrees that are pruned already are left alone."""
    nodes, spans = pruning.nodes, pruning.spans
    spare = np.empty((2, len(rows)), np.int32), np.empty(len(rows))
    tried, tried_weights = np.empty(len(rows), np.int32), np.empty(len(rows))
    node, is_new = top, True
    spans[top, _START], spans[top, _END] = 0, len(rows)
    while node >= 0 and not stop[0]:
        if pruning.errors[node] < 0:
            if is_new and nodes[node, BRANCHES]:
                _divide(pruning, sample, node, rows, weights, _NO, spare)
                node = _entered(pruning, int(nodes[node, CHILD]), weights)
                continue
            if is_new:
                _count(pruning, sample, node, rows, weights, _NO)
            else:
                sum_children(nodes, node, pruning.whole)
                largest = largest_branch(nodes, node)
                if nodes[largest, BRANCHES]:
                    size = _newcomers(pruning, sample, node, largest, rows, weights, tried, tried_weights)
                    _try_out(pruning, sample, largest, tried[:size], tried_weights[:size], spare, stop)
            is_new = not settle(nodes, pruning.errors, pruning.trial, node, pruning.confidence, pruning.deviate)
            if is_new:
                continue
        node, is_new = _following(pruning, sample, top, node, rows, weights)


@helper
def _divide(
    pruning: Pruning,
    sample: Sample,
    node: int,
    rows: Codes,
    weights: Floats,
    on_trial: np.bool_,
    spare: tuple[Codes, Floats],
) -> None:
    """Order the node's rows by branch, after those that lack its value, and give the children spans and shares.

    The missing rows join each child in turn: they are first in its span on entering, and last on leaving.
    """
    nodes, spans, shares = pruning.nodes, pruning.spans, pruning.shares
    start, end, first, branches = (
        spans[node, _START],
        spans[node, _END],
        int(nodes[node, CHILD]),
        int(nodes[node, BRANCHES]),
    )
    own, own_weights, taken, moved, moved_weights = (
        rows[start:end],
        weights[start:end],
        spare[0][0],
        spare[0][1],
        spare[1],
    )
    find_branches(nodes[node], sample.numbers, sample.codes, own, taken)
    cursors, masses = np.empty(branches + 1, np.int64), np.empty(branches + 1)
    for slot in range(branches + 1):
        cursors[slot], masses[slot] = 0, 0.0
    for at in range(len(own)):
        cursors[np.uint32(taken[at] + 1)] += 1
        masses[np.uint32(taken[at] + 1)] += own_weights[at]
    lost = filled = spans[node, _LOST] = cursors[0]
    cursors[0], known = 0, 0.0
    for branch in range(branches):
        child, size = first + branch, cursors[branch + 1]
        shares[child] = masses[branch + 1] + (total_and_most(pruning.whole[child])[0] if on_trial else 0.0)
        spans[child, _START], spans[child, _END], spans[child, _PARENT] = (
            start + filled - lost,
            start + filled + size,
            node,
        )
        cursors[branch + 1], filled, known = filled, filled + size, known + shares[child]
    for child in range(first, first + branches):
        shares[child] = shares[child] / known if known else 1 / branches
        if not shares[child]:
            spans[child, _END] = spans[child, _START]
    for at in range(len(own)):
        place = np.uint64(cursors[np.uint32(taken[at] + 1)])
        moved[place], moved_weights[place] = own[at], own_weights[at]
        cursors[np.uint32(taken[at] + 1)] += 1
    for at in range(len(own)):
        own[at], own_weights[at] = moved[at], moved_weights[at]


@helper
def _try_out(
    pruning: Pruning, sample: Sample, top: int, rows: Codes, weights: Floats, spare: tuple[Codes, Floats], stop: Ints
) -> None:
    """Fill in `trial` for the leaves under `top`, as if it had these rows beside its `whole` ones."""
    node, is_new = top, True
    pruning.spans[top, _START], pruning.spans[top, _END] = 0, len(rows)
    while node >= 0 and not stop[0]:
        if is_new and pruning.nodes[node, BRANCHES]:
            _divide(pruning, sample, node, rows, weights, _YES, spare)
            node = _entered(pruning, int(pruning.nodes[node, CHILD]), weights)
            continue
        if is_new:
            _count(pruning, sample, node, rows, weights, _YES)
        else:
            sum_children(pruning.nodes, node, pruning.trial)
        node, is_new = _following(pruning, sample, top, node, rows, weights)


@inner
def _newcomers(
    pruning: Pruning,
    sample: Sample,
    node: int,
    child: int,
    rows: Codes,
    weights: Floats,
    out: Codes,
    out_weights: Floats,
) -> int:
    """Copy the node's rows but for the child's `whole` ones, and give their number."""
    spans, size = pruning.spans, 0
    first, last = spans[child, _START], spans[child, _END] - spans[node, _LOST]
    for at in range(spans[node, _START], spans[node, _END]):
        out[size], out_weights[size] = rows[at], weights[at]
        size += at < first or at >= last or sample.has_gaps[rows[at]]
    return size


@inner
def _entered(pruning: Pruning, node: int, weights: Floats) -> int:
    if pruning.shares[node]:
        start = pruning.spans[node, _START]
        for at in range(start, start + pruning.spans[pruning.spans[node, _PARENT], _LOST]):
            weights[at] *= pruning.shares[node]
    return node


@inner
def _following(pruning: Pruning, sample: Sample, top: int, node: int, rows: Codes, weights: Floats) -> tuple[int, bool]:
    """Leave a node for its next sibling, which is new, or else for its parent. After `top` comes -1."""
    if node == top:
        return -1, False
    nodes, spans = pruning.nodes, pruning.spans
    parent = spans[node, _PARENT]
    if spans[parent, _LOST] and pruning.shares[node]:
        feature, last = int(nodes[parent, FEATURE]), spans[node, _END]
        for at in range(last - 1, spans[node, _START] - 1, -1):
            row = int64(rows[at])
            if sample.has_gaps[row] and branch_of(sample.numbers, sample.codes, row, feature, 0.0) < 0:
                last, weight = last - 1, weights[at] / pruning.shares[node]
                rows[at], weights[at] = rows[last], weights[last]
                rows[last], weights[last] = row, weight
    if node + 1 < nodes[parent, CHILD] + nodes[parent, BRANCHES]:
        return _entered(pruning, node + 1, weights), True
    return parent, False


@inner
def _count(pruning: Pruning, sample: Sample, leaf: int, rows: Codes, weights: Floats, on_trial: np.bool_) -> None:
    counts = pruning.trial[leaf] if on_trial else pruning.whole[leaf]
    for label in range(len(counts)):
        counts[label] = pruning.whole[leaf, label] if on_trial else 0.0
    for at in range(pruning.spans[leaf, _START], pruning.spans[leaf, _END]):
        counts[sample.labels[rows[at]]] += weights[at] if on_trial or not sample.has_gaps[rows[at]] else 0.0
