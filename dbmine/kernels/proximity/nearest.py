"""The nearest rows of each query."""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, embedded, int64, lean_kernel, lowest_bit
from dbmine.kernels.proximity.building import CHILD
from dbmine.kernels.proximity.distances import Measure
from dbmine.kernels.proximity.walking import (
    Bound,
    Tree,
    Walk,
    begin,
    descend,
    measure_hits,
    set_limit,
    sift,
    widest_limit,
)

_NONE = 1 << 62


class Ranking(NamedTuple):
    """For each query, from the nearest on."""

    places: Ints
    distances: Floats
    passed: Ints  # how many distinct points were too near


@lean_kernel
def find_nearest(
    walk: Walk,
    measure: Measure,
    bound: Bound,
    tree: Tree,
    queries: Tree,
    leaves: Ints,
    stop: Ints,
    beyond: float,
    within: float,
    own: Ints,
    best: Ranking,
    found: Ranking,
) -> None:
    """Among the rows further than `beyond` and at most `within` away. Of equally near ones the earlier comes first.

    `best` is room for one leaf of queries. If `own` is not empty, it has a row that each query leaves out, and
    `best` has one more column than `found`.
    """
    last = best.places.shape[1] - 1
    for leaf in leaves:
        first, count = begin(walk, queries, leaf)
        for query in range(count):
            set_limit(walk, measure, bound, queries, first, query, within)
            best.passed[query] = 0
            for rank in range(last + 1):
                best.places[query, rank], best.distances[query, rank] = _NONE, within
        height, widest = int64(1), widest_limit(walk, count)
        while height and not stop[0]:
            height -= 1
            node = walk.waiting[height]
            if walk.waiting_gaps[height] > widest:
                continue
            if tree.nodes[node, CHILD]:
                height = descend(walk, bound, tree, node, queries, leaf, height)
                continue
            changed, tried = 0, sift(walk, bound, tree, node, count)
            for at in range(measure_hits(walk, measure, tree, node, queries, first, tried)):
                query, apart = walk.pairs[0, at] - first, walk.distances[at]
                if apart <= beyond:
                    best.passed[query] += 1
                elif apart <= best.distances[query, last] and apart < np.inf:
                    row, changed = tree.rows[walk.pairs[1, at]], changed | (1 << query)
                    while _is_ranked(best, query, row, apart) and len(tree.nexts) and tree.nexts[row] >= 0:
                        row = tree.nexts[row]
            while changed:
                query, changed = lowest_bit(changed), changed & (changed - 1)
                set_limit(walk, measure, bound, queries, first, query, best.distances[query, last])
                if not changed:
                    widest = widest_limit(walk, count)
        for query in range(count):
            row = queries.rows[first + query]
            while row >= 0:
                _hand_over(best, query, own[row] if len(own) else -1, found, row)
                row = queries.nexts[row] if len(queries.nexts) else -1


@embedded
def _is_ranked(best: Ranking, query: int, row: int, apart: float) -> bool:
    """Inserts the row, unless it comes after all."""
    places, distances, one = best.places[query], best.distances[query], np.uint64(1)
    rank = np.uint64(len(places) - 1)
    if apart > distances[rank] or (apart == distances[rank] and row > places[rank]):
        return False
    while rank and (distances[rank - one] > apart or (distances[rank - one] == apart and places[rank - one] > row)):
        places[rank], distances[rank] = places[rank - one], distances[rank - one]
        rank -= one
    places[rank], distances[rank] = row, apart
    return True


@embedded
def _hand_over(best: Ranking, query: int, own: int, found: Ranking, row: int) -> None:
    skipped = 0
    for rank in range(found.places.shape[1]):
        skipped |= int(best.places[query, rank] == own)
        place, apart = best.places[query, rank + skipped], best.distances[query, rank + skipped]
        found.places[row, rank], found.distances[row, rank] = (-1, np.inf) if place == _NONE else (place, apart)
    if len(found.passed):
        found.passed[row] = best.passed[query]
