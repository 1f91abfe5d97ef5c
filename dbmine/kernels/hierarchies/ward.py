"""Finds the cluster that is cheapest to merge with, by Ward's criterion. Centroids lie in tiles, each in its box."""

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inner, kernel
from dbmine.kernels.hierarchies.scanning import least_of, squared_distances

TILE = 128
_QUERIES = 32  # which meet a tile while it is in the cache
_SLACK = 1 - 1e-12  # keeps a bound below the cost, however the two are rounded


@kernel
def lay_tiles(centroids: Floats, weights: Floats, alive: Ints) -> tuple[Floats, Floats, Floats]:
    """The tiles, the inverse weights in each, and the boxes: lows, highs, and the greatest inverse weight."""
    count, width = (len(alive) + TILE - 1) // TILE, centroids.shape[1]
    tiles, inverses = np.empty((count, width, TILE)), np.empty((count, TILE))
    boxes = np.empty((2 * width + 1, count))
    for tile in range(count):
        own = alive[tile * TILE : (tile + 1) * TILE]
        lightest = 0.0
        for at in range(len(own)):
            inverses[tile, at] = 1 / weights[own[at]]
            lightest = max(lightest, inverses[tile, at])
        boxes[2 * width, tile] = lightest
        for axis in range(width):
            low, high = np.inf, -np.inf
            for at in range(len(own)):
                value = centroids[own[at], axis]
                tiles[tile, axis, at] = value
                low, high = (min(low, value), max(high, value)) if value == value else (-np.inf, np.inf)
            boxes[axis, tile], boxes[width + axis, tile] = low, high
    return tiles, inverses, boxes


@kernel
def find_partners(
    centroids: Floats,
    alive: Ints,
    layout: tuple[Floats, Floats, Floats],
    has_gaps: bool,
    shares: Floats,
    queries: Ints,
    partners: Ints,
    costs: Floats,
    stop: Ints,
) -> None:
    """For the clusters at the places `queries` of `alive`. `shares` is each column's part of the weight of all.

    A tie goes to the least XOR of the two numbers. Both sides agree on that, so equal points pair off all at once.
    """
    tiles, inverses, boxes = layout
    bounds, row, shared = np.empty((_QUERIES, len(tiles))), np.empty(TILE), np.empty(TILE)
    bits = row.view(np.int64)
    for start in range(0, len(queries), _QUERIES):
        batch = queries[start : start + _QUERIES]
        if stop[0]:
            return
        for slot in range(len(batch)):
            place = batch[slot]
            _bound(centroids[alive[place]], inverses[place // TILE, place % TILE], boxes, bounds[slot])
            partners[alive[place]], costs[alive[place]] = -1, np.inf
        middle = batch[len(batch) // 2] // TILE
        for turn in range(len(tiles)):
            tile = (middle + (turn + 1) // 2 * (1 if turn % 2 else -1)) % len(tiles)  # outwards from the batch
            members = alive[tile * TILE : (tile + 1) * TILE]
            for slot in range(len(batch)):
                place = batch[slot]
                own = alive[place]
                if bounds[slot, tile] > costs[own]:
                    continue
                if has_gaps:
                    _partial_distances(centroids[own], tiles[tile], shares, shared, row[: len(members)])
                else:
                    squared_distances(centroids[own], tiles[tile], 0, row[: len(members)])
                inverse, others = inverses[place // TILE, place % TILE], inverses[tile]
                for at in range(len(members)):
                    row[at] /= inverse + others[at]
                if tile == place // TILE:
                    row[place % TILE] = np.inf
                least = least_of(bits[: len(members)])
                if np.int64(least).view(np.float64) <= costs[own]:
                    for at in range(len(members)):
                        other = members[at]
                        if bits[at] == least and other != own:
                            is_first = partners[own] < 0 or (own ^ other) < (own ^ partners[own])
                            if row[at] < costs[own] or is_first:
                                partners[own], costs[own] = other, row[at]


@kernel
def merge_centroids(centroids: Floats, masses: Floats, kept: Ints, gone: Ints) -> None:
    """`masses` has the weight behind each value of each centroid, which is 0 at a gap."""
    for pair in range(len(kept)):
        one, other = kept[pair], gone[pair]
        for axis in range(centroids.shape[1]):
            own, added = masses[one, axis], masses[other, axis]
            if own == 0:
                centroids[one, axis] = centroids[other, axis]
            elif added > 0:
                centroids[one, axis] += (centroids[other, axis] - centroids[one, axis]) * (added / (own + added))
            masses[one, axis] = own + added


@inner
def _bound(point: Floats, inverse: float, boxes: Floats, out: Floats) -> None:
    width = len(point)
    for tile in range(len(out)):
        out[tile] = 0.0
    for axis in range(width):
        value, lows, highs = point[axis], boxes[axis], boxes[width + axis]
        if value == value:
            for tile in range(len(out)):
                below, above = lows[tile] - value, value - highs[tile]
                gap = below if below > 0 else above if above > 0 else 0.0
                out[tile] += gap * gap
    lightest = boxes[2 * width]
    for tile in range(len(out)):
        out[tile] *= _SLACK / (inverse + lightest[tile])


@inner
def _partial_distances(point: Floats, tile: Floats, shares: Floats, shared: Floats, out: Floats) -> None:
    for at in range(len(out)):
        out[at] = shared[at] = 0.0
    for axis in range(len(point)):
        value, values, share = point[axis], tile[axis], shares[axis]
        for at in range(len(out)):
            square = (values[at] - value) * (values[at] - value)
            out[at] += square if square == square else 0.0
            shared[at] += share if square == square else 0.0
    for at in range(len(out)):
        out[at] = out[at] / shared[at] if shared[at] > 0 else np.inf
