"""C4.5 release 8, recursively and a row at a time. A row is (values, class, weight); None is missing."""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import NormalDist

EPSILON = 1e-6


@dataclass
class Node:
    rows: list
    column: int | None = None
    test: object = None  # a threshold, or the list of levels
    children: list = field(default_factory=list)


def weight(rows):
    return sum(row[2] for row in rows)


def classes(rows):
    counts = Counter()
    for _, label, own in rows:
        counts[label] += own
    return counts


def bits(weights):
    return sum(-own * math.log2(own / sum(weights)) for own in weights if own > 0)


def wrong(rows):
    return weight(rows) - max(classes(rows).values(), default=0)


def parts_of(rows, column, test):
    known = [row for row in rows if row[0][column] is not None]
    if isinstance(test, list):
        return [[row for row in known if row[0][column] == level] for level in test]
    return [[row for row in known if row[0][column] <= test], [row for row in known if row[0][column] > test]]


def shared_out(rows, node):
    parts, lost = parts_of(rows, node.column, node.test), [row for row in rows if row[0][node.column] is None]
    known = sum(map(weight, parts))
    shares = [weight(part) / known if known else 1 / len(parts) for part in parts]
    return [part + [(x, y, w * share) for x, y, w in lost if share] for part, share in zip(parts, shares, strict=True)]


def offer(rows, column, levels, class_count, min_leaf):
    """The gain, the gain ratio and the test, or None."""
    total, known = weight(rows), [row for row in rows if row[0][column] is not None]
    values = [] if levels else sorted({row[0][column] for row in known})
    least = min_leaf if levels else max(min_leaf, min(weight(known) / 10 / class_count, 25))
    best, tried = None, 0
    for test in [levels] if levels else values[:-1]:
        parts = parts_of(rows, column, test)
        if sum(weight(part) >= least - EPSILON for part in parts) >= 2:
            tried += 1
            gain = (bits(classes(known).values()) - sum(bits(classes(part).values()) for part in parts)) / total
            if best is None or gain > best[0] + EPSILON:
                best = gain, [*map(weight, parts), total - weight(known)], test
    if best is None or ((gain := best[0] - math.log2(tried) / total) < EPSILON and not levels):
        return None
    test = levels or (best[2] + values[values.index(best[2]) + 1]) / 2
    return gain, gain * total / bits(best[1]), test


def grown(rows, levels, class_count, min_leaf):
    """`levels` has a list for each category, and None for each number."""
    node = Node(rows)
    if weight(rows) < 2 * min_leaf - EPSILON or wrong(rows) < EPSILON:
        return node
    offers = {at: found for at, own in enumerate(levels) if (found := offer(rows, at, own, class_count, min_leaf))}
    best = 0
    for column, (gain, ratio, test) in offers.items():
        if gain >= sum(other[0] for other in offers.values()) / len(offers) - 1e-3 and ratio > best + EPSILON:
            best, node.column, node.test = ratio, column, test
    if best:
        node.children = [grown(part, levels, class_count, min_leaf) for part in shared_out(rows, node)]
    return node


def leaves(node, rows=None):
    """The rows of each leaf: its own, or those that it would get of these."""
    if not node.children:
        return [node.rows if rows is None else rows]
    parts = [None] * len(node.children) if rows is None else shared_out(rows, node)
    return [leaf for child, part in zip(node.children, parts, strict=True) for leaf in leaves(child, part)]


def collapsed(node):
    if sum(map(wrong, leaves(node))) >= wrong(node.rows) - 1e-3:
        return Node(node.rows)
    return Node(node.rows, node.column, node.test, list(map(collapsed, node.children)))


def added_errors(total, errors, confidence):
    if errors < 1:
        flawless = total * (1 - confidence ** (1 / total))
        return flawless + errors * (added_errors(total, 1, confidence) - flawless)
    if errors + 0.5 >= total:
        return max(total - errors, 0)
    z, rate = NormalDist().inv_cdf(1 - confidence), (errors + 0.5) / total
    spread = z * math.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
    return total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total) - errors


def pruned(node, rows, confidence):
    def estimate(parts):
        return sum(wrong(part) + added_errors(weight(part), wrong(part), confidence) for part in parts if part)

    if not node.children:
        return Node(rows)
    parts = zip(node.children, shared_out(rows, node), strict=True)
    node = Node(rows, node.column, node.test, [pruned(child, part, confidence) for child, part in parts])
    largest = max(reversed(node.children), key=lambda child: round(weight(child.rows), 6))
    as_tree, as_raised = estimate(leaves(node)), estimate(leaves(largest, rows))
    if estimate([rows]) <= min(as_tree, as_raised) + 0.1:
        return Node(rows)
    return pruned(largest, rows, confidence) if as_raised <= as_tree + 0.1 else node


def level_by_level(root):
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return nodes
