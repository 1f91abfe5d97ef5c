"""Joining neighbouring values into intervals: ChiMerge, and the best k-means of one dimension."""

import numpy as np

from dbmine.kernels.compiling import Flags, Floats, Ints, helper, int64, kernel


@kernel
def chimerge(counts: Floats, critical: float, most: int, stop: Ints) -> Flags:
    """Which rows of class counts begin an interval. Uses up `counts`.

    Merges the pair of least chi-square, the leftmost of equals, while that is at most `critical` or there are
    more than `most` intervals.
    """
    size = len(counts)
    begins = np.ones(size, np.bool_)
    before, after = np.arange(-1, size - 1).astype(np.int32), np.arange(1, size + 1).astype(np.int32)
    leaves = 1
    while leaves < size:
        leaves *= 2
    # A tournament: leaf i scores interval i against the one before it, and each other node has its children's least.
    tree = np.full(2 * leaves, np.inf)
    for at in range(1, size):
        tree[leaves + at] = _chi_square(counts, at - 1, at)
    for node in range(leaves - 1, 0, -1):
        tree[node] = min(tree[2 * node], tree[2 * node + 1])
    while size > 1 and (tree[1] <= critical or size > most) and not stop[0]:
        node = 1
        while node < leaves:
            node = 2 * node + (tree[2 * node] != tree[node])
        gone = node - leaves
        kept, following = int64(before[gone]), int64(after[gone])
        for label in range(counts.shape[1]):
            counts[kept, label] += counts[gone, label]
        begins[gone], after[kept] = False, following
        size -= 1
        if kept > 0:
            _rescore(tree, leaves + kept, _chi_square(counts, int64(before[kept]), kept))
        if following < len(counts):
            before[following] = kept
            _rescore(tree, leaves + following, _chi_square(counts, kept, following))
        _rescore(tree, node, np.inf)
    return begins


@helper
def _chi_square(counts: Floats, first: int, second: int) -> float:
    first_rows = second_rows = total = 0.0
    for label in range(counts.shape[1]):
        first_rows += counts[first, label]
        second_rows += counts[second, label]
    for label in range(counts.shape[1]):
        a, b = counts[first, label], counts[second, label]
        if a + b:
            total += (a * second_rows - b * first_rows) ** 2 / (a + b)
    total /= first_rows * second_rows
    # Drops the last 13 bits, so that rounding errors do not decide ties.
    scaled = total * 8193.0
    return scaled - (scaled - total)


@helper
def _rescore(tree: Floats, node: int, score: float) -> None:
    while node and tree[node] != score:
        tree[node] = score
        score = min(score, tree[node ^ 1])
        node >>= 1


@kernel
def least_squares_runs(weights: Floats, sums: Floats, squares: Floats, runs: int) -> Ints:
    """Where each of `runs` runs of ascending points begins, for the least sum of squares within them.

    The arrays are running totals, one longer than the points. A run's best start never moves left as its end
    moves right, so each level of the dynamic programme is filled by halving.
    """
    size = len(weights) - 1
    starts = np.zeros((runs, size + 1), np.int32)
    costs = np.full(size + 1, np.inf)
    costs[0] = 0.0
    for run in range(runs):
        earlier, costs = costs, np.full(size + 1, np.inf)
        pending = [(size if run == runs - 1 else run + 1, size, run, size - 1 if run else 0)]
        while pending:
            first_end, last_end, first_start, last_start = pending.pop()
            end, best, least = (first_end + last_end) // 2, first_start, np.inf
            for start in range(first_start, min(last_start + 1, end)):
                total = sums[end] - sums[start]
                within = squares[end] - squares[start] - total * total / (weights[end] - weights[start])
                cost = earlier[start] + (within if end - start > 1 else 0.0)
                if cost < least:
                    best, least = start, cost
            costs[end], starts[run, end] = least, best
            if first_end < end:
                pending.append((first_end, end - 1, first_start, best))
            if end < last_end:
                pending.append((end + 1, last_end, best, last_start))
    found = np.zeros(runs, np.int64)
    for run in range(runs - 1, -1, -1):
        size = found[run] = starts[run, size]
    return found
