"""The cost of points at centres. These lie in tiles of eight, so that a point meets all of a tile at once."""

from typing import TypeAlias

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, inlined, kernel
from dbmine.kernels.lanes import LANES, Lanes, if_equal, if_unequal, load, load_some, spread, sum_of

# How many of the columns are numbers, what an unlike category costs, and whether points have gaps.
Measure: TypeAlias = tuple[int, float, bool]
# A tile has a row for each column, one of zeros with infinity in unused lanes, and one of the centres' numbers.
EXTRA_ROWS = 2


@kernel
def fill_tiles(centres: Floats, members: Ints, tiles: Floats) -> None:
    """`members` has the number of the centre for each lane in turn, or -1."""
    width = centres.shape[1]
    for place in range(len(members)):
        tile, lane, centre = place // LANES, place % LANES, members[place]
        for column in range(width):
            tiles[tile, column, lane] = centres[max(centre, 0), column]
        tiles[tile, width, lane], tiles[tile, width + 1, lane] = 0.0 if centre >= 0 else np.inf, centre


@inlined
def tile_costs(
    points: Floats, rows: tuple[int, int, int, int], tiles: Floats, tile: int, measure: Measure
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Four rows at once keep the processor's adders busy."""
    numbers, mismatch, has_gaps = measure
    width = points.shape[1]
    first, second = points[np.uint64(rows[0])], points[np.uint64(rows[1])]
    third, fourth = points[np.uint64(rows[2])], points[np.uint64(rows[3])]
    start, zero, unlike = tile * (width + EXTRA_ROWS) * LANES, spread(0.0), spread(mismatch)
    a = b = c = d = load(tiles, start + width * LANES)
    # One loop for both would run out of registers.
    for column in range(0 if has_gaps else numbers):
        values = load(tiles, start + column * LANES)
        a, b = _plus_square(a, values - spread(first[column])), _plus_square(b, values - spread(second[column]))
        c, d = _plus_square(c, values - spread(third[column])), _plus_square(d, values - spread(fourth[column]))
    for column in range(numbers if has_gaps else 0):
        values = load(tiles, start + column * LANES)
        a, b = _plus_known(a, values - spread(first[column])), _plus_known(b, values - spread(second[column]))
        c, d = _plus_known(c, values - spread(third[column])), _plus_known(d, values - spread(fourth[column]))
    for place in range(width - numbers):
        at = np.uint64(numbers + place)
        values = load(tiles, start + (numbers + place) * LANES)
        a = a + if_unequal(values, spread(first[at]), unlike, zero)
        b = b + if_unequal(values, spread(second[at]), unlike, zero)
        c = c + if_unequal(values, spread(third[at]), unlike, zero)
        d = d + if_unequal(values, spread(fourth[at]), unlike, zero)
    return a, b, c, d


@inlined
def _plus_square(total: Lanes, gaps: Lanes) -> Lanes:
    return total + gaps * gaps


@inlined
def _plus_known(total: Lanes, gaps: Lanes) -> Lanes:
    return _plus_square(total, if_equal(gaps, gaps, gaps, spread(0.0)))


@inlined
def departures(points: Floats, row: int, centres: Floats, centre: int, column: int, numbers: int) -> Lanes:
    """In the numbers from this column on, with 0 for a gap and beyond the last."""
    width, left = points.shape[1], numbers - column
    gaps = load_some(points, row * width + column, left) - load_some(centres, centre * width + column, left)
    return if_equal(gaps, gaps, gaps, spread(0.0))


@inlined
def cost(points: Floats, row: int, centres: Floats, centre: int, measure: Measure) -> float:
    numbers, mismatch, _ = measure
    sums = spread(0.0)
    for column in range(0, numbers, LANES):
        gaps = departures(points, row, centres, centre, column, numbers)
        sums = _plus_square(sums, gaps)
    total = sum_of(sums)
    for column in range(numbers, points.shape[1]):
        total += mismatch if abs(points[row, column] - centres[centre, column]) > 0 else 0.0
    return total


@kernel
def own_costs(points: Floats, labels: Codes, centres: Floats, measure: Measure) -> Floats:
    costs = np.empty(len(points))
    for row in range(len(points)):
        costs[row] = cost(points, row, centres, labels[row], measure)
    return costs
