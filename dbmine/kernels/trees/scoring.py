"""Sends rows down the trees of all groups."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, inner, int64, kernel
from dbmine.kernels.trees.nodes import branch_of

_AT_ONCE = 256


@kernel
def blended_leaves(
    numbers: Floats,
    codes: Codes,
    starts: Ints,
    tests: Codes,
    thresholds: Floats,
    routes: Codes,
    shares: Floats,
    outputs: Floats,
) -> Floats:
    """The `outputs` of the leaf that each row reaches from its node in `starts`, which is overwritten.

    `tests` has each node's feature, first child, number of children and start in `routes`. A row that lacks the value
    goes down every branch, by that child's entry of `shares`.
    """
    result, active = np.zeros((outputs.shape[1], len(starts))), np.empty(_AT_ONCE, np.int64)
    # Many rows take each step together, so that none waits for the memory that another needs.
    for first in range(0, len(starts), _AT_ONCE):
        count = min(_AT_ONCE, len(starts) - first)
        for at in range(count):
            active[at] = first + at
        while count:
            moving = 0
            for at in range(count):
                row = active[at]
                node = starts[row]
                if tests[node, 0] >= 0:
                    branch = _branch(numbers, codes, row, node, tests, thresholds, routes)
                    starts[row] = tests[node, 1] + branch if branch >= 0 else node
                    active[moving] = row
                    moving += (branch >= 0) & (tests[np.uint64(starts[row]), 0] >= 0)
            count = moving
    waiting = [(int64(0), 1.0)]
    waiting.pop()
    for row in range(len(starts)):
        node, share = starts[row], 1.0
        while True:
            if tests[node, 0] < 0:
                for output in range(len(result)):
                    result[output, row] += share * outputs[node, output]
            else:
                branch = _branch(numbers, codes, row, node, tests, thresholds, routes)
                if branch >= 0:
                    node = tests[node, 1] + branch
                    continue
                for child in range(tests[node, 1], tests[node, 1] + tests[node, 2]):
                    if shares[child]:
                        waiting.append((child, share * shares[child]))
            if not len(waiting):
                break
            node, share = waiting.pop()
    return result


@inner
def _branch(numbers: Floats, codes: Codes, row: int, node: int, tests: Codes, thresholds: Floats, routes: Codes) -> int:
    feature = int64(tests[np.uint64(node), 0])
    branch = branch_of(numbers, codes, row, feature, thresholds[np.uint64(node)])
    return (
        int64(routes[np.uint64(tests[np.uint64(node), 3] + branch)])
        if feature >= len(numbers) and branch >= 0
        else branch
    )
