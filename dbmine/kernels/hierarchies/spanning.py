"""Prim's minimum spanning tree. The points outside the tree are the first `left` columns of `targets`."""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inlined, kernel
from dbmine.kernels.hierarchies.scanning import first_least

_STRETCH = 1024


class Frontier(NamedTuple):
    """From the place `left` on it holds the tree's edges, the latest first."""

    targets: Floats
    points: Ints
    anchors: Ints  # the nearest point in the tree
    distances: Floats  # to that


@kernel
def advance(frontier: Frontier, row: Floats) -> None:
    """`row` leads from the latest point to those outside. The nearest of these goes to the last of their places."""
    targets, points, anchors, distances = frontier
    latest, last = points[len(row)], len(row) - 1
    for at in range(len(row)):
        is_nearer = row[at] < distances[at]
        anchors[at] = latest if is_nearer else anchors[at]
        distances[at] = row[at] if is_nearer else distances[at]
    nearest = first_least(distances[: len(row)].view(np.int64))
    points[nearest], points[last] = points[last], points[nearest]
    anchors[nearest], anchors[last] = anchors[last], anchors[nearest]
    distances[nearest], distances[last] = distances[last], distances[nearest]
    for axis in range(len(targets)):
        targets[axis, nearest] = targets[axis, last]


@kernel
def span_by_squares(frontier: Frontier, points: Floats, stop: Ints) -> None:
    """The whole tree, by the squares of Euclid's distances."""
    row = np.empty(len(points))
    for left in range(len(points) - 1, 0, -1):
        if stop[0]:
            return
        for first in range(0, left, _STRETCH):
            out = row[first : min(first + _STRETCH, left)]
            _squared_distances(points[frontier.points[left]], frontier.targets, first, out)
        advance(frontier, row[:left])


@inlined
def _squared_distances(point: Floats, targets: Floats, first: int, out: Floats) -> None:
    """To the targets from `first` on, which lie column by column. Four columns share a pass over `out`."""
    size, width = len(out), len(point)
    for at in range(size):
        out[at] = 0.0
    for axis in range(0, width - 3, 4):
        a, b, c, d = point[axis], point[axis + 1], point[axis + 2], point[axis + 3]
        aa, bb, cc, dd = (
            targets[axis, first:],
            targets[axis + 1, first:],
            targets[axis + 2, first:],
            targets[axis + 3, first:],
        )
        for at in range(size):
            p, q, r, s = aa[at] - a, bb[at] - b, cc[at] - c, dd[at] - d
            out[at] = out[at] + p * p + q * q + r * r + s * s
    for axis in range(width - width % 4, width):
        a, aa = point[axis], targets[axis, first:]
        for at in range(size):
            out[at] += (aa[at] - a) * (aa[at] - a)
