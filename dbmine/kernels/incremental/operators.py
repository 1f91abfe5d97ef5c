"""COBWEB's operators, and the way of a row down the tree."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inner, int64, kernel
from dbmine.kernels.incremental.concepts import NONE, ROOT, Concepts, add, clear, fit, join, unit_of, weigh, worth

NODES, LEAVES, FREE = range(3)
_TIE = 1e-9


@kernel
def learn(tree: Concepts, used: Ints, rows: Floats, first: int, cutoff: float, stop: Ints) -> int:
    """The rows from `first` on, until room is short. Returns the next one. The last node is for scratch."""
    weights, unit = np.zeros(rows.shape[1]), unit_of(tree)
    for number in range(first, len(rows)):
        if 2 * used[LEAVES] + 3 > len(tree.sizes) or stop[0]:  # no node has a single child
            return number
        node, row = int64(ROOT), rows[number]
        while node != NONE:
            weigh(tree, node, row, unit, weights)
            if tree.firsts[node] == NONE:
                node = _end_at_leaf(tree, used, node, row, weights, cutoff / unit)
            else:
                add(tree, node, row)
                node = _descend(tree, used, node, row, weights)
    return len(rows)


@kernel
def classify(tree: Concepts, rows: Floats, depth: int) -> Ints:
    """The concept at that depth, or the leaf above it, that each row reaches by way of those that it fits best."""
    found, weights, unit = np.empty(len(rows), np.int64), np.zeros(rows.shape[1]), unit_of(tree)
    for number in range(len(rows)):
        node = int64(ROOT)
        for _ in range(depth):
            if tree.firsts[node] == NONE:
                break
            weigh(tree, node, rows[number], unit, weights)
            child, most = int64(tree.firsts[node]), -np.inf
            node = child
            while child != NONE:
                own = fit(tree, child, rows[number], weights)
                if own > most + _TIE:
                    node, most = child, own
                child = int64(tree.nexts[child])
        found[number] = node
    return found


@inner
def _descend(tree: Concepts, used: Ints, node: int, row: Floats, weights: Floats) -> int:
    """Applies the best operator at a node that counts the row already. Returns where the row goes on, if it does."""
    spare = len(tree.sizes) - 1
    clear(tree, spare)
    alone, whole = worth(tree, spare, row, weights)[1], worth(tree, node, row, weights)[0]
    while True:
        host, gain, total, count = _survey(tree, node, row, weights, int64(NONE))
        second, second_gain, _, _ = _survey(tree, node, row, weights, host)
        others = total - whole - worth(tree, host, row, weights)[0]
        hosting, creating = (total - whole + gain) / count, (total - whole + alone) / (count + 1)
        merging = splitting = -np.inf
        if count > 2:
            clear(tree, spare)
            join(tree, spare, host)
            join(tree, spare, second)
            merged = worth(tree, spare, row, weights)[1] - worth(tree, second, row, weights)[0]
            merging = (others + merged) / (count - 1)
        if tree.firsts[host] != NONE:
            _, inner_gain, inner_total, inner_count = _survey(tree, host, row, weights, int64(NONE))
            splitting = (others + inner_total + max(inner_gain, second_gain)) / (count - 1 + inner_count)
        enough = max(max(hosting, creating), max(merging, splitting)) - _TIE
        if hosting >= enough:
            return host
        if creating >= enough:
            add(tree, _new_child(tree, used, node), row)
            used[LEAVES] += 1
            return int64(NONE)
        if merging >= enough:
            return _merge(tree, used, node, host, second)
        _split(tree, used, node, host)


@inner
def _end_at_leaf(tree: Concepts, used: Ints, leaf: int, row: Floats, weights: Floats, cutoff: float) -> int:
    """The leaf takes the row in, or becomes the parent of its former self and the row."""
    spare = len(tree.sizes) - 1
    clear(tree, spare)
    apart, together = worth(tree, leaf, row, weights)
    if (apart + worth(tree, spare, row, weights)[1] - together) / 2 > cutoff * (tree.sizes[leaf] + 1) + _TIE:
        join(tree, _new_child(tree, used, leaf), leaf)
        add(tree, _new_child(tree, used, leaf), row)
        used[LEAVES] += 1
    add(tree, leaf, row)
    return int64(NONE)


@inner
def _survey(tree: Concepts, node: int, row: Floats, weights: Floats, left_out: int) -> tuple[int, float, float, int]:
    """Of the children: the one that gains most by the row, that gain, their worth without it, and their number.

    Of equals, it is the first that the row fits best.
    """
    best, most, total, count, child = int64(NONE), -np.inf, 0.0, 0, int64(tree.firsts[node])
    while child != NONE:
        if child != left_out:
            before, after = worth(tree, child, row, weights)
            is_better = after - before > most + _TIE or best == NONE
            if not is_better and after - before >= most - _TIE:
                is_better = fit(tree, child, row, weights) > fit(tree, best, row, weights) + _TIE
            if is_better:
                best, most = child, after - before
            total, count = total + before, count + 1
        child = int64(tree.nexts[child])
    return best, most, total, count


@inner
def _merge(tree: Concepts, used: Ints, parent: int, one: int, other: int) -> int:
    merged = _new_child(tree, used, parent)
    for child in (one, other):
        _detach(tree, parent, child)
        _attach(tree, merged, child)
        join(tree, merged, child)
    return merged


@inner
def _split(tree: Concepts, used: Ints, parent: int, node: int) -> None:
    _detach(tree, parent, node)
    _attach(tree, parent, int64(tree.firsts[node]))
    tree.nexts[node], used[FREE] = used[FREE], node


@inner
def _new_child(tree: Concepts, used: Ints, parent: int) -> int:
    if used[FREE] == NONE:
        node = used[NODES]
        used[NODES] += 1
    else:
        node = used[FREE]
        used[FREE] = tree.nexts[node]
    clear(tree, node)
    tree.nexts[node] = NONE
    _attach(tree, parent, node)
    return int64(node)


@inner
def _attach(tree: Concepts, parent: int, node: int) -> None:
    """As the last child, with any siblings that follow it."""
    links, place = tree.firsts, parent
    while links[place] != NONE:
        links, place = tree.nexts, int64(links[place])
    links[place] = node


@inner
def _detach(tree: Concepts, parent: int, node: int) -> None:
    links, place = tree.firsts, parent
    while links[place] != node:
        links, place = tree.nexts, int64(links[place])
    links[place], tree.nexts[node] = tree.nexts[node], NONE
