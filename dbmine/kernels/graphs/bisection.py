"""The steps of a multilevel bisection. A graph has each edge both ways, in the rows of a sparse matrix."""

import heapq
from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Flags, Floats, Ints, inner, kernel

_PASSES = 8
_PATIENCE = 60  # moves in a row that find no better cut


class Graph(NamedTuple):
    starts: Ints
    ends: Ints
    weights: Floats
    sizes: Ints  # how many points each vertex stands for


@kernel
def induced(graph: Graph, places: Ints, count: int) -> Graph:
    """The graph of `count` vertices in which each has gone to its place, or is left out where that is -1."""
    firsts, nexts = np.full(count, -1), np.empty(len(places), np.int64)
    starts, sizes, slots = np.zeros(count + 1, np.int64), np.zeros(count, np.int64), np.full(count, -1)
    ends, weights, filled = np.empty(len(graph.ends), np.int64), np.empty(len(graph.ends)), 0
    for vertex in range(len(places)):
        if places[vertex] >= 0:
            nexts[vertex], firsts[places[vertex]] = firsts[places[vertex]], vertex
    for place in range(count):
        vertex = firsts[place]
        while vertex >= 0:
            sizes[place] += graph.sizes[vertex]
            for edge in range(graph.starts[vertex], graph.starts[vertex + 1]):
                end = places[graph.ends[edge]]
                if end >= 0 and end != place:
                    if slots[end] < starts[place]:
                        slots[end], ends[filled], weights[filled] = filled, end, 0.0
                        filled += 1
                    weights[slots[end]] += graph.weights[edge]
            vertex = nexts[vertex]
        starts[place + 1] = filled
    return Graph(starts, ends[:filled].copy(), weights[:filled].copy(), sizes)


@kernel
def match_heavy_edges(graph: Graph, order: Ints, max_size: int) -> tuple[Ints, int]:
    """Pairs each vertex in turn with the free neighbour that it is bound to most. Returns places, and their number."""
    places, count = np.full(len(order), -1), 0
    for vertex in order:
        if places[vertex] < 0:
            mate, heaviest = vertex, 0.0
            for edge in range(graph.starts[vertex], graph.starts[vertex + 1]):
                end = graph.ends[edge]
                weight = graph.weights[edge] / graph.sizes[end]
                if places[end] < 0 and weight > heaviest and graph.sizes[vertex] + graph.sizes[end] <= max_size:
                    mate, heaviest = end, weight
            places[vertex] = places[mate] = count
            count += 1
    return places, count


@kernel
def refine(graph: Graph, sides: Flags, least: int) -> float:
    """Fiduccia and Mattheyses' passes, in place. Returns the cut.

    A side gets `least` points before all else, so that a single vertex grows into a region.
    """
    count, total = len(sides), graph.sizes.sum()
    gains, moves, is_locked = np.empty(count), np.empty(count, np.int64), np.empty(count, np.bool_)
    cut = 0.0
    for _ in range(_PASSES):
        heap = [(0.0, 0)]
        heap.pop()
        cut, held = 0.0, 0
        for vertex in range(count):
            outer, own = _pulls(graph, sides, vertex)
            gains[vertex], is_locked[vertex] = outer - own, False
            cut, held = cut + outer / 2, held + graph.sizes[vertex] * sides[vertex]
            if outer > 0:
                heapq.heappush(heap, (own - outer, vertex))
        lack = max(least - min(held, total - held), 0)
        best_lack, best_cut, kept, made, spare = lack, cut, 0, 0, 0
        while made - kept < _PATIENCE and (len(heap) or (lack and spare < count)):
            if len(heap):
                loss, vertex = heapq.heappop(heap)
            else:  # the region has filled a part of the graph that no edge leaves
                loss, vertex, spare = -gains[spare], spare, spare + 1
            after = held - graph.sizes[vertex] if sides[vertex] else held + graph.sizes[vertex]
            lack_after = max(least - min(after, total - after), 0)
            if is_locked[vertex] or loss != -gains[vertex] or lack_after > lack:
                continue
            sides[vertex], is_locked[vertex], moves[made] = not sides[vertex], True, vertex
            cut, held, lack, made = cut + loss, after, lack_after, made + 1
            for edge in range(graph.starts[vertex], graph.starts[vertex + 1]):
                end = graph.ends[edge]
                if not is_locked[end]:
                    gains[end] += graph.weights[edge] * (-2 if sides[end] == sides[vertex] else 2)
                    heapq.heappush(heap, (-gains[end], end))
            if lack < best_lack or cut < best_cut - 1e-9 * abs(best_cut):
                best_lack, best_cut, kept = lack, cut, made
        for vertex in moves[kept:made]:
            sides[vertex] = not sides[vertex]
        cut = best_cut
        if not kept:
            break
    return cut


@inner
def _pulls(graph: Graph, sides: Flags, vertex: int) -> tuple[float, float]:
    """The weight of its edges to the other side, and to its own."""
    outer = own = 0.0
    for edge in range(graph.starts[vertex], graph.starts[vertex + 1]):
        if sides[graph.ends[edge]] == sides[vertex]:
            own += graph.weights[edge]
        else:
            outer += graph.weights[edge]
    return outer, own
