"""Grows a tree depth first, on presorted entries.

A node's rows are a span of the entries of every feature, and are numbered from 0 within that span. So nodes share
nothing, and the deeper they lie, the better they fit in the cache.
"""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inner, int64, kernel
from dbmine.kernels.trees.choice import choose_split, may_split
from dbmine.kernels.trees.layout import (
    CHILD,
    COUNTS,
    FEATURE,
    KNOWN,
    LABEL_MASK,
    LOW,
    ROW_MASK,
    ROW_SHIFT,
    TALLY_WIDTH,
    Part,
    Rules,
)
from dbmine.kernels.trees.nodes import with_room
from dbmine.kernels.trees.partition import merged, partition, rank_of, route
from dbmine.kernels.trees.tallying import search_room, tally_category, tally_number
from dbmine.kernels.trees.weights import are_ones, clear, sum_of


@kernel
def grow(
    first: Part, values: Floats, gaps: Floats, rules: Rules, handed: int, most_nodes: int, stop: Ints
) -> tuple[Floats, list[Part]]:
    """The subtree of a part whose node is 0, and the parts in it of more than `handed` rows, which are left as leaves.

    It gives up when it has more than `most_nodes`.
    """
    room, classes = first.end - first.start + first.lost_end - first.lost, rules.classes
    nodes, size = with_room(np.empty((0, COUNTS + classes)), int64(1)), 1
    tallies, search = np.empty((len(rules.branches), TALLY_WIDTH)), search_room(room, classes)
    spare, routes = np.empty(room + 1, np.int64), np.empty((2, room), np.int32)
    widest = 0
    for branches in rules.branches:
        widest = max(widest, branches)
    table = np.empty((widest, classes))
    parts, large = [first], [first]
    large.pop()
    while len(parts) and size <= most_nodes and not stop[0]:
        entries, weights, node, depth, start, end, lost, lost_end, share = part = parts.pop()
        if node and end - start + lost_end - lost > handed:
            large.append(part)
            continue
        counts = nodes[node, COUNTS:]
        _add_classes(entries[0, start:end], weights[start:end], 1.0, counts)
        _add_classes(entries[0, lost:lost_end], weights[lost:lost_end], share, counts)
        if not may_split(counts, depth, rules):
            continue
        if lost < lost_end:
            entries, weights = merged(part)
            start, end = 0, len(weights)
        own, total = weights[start:end], sum_of(counts)
        is_plain = are_ones(own)
        for feature in range(len(tallies)):
            column, tally = entries[feature, start:end], tallies[feature]
            clear(tally)
            if stop[0]:
                continue
            if feature < len(values):
                tally_number(
                    column, own, is_plain, values[feature], gaps[feature], rules.min_leaf, total, search, tally
                )
            else:
                tally_category(column, own, table[: rules.branches[feature]], rules.min_leaf, tally)
        if not choose_split(tallies, total, len(values), rules, nodes[node]):
            continue
        feature = int(nodes[node, FEATURE])
        branches, nodes[node, CHILD] = rules.branches[feature], size
        column = entries[feature, start:end]
        cut = rank_of(values[feature], column, tallies[feature, LOW]) if feature < len(values) else -1
        bounds, masses = route(column, own, cut, branches, routes)
        partition(entries, own, start, bounds, routes, spare)
        nodes, largest = with_room(nodes, size + branches), 0
        for branch in range(branches):
            largest = branch if masses[branch] > masses[largest] else largest
        # The largest is grown last, so that few entries wait meanwhile.
        for turn in range(branches):
            branch = (largest + turn) % branches
            if masses[branch]:
                parts.append(Part(
                    entries, weights, size + branch, depth + 1, start + bounds[branch], start + bounds[branch + 1],
                    start + bounds[branches], end, masses[branch] / tallies[feature, KNOWN],
                ))  # fmt: skip
        size += branches
    return nodes[:size], large


@inner
def _add_classes(entries: Ints, weights: Floats, share: float, counts: Floats) -> None:
    for entry in entries:
        counts[entry & LABEL_MASK] += share * weights[entry >> ROW_SHIFT & ROW_MASK]
