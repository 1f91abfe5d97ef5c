"""Counts and sums over the points within a reach of each query, which are never listed."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, int64, lean_kernel, lowest_bit
from dbmine.kernels.proximity import walking
from dbmine.kernels.proximity.building import CHILD, START, STOP
from dbmine.kernels.proximity.distances import Measure, distance
from dbmine.kernels.proximity.walking import Bound, Tree, Walk


@lean_kernel
def add_within(
    walk: Walk,
    measure: Measure,
    bound: Bound,
    tree: Tree,
    queries: Tree,
    leaves: Ints,
    stop: Ints,
    reaches: Floats,
    before: Ints,
    enough: int,
    values: Floats,
    slope: float,
    counts: Ints,
    sums: Floats,
) -> None:
    """Adds to `counts` until they are `enough`. All arrays are in their tree's order; `reaches` may be one for all.

    `before` has how many rows the earlier points count for. If `values` is not empty, each row also adds its value
    to `sums`, or `slope` times its distance if that is greater.
    """
    step = int(len(reaches) > 1)
    for leaf in leaves:
        first, count = walking.begin(walk, queries, leaf)
        for query in range(count):
            walking.set_limit(walk, measure, bound, queries, first, query, reaches[step * (first + query)])
        sure = -1.0 if step or len(values) else walking.sure_limit(walk, measure, bound, count, reaches[0])
        height, widest, unfinished = int64(1), walking.widest_limit(walk, count), count
        while height and unfinished and not stop[0]:
            height -= 1
            node = walk.waiting[height]
            start = tree.nodes[node, START]
            if walk.waiting_gaps[height] > widest:
                continue
            if sure > 0 and walking.span(bound, tree, node, queries, leaf) <= sure:
                for query in range(count):
                    counts[first + query] += before[tree.nodes[node, STOP]] - before[start]
            elif tree.nodes[node, CHILD]:
                height = walking.descend(walk, bound, tree, node, queries, leaf, height)
                continue
            else:
                for at in range(walking.sift(walk, bound, tree, node, count)):
                    own, hits = first + walk.chosen[at], walk.hits[at]
                    while hits and counts[own] < enough:
                        point, hits = start + lowest_bit(hits), hits & (hits - 1)
                        apart = distance(measure, queries.points, own, tree.points, point)
                        if apart <= reaches[step * own] and apart < np.inf:
                            counts[own] += before[point + 1] - before[point]
                            if len(values):
                                sums[own] += (before[point + 1] - before[point]) * max(values[point], slope * apart)
            unfinished = 0
            for query in range(count):
                is_open = counts[first + query] < enough
                walk.limits[query] = walk.limits[query] if is_open else -1.0
                unfinished += int(is_open)


@lean_kernel
def add_listed(
    places: Ints, distances: Floats, k: int, weights: Ints, values: Floats, slope: float, counts: Ints, sums: Floats
) -> None:
    """The same sums over each query's first `k` listed points."""
    for query in range(len(places)):
        count, total = 0, 0.0
        for rank in range(k):
            point = places[query, rank]
            if point >= 0:
                count += weights[point]
                total += weights[point] * max(values[point], slope * distances[query, rank])
        counts[query], sums[query] = count, total
