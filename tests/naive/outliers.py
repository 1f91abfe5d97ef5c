"""Outlier methods as their papers give them."""

import math

import numpy as np
from scipy import stats


def grubbs(values, alpha):
    """The places of the values that the repeated test rejects."""
    left = dict(enumerate(values))
    while (n := len(left)) > 2 and (spread := np.std(list(left.values()), ddof=1)):
        mean = np.mean(list(left.values()))
        furthest = max(left, key=lambda place: abs(left[place] - mean))
        t = stats.t.isf(alpha / (2 * n), n - 2)
        if abs(left[furthest] - mean) / spread <= (n - 1) / math.sqrt(n) * math.sqrt(t * t / (n - 2 + t * t)):
            break
        del left[furthest]
    return sorted(set(range(len(values))) - set(left))


def dissimilarity(rows):
    """The sum of the columns' variances. That of texts is half their Gini impurity."""
    total = 0
    for column in zip(*rows, strict=True):
        values = [value for value in column if value is not None]
        if isinstance(values[0], str):
            total += (1 - sum((values.count(level) / len(values)) ** 2 for level in set(values))) / 2
        else:
            total += np.var(values)
    return total


def smoothing_factor(rest, row):
    return len(rest) * (dissimilarity([*rest, row]) - dissimilarity(rest))


def sequential_exceptions(rows, threshold):
    """The scores, and the cut-off."""
    rest = rows
    for _ in range(10):
        former, size = rest, len(rows) - len(rows) // 4
        sequence = sorted(rows, key=lambda row: smoothing_factor(former, row))
        rest = sequence[:size]
        for row in sequence[size:]:
            if smoothing_factor(rest, row) > threshold * dissimilarity(rest):
                break
            rest = [*rest, row]
        now, before = (
            [dissimilarity([[row[at]] for row in own]) for at in range(len(rows[0]))] for own in (rest, former)
        )
        if (np.array(now) >= np.array(before) / 2).all():
            break
    return [smoothing_factor(rest, row) for row in rows], threshold * dissimilarity(rest)


def average_path(n):
    return 2 * (math.log(n - 1) + 0.5772156649015329) - 2 * (n - 1) / n if n > 2 else max(n - 1, 0)


def isolation_tree(rows, draws, node=1):
    """The number of rows of a leaf, or else the column, the cut, the share above it, and both branches."""
    present = [column[~np.isnan(column)] for column in rows.T]
    varying = [place for place, values in enumerate(present) if len(set(values)) > 1]
    if node >= len(draws) or not varying:
        return len(rows)
    column = varying[int(draws[node][0] * len(varying))]
    values = present[column]
    cut = values.min() + draws[node][1] * (values.max() - values.min())
    share = (values > cut).mean()
    goes_right = np.where(np.isnan(rows[:, column]), share > 0.5, rows[:, column] > cut)
    left, right = (isolation_tree(rows[goes_right == side], draws, 2 * node + side) for side in (0, 1))
    return column, cut, share, left, right


def path_length(tree, row):
    if isinstance(tree, int):
        return average_path(tree)
    column, cut, share, left, right = tree
    if math.isinf(row[column]):
        return 1
    if math.isnan(row[column]):
        return 1 + (1 - share) * path_length(left, row) + share * path_length(right, row)
    return 1 + path_length(right if row[column] > cut else left, row)


def isolation_scores(history, rows, trees, size, seed):
    chance = np.random.default_rng(seed)
    samples = [history[chance.choice(len(history), size, replace=False)] for _ in range(trees)]
    forest = list(map(isolation_tree, samples, chance.random((trees, 2 ** math.ceil(math.log2(size)), 2))))
    return [2 ** -(np.mean([path_length(tree, row) for tree in forest]) / average_path(size)) for row in rows]
