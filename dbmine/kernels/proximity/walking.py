"""Leads a leaf of queries through a tree, nearer nodes first, and tells which points may be within their limits."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Floats, Ints, embedded, int64, lowest_bit
from dbmine.kernels.proximity.building import CHILD, DEEPEST, START, STOP
from dbmine.kernels.proximity.distances import COSINE, MEAN, TANIMOTO, Measure, fill_pairs
from dbmine.kernels.proximity.lanes import LANES, LARGEST, QUERIES, SQUARES, SUM, near_lanes

Singles: TypeAlias = NDArray[np.float32]

LARGEST_LEAF = 64  # a word has a bit for each point
# Eight times what rounding can do to a value, as a share of it.
DOUBLE_ERROR, _SINGLE_ERROR = 2.0**-50, 2.0**-21
_LEAST_SINGLE = 1e-18  # whose square does not underflow


class Tree(NamedTuple):
    """Distinct points, in an order in which each node has a run of them."""

    points: Floats
    sketch: Floats
    lanes: Singles  # the sketch, each leaf column by column
    masses: Floats  # for a mean: the weight of the columns that count whatever the other point has. Else empty.
    nodes: Ints
    boxes: Floats  # for each node, the least and the greatest of the sketch
    rows: Ints  # the first row that each point stands for
    nexts: Ints  # for each row, the next one that equals it, or -1. Empty if all rows differ.


class Bound(NamedTuple):
    """How far apart two sketches may be, given the distance of their points."""

    norm: int
    caps: Floats
    single_caps: Singles
    boxed: int  # how many columns it pays to try boxes on
    error: float  # of a sketch, as a share of its size, at most
    stretch: float  # the sketch's units in one of distance
    underflow: float  # a distance that rounding may have turned into 0
    is_asymmetric: bool
    tight_up_to: float  # below which the sketches' distance is the points' own, and no mere bound


class Walk(NamedTuple):
    """What a thread works in. Queries count from the start of their leaf."""

    columns: Floats  # the queries' sketch, column by column
    singles: Singles  # and row by row
    sizes: Floats  # the sum of each query's magnitudes, with which its rounding errors grow
    limits: Floats  # for boxes; below 0 for a query that wants nothing more
    single_limits: Singles
    gaps: Floats
    chosen: Ints  # the queries that `sift` has tried
    hits: Ints  # for each of those, a bit for each point of the leaf that may be within its limit
    pairs: Ints  # the same, as a row of queries and a row of points
    distances: Floats  # of those pairs
    waiting: Ints  # a stack of nodes
    waiting_gaps: Floats

    @classmethod
    def of(cls, width: int) -> "Walk":
        size = LARGEST_LEAF
        return cls(
            np.zeros((width, size)),
            np.empty((size, width), np.float32),
            np.empty(size),
            np.empty(size),
            np.empty(size, np.float32),
            np.zeros(size),
            np.empty(size + QUERIES, np.int64),
            np.empty(size + QUERIES, np.int64),
            np.empty((2, size * size + 4), np.int64),
            np.empty(size * size + 4),
            np.empty(DEEPEST + 2, np.int64),
            np.empty(DEEPEST + 2),
        )


@embedded
def begin(walk: Walk, queries: Tree, leaf: int) -> tuple[int, int]:
    """Takes the leaf's queries up, and puts the root on the stack. Returns the first query, and their number."""
    first, count = queries.nodes[leaf, START], queries.nodes[leaf, STOP] - queries.nodes[leaf, START]
    for query in range(count):
        size = 0.0
        for column in range(len(walk.columns)):
            value = queries.sketch[first + query, column]
            walk.columns[column, query], walk.singles[query, column] = value, value
            size += abs(value) if abs(value) > 0 else 0.0
        walk.sizes[query] = size
    walk.waiting[0], walk.waiting_gaps[0] = 0, 0.0
    return first, count


@embedded
def set_limit(walk: Walk, measure: Measure, bound: Bound, queries: Tree, first: int, query: int, reach: float) -> None:
    """From now on the query passes over points only if their distance is surely above `reach`."""
    if measure.total >= COSINE:  # the sketches have the length 1
        is_open = measure.total == TANIMOTO and reach > 0.999
        reach = np.inf if is_open else math.sqrt(2 * (reach + DOUBLE_ERROR * (len(walk.columns) + 8)))
    elif measure.total == MEAN and reach < np.inf:
        mass = queries.masses[first + query]
        if bound.is_asymmetric:  # a further column counts only by adding its weight to the differences too
            mass = min(mass / (1 - reach), measure.whole) if reach < 0.999 else measure.whole
        reach *= mass
    reach = (reach + bound.underflow) * bound.stretch
    limit = reach * (1 + 1e-9) + bound.error * walk.sizes[query] + 1e-150
    single = reach + _SINGLE_ERROR * (reach * (len(walk.columns) + 8) + walk.sizes[query]) + _LEAST_SINGLE
    walk.limits[query] = limit * limit if bound.norm <= SQUARES else limit
    walk.single_limits[query] = single * single if bound.norm <= SQUARES else single


@embedded
def widest_limit(walk: Walk, count: int) -> float:
    widest = -1.0
    for query in range(count):
        widest = walk.limits[query] if walk.limits[query] > widest else widest
    return widest


@embedded
def sure_limit(walk: Walk, measure: Measure, bound: Bound, count: int, reach: float) -> float:
    """A node whose `span` is at most this is within `reach` of all the queries."""
    size = 0.0
    for query in range(count):
        size = max(size, walk.sizes[query])
    reach = (reach * (measure.whole if measure.total == MEAN else 1.0) - bound.underflow) * bound.stretch
    limit = min(reach * (1 - 1e-9), bound.tight_up_to) - bound.error * size
    return -1.0 if limit < 1e-150 else limit * limit if bound.norm <= SQUARES else limit


@embedded
def _added(norm: int, total: float, gap: float, cap: float) -> float:
    gap = gap if gap > 0 else 0.0
    gap = gap if gap < cap else cap
    return (gap if gap > total else total) if norm == LARGEST else total + (gap if norm == SUM else gap * gap)


@embedded
def span(bound: Bound, tree: Tree, node: int, queries: Tree, leaf: int) -> float:
    """Between the furthest corners of two boxes."""
    total, own, other = 0.0, queries.boxes, tree.boxes
    for column in range(len(bound.caps)):
        gap = max(other[node, 1, column] - own[leaf, 0, column], own[leaf, 1, column] - other[node, 0, column])
        total = _added(bound.norm, total, gap, bound.caps[column])
    return total


@embedded
def descend(walk: Walk, bound: Bound, tree: Tree, node: int, queries: Tree, leaf: int, height: int) -> int:
    """Puts the node's children on the stack, with the nearer on top, and returns its new height."""
    child, own, other = tree.nodes[node, CHILD], queries.boxes, tree.boxes
    left = right = lean = 0.0
    for column in range(bound.boxed):
        low, high, cap = own[leaf, 0, column], own[leaf, 1, column], bound.caps[column]
        below, above = other[child, 0, column] - high, low - other[child, 1, column]
        next_below, next_above = other[child + 1, 0, column] - high, low - other[child + 1, 1, column]
        left = _added(bound.norm, left, below if below > above else above, cap)
        right = _added(bound.norm, right, next_below if next_below > next_above else next_above, cap)
        lean += (below - above) * (below - above) - (next_below - next_above) * (next_below - next_above)
    is_left_first = int(left < right or (left == right and lean <= 0))  # of equally near boxes, by their middles
    walk.waiting[height + is_left_first], walk.waiting_gaps[height + is_left_first] = child, left
    walk.waiting[height + 1 - is_left_first], walk.waiting_gaps[height + 1 - is_left_first] = child + 1, right
    return height + 2


@embedded
def _add_box_gaps(walk: Walk, norm: int, caps: Floats, boxes: Floats, node: int, count: int) -> None:
    for column in range(len(caps)):
        low, high, cap = boxes[node, 0, column], boxes[node, 1, column], caps[column]
        for query in range((count + 15) & ~15):  # whole vectors
            below, above = low - walk.columns[column, query], walk.columns[column, query] - high
            walk.gaps[query] = _added(norm, walk.gaps[query], below if below > above else above, cap)


@embedded
def sift(walk: Walk, bound: Bound, tree: Tree, node: int, count: int) -> int:
    """Fills `chosen` and `hits` for a leaf of the tree, and returns how many there are."""
    for query in range(count):
        walk.gaps[query] = 0.0
    if bound.norm <= SQUARES:  # spelt out, so that the usual loop has no branch
        _add_box_gaps(walk, SQUARES, bound.caps[: bound.boxed], tree.boxes, node, count)
    else:
        _add_box_gaps(walk, bound.norm, bound.caps[: bound.boxed], tree.boxes, node, count)
    tried = int64(0)
    for query in range(count):
        walk.chosen[np.uint64(tried)] = query
        tried += int(walk.gaps[query] <= walk.limits[query])
    for extra in range(QUERIES - 1 if tried else 0):
        walk.chosen[tried + extra] = walk.chosen[tried - 1]
    start, size = tree.nodes[node, START], tree.nodes[node, STOP] - tree.nodes[node, START]
    for at in range(0, tried, QUERIES):
        for query in range(QUERIES):
            walk.hits[at + query] = 0
        for lane in range(0, size, LANES):
            first, chosen = start * len(bound.caps) + lane, walk.chosen[at:]
            bits = near_lanes(
                bound.norm, walk.singles, walk.single_limits, chosen, bound.single_caps, tree.lanes, first, size
            )
            if bits:
                present = (1 << min(size - lane, LANES)) - 1
                for query in range(QUERIES):
                    walk.hits[at + query] |= ((bits >> (LANES * query)) & present) << lane
    return tried


@embedded
def measure_hits(walk: Walk, measure: Measure, tree: Tree, node: int, queries: Tree, first: int, tried: int) -> int:
    """Fills `pairs` and `distances` from what `sift` found, and returns how many there are."""
    count, start = int64(0), tree.nodes[node, START]
    for at in range(tried):
        hits = walk.hits[at]
        while hits:
            walk.pairs[0, count], walk.pairs[1, count] = first + walk.chosen[at], start + lowest_bit(hits)
            count, hits = count + 1, hits & (hits - 1)
    fill_pairs(measure, queries.points, tree.points, walk.pairs, count, walk.distances)
    return count
