"""Prunes a tree whose rows are in the table `level_0`, and stay there.

Only subtree raising needs the rows: where would a node's end, if its largest branch stood in its place? One statement
answers that for all nodes whose children are pruned, so there are about as many as the tree has levels.
"""

from collections.abc import Set

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Tallies
from dbmine.families.learners.trees.in_memory import deviate
from dbmine.kernels.compiling import Floats
from dbmine.kernels.trees.layout import BRANCHES, CHILD, COUNTS, FEATURE, THRESHOLD
from dbmine.kernels.trees.nodes import compacted, largest_branch
from dbmine.kernels.trees.pouring import reshare
from dbmine.kernels.trees.verdicts import settle
from dbmine.learning.dataset import Dataset

_GAP = -1  # the branch of a row that lacks the value, and of every row at a leaf


def pruned_in_sql(database: Tallies, data: Dataset, nodes: Floats, confidence: float) -> Floats:
    errors, trial = np.full(len(nodes), -1.0), np.zeros((len(nodes), nodes.shape[1] - COUNTS))
    while True:
        unpruned, waiting = [0] if errors[0] < 0 else [], set()
        for node in unpruned:
            unpruned += [child for child in _children(nodes, node) if errors[child] < 0]
        for node in reversed(unpruned):
            if any(errors[child] < 0 for child in _children(nodes, node)):
                continue
            if nodes[node, BRANCHES] and nodes[largest_branch(nodes, node), BRANCHES]:
                waiting.add(node)
            else:
                settle(nodes, errors, trial, node, confidence, deviate(confidence))
        if not waiting:
            return compacted(nodes, 0)
        data.job.report("pruning")
        trial = _Trial(nodes, errors, waiting).counts(database, data)
        for node in waiting:
            settle(nodes, errors, trial, node, confidence, deviate(confidence))


class _Trial:
    """The ways from the root to the `waiting` nodes, and on through the largest branch of each.

    In such a branch the shares of a row that lacks a value depend on the rows that have one, so they are not yet known.
    It goes whole to every child, and its `trail` lists the steps at which it did.
    """

    def __init__(self, nodes: Floats, errors: Floats, waiting: Set[int]) -> None:
        self._nodes, totals = nodes, nodes[:, COUNTS:].sum(axis=1)
        self._parents, self._steps = np.full((2, len(nodes)), -1)  # of the nodes within those branches
        splits, routes, reached = [], [], [(0, 0)]
        for node, step in reached:
            acting = largest_branch(nodes, node) if node in waiting else node
            splits.append((node, int(nodes[acting, FEATURE]), nodes[acting, THRESHOLD]))
            if not nodes[acting, BRANCHES]:
                routes.append((node, _GAP, node, 1.0, ""))
            for branch, child in enumerate(_children(nodes, acting)):
                if node in waiting or self._steps[node] >= 0:
                    self._parents[child], self._steps[child] = acting, step
                    routes.append((node, _GAP, child, 1.0, f"{step} "))
                elif errors[child] < 0:
                    routes.append((node, _GAP, child, totals[child] / (totals[node] or 1), ""))
                else:
                    continue
                routes.append((node, branch, child, 1.0, ""))
                reached.append((child, step + 1))
        self._depth = reached[-1][1]
        self._tables = {
            "splits": pa.table(list(zip(*splits, strict=True)), ["node", "feature", "threshold"]),
            "routes": pa.table(list(zip(*routes, strict=True)), ["node", "branch", "child", "share", "mark"]),
        }

    def counts(self, database: Tallies, data: Dataset) -> Floats:
        """The classes' weights at each node of the branches on trial."""
        nodes, context = self._nodes, {**data.problem.context, "depth": self._depth}
        cells = database.fetch("tallies/tree_trial.sql", context, **self._tables)
        leaves, labels, weights = (cells[name].to_numpy().copy() for name in ("node", "label", "weight"))
        trails, trail_of = np.unique(np.array(cells["trail"]), return_inverse=True)
        by_gap = np.zeros((self._depth, len(trails)), bool)
        for place, trail in enumerate(trails):
            by_gap[list(map(int, trail.split())), place] = True
        by_gap = by_gap[:, trail_of]

        # Up: the node that each cell entered at each step. Of a row's copies, only that in the first child counts.
        ways, at, is_copy = [], leaves, np.zeros(len(cells), bool)
        for step in reversed(range(self._depth)):
            has_step = self._steps[at] == step
            is_copy |= by_gap[step] & (at != nodes[self._parents[at], CHILD])
            ways.append((at, has_step & ~by_gap[step] & ~is_copy, by_gap[step]))
            at = np.where(has_step, self._parents[at], at)

        # Down: those that entered by their values give the shares of the others.
        classes = nodes.shape[1] - COUNTS
        sums, shares, counts = np.zeros((len(nodes), classes + 2)), np.zeros(len(nodes)), nodes[:, COUNTS:].copy()
        for entered, is_known, is_shared in reversed(ways):
            if is_shared.any():
                sums[:, -2] = np.bincount(entered[is_known], weights[is_known], len(nodes))
                reshare(nodes, sums, shares, counts)
                weights[is_shared] *= shares[entered[is_shared]]
        np.add.at(sums, (leaves, labels), weights)
        reshare(nodes, sums, shares, counts)
        return counts


def _children(nodes: Floats, node: int) -> range:
    return range(int(nodes[node, CHILD]), int(nodes[node, CHILD] + nodes[node, BRANCHES]))
