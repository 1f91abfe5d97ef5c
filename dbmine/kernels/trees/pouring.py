"""Counts the rows that reach each node of a subtree, a block at a time."""

from dbmine.kernels.compiling import Codes, Floats, int64, kernel
from dbmine.kernels.trees.layout import BRANCHES, CHILD, FEATURE, THRESHOLD
from dbmine.kernels.trees.nodes import branch_of, children, sum_children


@kernel
def pour(
    nodes: Floats, top: int, shares: Floats, numbers: Floats, codes: Codes, labels: Codes, weights: Floats, sums: Floats
) -> None:
    """Add to `sums` the classes' weights at each leaf, then the weight that enters a node by value, then that held up.

    A row that lacks a value is held up, and goes on to every child by its entry of `shares`.
    """
    waiting = [(top, 1.0)]
    for row in range(len(labels)):
        waiting.clear()
        node, weight = top, weights[row]
        while True:
            if not nodes[node, BRANCHES]:
                sums[node, labels[row]] += weight
            else:
                branch = branch_of(numbers, codes, row, int64(nodes[node, FEATURE]), nodes[node, THRESHOLD])
                if branch >= 0:
                    node = int64(nodes[node, CHILD]) + branch
                    sums[node, -2] += weight
                    continue
                sums[node, -1] += weight
                for child in children(nodes, node):
                    if shares[child]:
                        waiting.append((child, weight * shares[child]))
            if not len(waiting):
                break
            node, weight = waiting.pop()


@kernel
def reshare(nodes: Floats, sums: Floats, shares: Floats, counts: Floats) -> float:
    """Set `shares` and `counts` from what `pour` found. Gives the weight that the old shares sent the wrong way."""
    astray = 0.0
    for node in range(len(nodes) - 1, -1, -1):
        for label in range(counts.shape[1]):
            counts[node, label] = sums[node, label]
        if nodes[node, BRANCHES]:
            sum_children(nodes, node, counts)
        known = 0.0
        for child in children(nodes, node):
            known += sums[child, -2]
        for child in children(nodes, node):
            share = sums[child, -2] / known if known else 1 / nodes[node, BRANCHES]
            astray += abs(share - shares[child]) * sums[node, -1]
            shares[child] = share
    return astray
