"""Finds the cluster that is cheapest to merge with, by Ward's criterion. Centroids lie in tiles, each in its box."""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, inlined, inner, kernel
from dbmine.kernels.hierarchies.scanning import least_of

TILE = 128
_QUERIES = 32  # which meet a tile while it is in the cache
_SLACK = 1 - 1e-12  # keeps a bound below the cost, however the two are rounded
_AT_ONCE = 4  # queries, which share each load of a tile's values
KNOWN, LOST, WANTED = range(3)


class Forest(NamedTuple):
    """The clusters, each under the number of one of its points."""

    centroids: Floats
    weights: Floats
    masses: Floats  # the weight behind each value of a centroid, which is 0 at a gap
    partners: Ints
    costs: Floats  # of merging with the partner
    states: Ints  # of the partner
    formed_at: Floats  # the cost of its last merge


@kernel
def lay_tiles(centroids: Floats, weights: Floats, alive: Ints) -> tuple[Floats, Floats, Floats]:
    """The tiles, the inverse weights in each, and the boxes: lows, highs, and the greatest inverse weight."""
    count, width = (len(alive) + TILE - 1) // TILE, centroids.shape[1]
    tiles, inverses = np.zeros((count, width, TILE)), np.empty((count, TILE))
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
    forest: Forest,
    alive: Ints,
    layout: tuple[Floats, Floats, Floats],
    has_gaps: bool,
    shares: Floats,
    queries: Ints,
    stop: Ints,
) -> None:
    """For the clusters at the places `queries` of `alive`. `shares` is each column's part of the weight of all."""
    (tiles, inverses, boxes), centroids, partners, costs = layout, forest.centroids, forest.partners, forest.costs
    bounds, rows, shared = np.empty((_QUERIES, len(tiles))), np.empty(_AT_ONCE * TILE), np.empty(TILE)
    near, bits, values = np.empty(_QUERIES + _AT_ONCE, np.int64), rows.view(np.int64), tiles.reshape(len(tiles), -1)
    for start in range(0, len(queries), _QUERIES):
        batch = alive[queries[start : start + _QUERIES]]
        if stop[0]:
            return
        for slot, own in enumerate(batch):
            _bound(centroids[own], 1 / forest.weights[own], boxes, bounds[slot])
            partners[own], costs[own], forest.states[own] = -1, np.inf, KNOWN
        middle = queries[start + len(batch) // 2] // TILE
        for turn in range(len(tiles)):
            tile, count = middle + (turn + 1) // 2 * (1 if turn % 2 else -1), 0  # outwards from the batch
            tile += len(tiles) * ((tile < 0) - (tile >= len(tiles)))
            for slot in range(len(batch)):
                near[count] = batch[slot]
                count += bounds[slot, tile] <= costs[batch[slot]]
            for slot in range(count):
                own, first, members = near[slot], slot % _AT_ONCE * TILE, alive[tile * TILE : (tile + 1) * TILE]
                row, inverse, others = rows[first : first + len(members)], 1 / forest.weights[own], inverses[tile]
                if has_gaps:
                    _partial_distances(centroids[own], tiles[tile], shares, shared, row)
                elif first == 0:
                    _four_distances(centroids, near[slot:count], values[tile], rows)
                for at in range(len(row)):
                    row[at] = np.inf if members[at] == own else row[at] / (inverse + others[at])
                _keep_cheapest(own, members, bits[first : first + len(members)], partners, costs)


@kernel
def merge_mutual(forest: Forest, alive: Ints, merges: Ints, heights: Floats) -> Ints:
    """Merges those that are each other's partners, notes that from the starts of the last two, and returns who is left.

    As in a chain, a lost partner is wanted again only for a cluster that is new, or is the partner of another.
    """
    partners, states, formed_at = forest.partners, forest.states, forest.formed_at
    is_changed, count, is_stuck = np.zeros(len(states), np.bool_), 0, True
    for own in alive:
        other = partners[own]
        if states[own] == KNOWN and states[other] == KNOWN and partners[other] == own and own < other:
            # No merge is cheaper than its parts, as gaps or rounding might have it.
            heights[count] = formed_at[own] = max(forest.costs[own], formed_at[own], formed_at[other])
            merges[count, 0], merges[count, 1], count = own, other, count + 1
            is_changed[own] = is_changed[other] = True
            _absorb(forest, own, other)
    left, kept = np.empty(len(alive) - count, np.int64), 0
    for own in alive:
        if forest.weights[own] > 0:
            left[kept], kept = own, kept + 1
            states[own] = WANTED if is_changed[own] else LOST if is_changed[partners[own]] else states[own]
    for own in left:
        if states[own] == KNOWN and states[partners[own]] != KNOWN:
            states[partners[own]], is_stuck = WANTED, False
    if is_stuck and not count:  # ties or gaps have let a merge outbid a known partner
        states[:] = WANTED
    return left


@inner
def _absorb(forest: Forest, one: int, other: int) -> None:
    centroids, masses = forest.centroids, forest.masses
    for axis in range(centroids.shape[1]):
        own, added = masses[one, axis], masses[other, axis]
        if own == 0:
            centroids[one, axis] = centroids[other, axis]
        elif added > 0:
            centroids[one, axis] += (centroids[other, axis] - centroids[one, axis]) * (added / (own + added))
        masses[one, axis] = own + added
    forest.weights[one], forest.weights[other] = forest.weights[one] + forest.weights[other], 0


@inner
def _keep_cheapest(own: int, members: Ints, bits: Ints, partners: Ints, costs: Floats) -> None:
    """A tie goes to the least XOR of the two numbers. Both sides agree on it, so equal points pair off all at once."""
    least = least_of(bits)
    cost = np.int64(least).view(np.float64)
    for at in range(len(members) if cost <= costs[own] else 0):
        other = members[at]
        is_first = partners[own] < 0 or (own ^ other) < (own ^ partners[own])
        if bits[at] == least and other != own and (cost < costs[own] or is_first):
            partners[own], costs[own] = other, cost


@inlined
def _four_distances(centroids: Floats, queries: Ints, tile: Floats, out: Floats) -> None:
    """Squared, from the first four queries. The last stands in for those that are lacking."""
    last, width = len(queries) - 1, centroids.shape[1]
    a, b = centroids[queries[0]], centroids[queries[min(1, last)]]
    c, d = centroids[queries[min(2, last)]], centroids[queries[min(3, last)]]
    for at in range(_AT_ONCE * TILE):
        out[at] = 0.0
    for axis in range(0, width - 3, 4):
        values = tile[axis * TILE :]
        points = _four(a, axis), _four(b, axis), _four(c, axis), _four(d, axis)
        for at in range(TILE):
            target = values[at], values[TILE + at], values[2 * TILE + at], values[3 * TILE + at]
            out[at] = _add_squares(out[at], points[0], target)
            out[TILE + at] = _add_squares(out[TILE + at], points[1], target)
            out[2 * TILE + at] = _add_squares(out[2 * TILE + at], points[2], target)
            out[3 * TILE + at] = _add_squares(out[3 * TILE + at], points[3], target)
    for axis in range(width - width % 4, width):
        for slot in range(min(len(queries), _AT_ONCE)):
            value, values, row = centroids[queries[slot], axis], tile[axis * TILE :], out[slot * TILE :]
            for at in range(TILE):
                row[at] += (values[at] - value) * (values[at] - value)


@inlined
def _four(values: Floats, first: int) -> tuple[float, ...]:
    return values[first], values[first + 1], values[first + 2], values[first + 3]


@inlined
def _add_squares(total: float, point: tuple[float, ...], target: tuple[float, ...]) -> float:
    p, q, r, s = target[0] - point[0], target[1] - point[1], target[2] - point[2], target[3] - point[3]
    return total + p * p + q * q + r * r + s * s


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
