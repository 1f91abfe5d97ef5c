"""The centres to start from. Each method gives fewer than k if there are no more distinct points.

Arthur and Vassilvitskii, "k-means++: the advantages of careful seeding" (SODA 2007), in its greedy form.
Cao, Liang and Bai, "A new initialization method for categorical data clustering" (2009).
"""

import functools
import itertools

import numpy as np

from dbmine.families.clusters.centres.ground import Ground, Notes
from dbmine.kernels.centres.costs import EXTRA_ROWS, fill_tiles, own_costs
from dbmine.kernels.centres.seeding import PIECE, choose_pieces, draw_candidates, weigh_candidates
from dbmine.kernels.lanes import LANES
from dbmine.proximity.metric import Floats

_CANDIDATES = LANES - 1
_IN_ORDER = np.arange(LANES)


def spread_out(ground: Ground, k: int, chance: np.random.Generator) -> Floats:
    """Each seed is the best of seven points, drawn in proportion to their costs at the seeds so far."""
    rows, measure = ground.rows, ground.measure
    weights, totals = Notes(ground.job, rows.count, np.float64), np.empty((-(-rows.count // PIECE), LANES))
    lanes = ground.filled(rows.take(np.full(LANES, chance.integers(rows.count))))
    tile, seeds = np.empty((1, rows.width + EXTRA_ROWS, LANES)), np.empty((k, rows.width))
    pieces, rests = np.zeros(_CANDIDATES, np.int64), np.zeros(_CANDIDATES)

    def weigh(_: int, span: slice, block: Floats) -> None:
        own = weights.read(span)
        weigh_candidates(block, own, count == 1, tile, measure, totals[span.start // PIECE :])
        weights.write_back(span, own)

    for count, chances in enumerate(np.sort(chance.random((k, _CANDIDATES))), 1):
        fill_tiles(lanes, _IN_ORDER, tile)
        ground.sweep(weigh)
        best, left = choose_pieces(totals, chances, pieces, rests)
        seeds[count - 1] = lanes[0] = lanes[best]
        if count == k or not left:
            break
        first = 0
        for piece, draws in itertools.groupby(pieces.tolist()):
            span, end = slice(piece * PIECE, min((piece + 1) * PIECE, rows.count)), first + len(list(draws))
            block = rows.read(span.start, span.stop)
            draw_candidates(block, weights.read(span), measure, rests[first:end], ground.usual, lanes, first + 1)
            first = end
    return seeds[:count]


def at_random(ground: Ground, k: int, chance: np.random.Generator) -> Floats:
    """They may be alike, and then leave clusters empty for a round."""
    return ground.filled(ground.rows.take(chance.choice(ground.rows.count, k, replace=False)))


def by_density(ground: Ground, k: int, _: np.random.Generator) -> Floats:
    """Each seed has the greatest product of its levels' frequencies and its cost at the seeds so far."""
    scores, counts = Notes(ground.job, ground.rows.count, np.float64), [np.append(c, 0) for c in ground.level_counts]
    seeds: list[Floats] = []

    def score(span: slice, block: Floats) -> Floats:
        own = scores.read(span)
        if not seeds:
            codes = np.nan_to_num(block, nan=-1).astype(np.intp)
            own[:] = functools.reduce(np.add, map(np.take, counts, codes.T))
            scores.write_back(span, own)
            return own
        costs = nearest.read(span)
        latest = own_costs(block, np.zeros(len(block), np.int32), seeds[-1], ground.measure)
        costs[:] = latest if len(seeds) == 1 else np.minimum(costs, latest)
        nearest.write_back(span, costs)
        return np.asarray(own * costs)

    nearest = Notes(ground.job, ground.rows.count, np.float64)
    while len(seeds) < k:
        highest, row = ground.greatest(score)
        if not highest:
            break
        seeds.append(ground.filled(ground.rows.read(row, row + 1)))
    return np.concatenate(seeds)


METHODS = {"kmeans++": spread_out, "random": at_random, "cao": by_density}
