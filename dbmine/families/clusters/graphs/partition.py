"""Cuts a graph in two at a light place: coarsen, cut, and refine on the way back (Karypis and Kumar, 1998)."""

import math

import numpy as np

from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Flags, Ints
from dbmine.kernels.graphs.bisection import Graph, induced, match_heavy_edges, refine
from dbmine.kernels.hierarchies.forest import components

_COARSEST = 40
_SEEDS = 6
_LEAST_SHARE = 0.25


def pieces(job: Job, graph: Graph, max_size: int, seed: int) -> list[Ints]:
    """The vertices of connected parts of at most that size, in the order of their first ones."""

    def split(task: tuple[Graph, Ints]) -> list[tuple[Graph, Ints]]:
        own, members = task
        labels = components(np.column_stack([edge_starts(own), own.ends]), len(members))
        if not labels.any():
            if len(members) <= max_size:
                found.append(members)
                return []
            labels = bisection(own, _LEAST_SHARE, seed).astype(np.int64)
        return [(subgraph(own, part), members[part]) for part in by_label(labels)]

    found: list[Ints] = []
    tasks = [(graph, np.arange(len(graph.sizes)))]
    while tasks:
        tasks = [part for parts in job.map(split, tasks) for part in parts]
    return sorted(found, key=lambda members: int(members[0]))


def bisection(graph: Graph, share: float, seed: int) -> Flags:
    """The side of each vertex. Each side has at least this share of the points."""
    total, levels, chance = int(graph.sizes.sum()), [], np.random.default_rng([seed, len(graph.ends)])
    least = min(math.ceil(share * total), total // 2)
    while (count := len(graph.sizes)) > _COARSEST:
        places, coarse = match_heavy_edges(graph, chance.permutation(count), max(total // 16, 2))
        if coarse > 0.95 * count:
            break
        levels.append((graph, places))
        graph = induced(graph, places, coarse)
    regions = [np.arange(count) == seed for seed in chance.permutation(count)[:_SEEDS]]
    sides: Flags = min(regions, key=lambda region: refine(graph, region, least))
    for graph, places in reversed(levels):
        refine(graph, sides := sides[places], least)
    return sides


def subgraph(graph: Graph, members: Ints) -> Graph:
    places = np.full(len(graph.sizes), -1)
    places[members] = np.arange(len(members))
    return induced(graph, places, len(members))


def edge_starts(graph: Graph) -> Ints:
    return np.repeat(np.arange(len(graph.sizes)), np.diff(graph.starts))


def by_label(labels: Ints) -> list[Ints]:
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
