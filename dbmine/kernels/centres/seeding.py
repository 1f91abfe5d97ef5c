"""The passes of greedy k-means++. A point's weight is its cost at the nearest seed."""

import numpy as np

from dbmine.kernels.centres.costs import Measure, cost, tile_costs
from dbmine.kernels.compiling import Floats, Ints, inlined, kernel
from dbmine.kernels.lanes import LANES, Lanes, if_less, least, load, spread, store

PIECE = 1024  # the rows whose weights are summed together


@kernel
def weigh_candidates(
    points: Floats, weights: Floats, is_first: bool, tile: Floats, measure: Measure, totals: Floats
) -> None:
    """For each piece and lane, the weight that would be left if that were a seed.

    The first lane has the latest seed, which `weights` takes in only now, so that a seed needs one pass.
    """
    first_lane, last = np.full(LANES, np.inf), len(points) - 1
    first_lane[0] = 0.0
    only_first = load(first_lane, 0)
    for start in range(0, len(points), PIECE):
        total = spread(0.0)
        for row in range(start, min(start + PIECE, len(points)), 4):
            four = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
            a, b, c, d = tile_costs(points, four, tile, 0, measure)
            total = total + _left(weights, row, is_first, a, only_first)
            if row + 1 <= last:
                total = total + _left(weights, row + 1, is_first, b, only_first)
            if row + 2 <= last:
                total = total + _left(weights, row + 2, is_first, c, only_first)
            if row + 3 <= last:
                total = total + _left(weights, row + 3, is_first, d, only_first)
        store(totals, start // PIECE * LANES, total)


@inlined
def _left(weights: Floats, row: int, is_first: bool, costs: Lanes, only_first: Lanes) -> Lanes:
    latest, before = least(costs + only_first), np.inf if is_first else weights[row]
    weights[row] = weight = latest if latest < before else before
    return if_less(costs, spread(weight), costs, spread(weight))


@kernel
def choose_pieces(totals: Floats, chances: Floats, pieces: Ints, rests: Floats) -> tuple[int, float]:
    """The lane that leaves the least weight, and that weight.

    For ascending `chances` from 0 to 1 it gives the pieces where that share of it is reached, and the rests in them.
    """
    sums = np.zeros(LANES)
    for piece in range(len(totals)):
        for lane in range(LANES):
            sums[lane] += totals[piece, lane]
    best = 1
    for lane in range(2, LANES):
        if sums[lane] < sums[best] * (1 - 1e-12):  # rounding must not choose between equals
            best = lane
    draw, before = 0, 0.0
    for piece in range(len(totals)):
        while draw < len(chances) and chances[draw] * sums[best] < before + totals[piece, best]:
            pieces[draw], rests[draw], draw = piece, chances[draw] * sums[best] - before, draw + 1
        before += totals[piece, best]
    return best, sums[best]


@kernel
def draw_candidates(
    points: Floats, weights: Floats, measure: Measure, rests: Floats, usual: Floats, lanes: Floats, first: int
) -> None:
    """Puts the points where the weights add up to the ascending `rests` into `lanes`, from `first` on.

    The weights do not yet have the first lane's seed. Gaps are filled from `usual`.
    """
    row, drawn, total = 0, 0, 0.0
    for draw in range(len(rests)):
        while row < len(points) and total <= rests[draw]:
            weight = min(weights[row], cost(points, row, lanes, 0, measure))
            row, drawn, total = row + 1, row if weight > 0 else drawn, total + weight
        for column in range(len(usual)):
            value = points[drawn, column]
            lanes[first + draw, column] = usual[column] if np.isnan(value) else value
