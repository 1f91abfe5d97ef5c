"""Connects dense cells into clusters, and covers each with few boxes."""

import itertools
import math
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dbmine.families.clusters.grids.cells import Grid, Level
from dbmine.kernels.compiling import Codes

Box: TypeAlias = tuple[range, ...]  # the intervals that it has of each column


@dataclass(frozen=True, eq=False)
class Region:
    """Dense cells of one subspace that are connected by their faces."""

    axes: tuple[int, ...]
    cells: Codes
    count: int
    lift: float  # its rows over those that an even spread would give it

    @property
    def strength(self) -> float:
        return self.count * math.log(self.lift)

    def boxes(self, bins: int) -> list[Box]:
        """Maximal boxes grow from uncovered cells. Then those that others cover go, the smallest first."""
        covers, boxes = dict.fromkeys(map(tuple, self.cells.tolist()), 0), []
        for cell, count in covers.items():
            if not count:
                boxes.append(_grown(cell, covers, bins))
                for own in itertools.product(*boxes[-1]):
                    covers[own] += 1
        for box in sorted(boxes, key=lambda box: math.prod(map(len, box))):
            if all(covers[own] > 1 for own in itertools.product(*box)):
                boxes.remove(box)
                for own in itertools.product(*box):
                    covers[own] -= 1
        return boxes


def regions(grid: Grid, level: Level) -> Iterator[Region]:
    labels = _components(level.cells, grid.bins)
    order = np.argsort(labels, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        cells, count = level.cells[own], int(level.counts[own].sum())
        axes = tuple((cells[0] // grid.bins).tolist())
        volume = math.prod(len(grid.edges[axis]) - 1 for axis in axes)
        yield Region(axes, cells, count, count * volume / (len(own) * grid.points.count))


def _components(cells: Codes, bins: int) -> Codes:
    links = []
    for place in range(cells.shape[1]):
        others = np.delete(cells, place, axis=1)
        order = np.lexsort((cells[:, place], *others.T))
        own, others = cells[order, place], others[order]
        touches = (np.diff(own) == 1) & (own[1:] % bins > 0) & (others[1:] == others[:-1]).all(axis=1)
        links.append([order[:-1][touches], order[1:][touches]])
    lower, upper = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(len(lower)), (lower, upper)), shape=(len(cells), len(cells)))
    return connected_components(graph, directed=False)[1]


def _grown(cell: tuple[int, ...], cells: Container[tuple[int, ...]], bins: int) -> Box:
    """As far as it goes along each column in turn."""
    box = [range(interval, interval + 1) for interval in cell]

    def is_dense(place: int, interval: int) -> bool:
        return all(own in cells for own in itertools.product(*box[:place], [interval], *box[place + 1 :]))

    for place, low in enumerate(cell):
        high = low + 1
        while low % bins and is_dense(place, low - 1):
            low -= 1
        while high % bins and is_dense(place, high):
            high += 1
        box[place] = range(low, high)
    return tuple(box)
