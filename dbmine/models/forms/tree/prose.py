"""A tree, and a row's way through it, for people."""

import functools

import numpy as np

from dbmine.models.form import Codes, Floats
from dbmine.models.forms.tree.nodes import Nodes
from dbmine.models.schema import shown_value

_MOST_LINES = 10_000
_NO_WEIGHT = 1e-6


def description(nodes: Nodes) -> str:
    """A line for each branch, laid out as C4.5 does. A leaf has its class, its rows, and how many of them are wrong."""
    features, firsts, lines = nodes.features, nodes.firsts, list[str]()
    waiting = [(0, "", "")]
    while waiting and len(lines) < _MOST_LINES:
        node, indent, test = waiting.pop()
        if features.item(node) < 0:
            lines.append(f"{indent}{test}: {_leaf(nodes, node)}")
            continue
        if node:
            lines.append(indent + test)
            indent += "|   "
        branches = enumerate(_tests(nodes, node), firsts.item(node))
        waiting += [(child, indent, test) for child, test in branches][::-1]
    if waiting:
        lines.append(f"... and {len(nodes) - 1 - len(lines):,} more lines; dbmine.rules lists every leaf")
    return "\n".join(lines)


def paths(nodes: Nodes, numbers: Floats, codes: Codes) -> list[str]:
    """The tests that each row passes, up to its leaf or to the first value that it lacks."""
    ends, rows = np.zeros(numbers.shape[1], np.int64), np.arange(numbers.shape[1])
    values = np.vstack([numbers, np.where(codes < 0, np.nan, codes)])
    while len(rows := rows[nodes.features[ends[rows]] >= 0]):
        rows = rows[~np.isnan(values[nodes.features[ends[rows]], rows])]
        at = ends[rows]
        own, by_level = values[nodes.features[at], rows], nodes.features[at] >= nodes.numbers
        taken = (own > nodes.thresholds[at]).astype(np.int64)
        taken[by_level] = nodes.routes[nodes.route_starts[at[by_level]] + own[by_level].astype(np.int64)]
        ends[rows] = nodes.firsts[at] + taken

    @functools.cache
    def tests_at(node: int) -> list[str]:
        return _tests(nodes, node)

    @functools.cache
    def path(node: int) -> str:
        feature = nodes.features[node]
        steps = [f"{nodes.columns[feature].name} is missing, so its branches are blended"] if feature >= 0 else []
        while node:
            parent = nodes.parents[node]
            steps.append(tests_at(parent)[node - nodes.firsts[parent]])
            node = parent
        return ", ".join(reversed(steps)) or "the tree has no test; all rows get the same"

    return list(map(path, ends.tolist()))


def branch_tests(nodes: Nodes) -> list[str]:
    """The one that leads to each node but the root."""
    return [test for node in np.flatnonzero(nodes.branches).tolist() for test in _tests(nodes, node)]


def _tests(nodes: Nodes, node: int) -> list[str]:
    feature, threshold = nodes.features.item(node), nodes.thresholds.item(node)
    numbers, categories = nodes.schema.features.numbers, nodes.schema.features.categories
    if feature < len(numbers):
        name, value = numbers[feature].name, shown_value(threshold, numbers[feature])
        return [f"{name} <= {value}", f"{name} > {value}"]
    place = feature - len(numbers)
    name, levels = categories[place].name, nodes.schema.levels[place]
    return [
        f"{name} = {levels[codes[0]]}" if len(codes) == 1 else f"{name} in {{{', '.join(levels[c] for c in codes)}}}"
        for codes in nodes.codes(node)
    ]


def _leaf(nodes: Nodes, node: int) -> str:
    """Every fit is described, so this keeps to plain lists, which are quicker than arrays for a small tree."""
    counts = nodes.counts[node].tolist()
    total, most = sum(counts), max(counts)
    if not nodes.schema.classes:
        return f"{nodes.outputs[node, 0]:.6g} ({_rounded(total)})"
    label = counts.index(most) if 2 * most > total * 1.001 else nodes.labels[node]
    wrong = f"/{_rounded(total - most)}" if total - most > _NO_WEIGHT else ""
    return f"{nodes.schema.classes[label]} ({_rounded(total)}{wrong})"


@functools.lru_cache(4096)
def _rounded(weight: float) -> str:
    return repr((weight * 100 + 0.5 + 1e-9) // 1 / 100)
