"""Where bins of equal width or equal frequency begin and end.

Edges run from the least value to the greatest. Bin i is [edges[i], edges[i + 1]), and the last one is closed.
So the last two edges are equal where the greatest value has a bin to itself, as in a constant column.
"""

import math
from decimal import Decimal
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.tallies.ranked import Ranked

Edges: TypeAlias = NDArray[np.float64]

DAY = 86400


def width_cuts(column: Column, low: float, high: float, bins: int) -> Edges:
    """The edges between bins of equal width, for a column with these ends."""
    first, last = as_written(column, np.array([low, high]))
    return tidied(column, width_edges(first, last, bins)[1:-1])


def tidied(column: Column, cuts: Edges) -> Edges:
    """Cuts that the column's type can hold, so that a label says just what is compared."""
    if column.type == "DATE":
        cuts = np.ceil(cuts / DAY) * DAY
    return np.unique(as_stored(column, cuts)) + 0.0  # which turns -0 into 0


def as_written(column: Column, values: Edges) -> Edges:
    """A FLOAT's 0.699999988 as 0.7."""
    return values.astype(np.float32).astype(str).astype(np.float64) if column.type == "FLOAT" else values


def as_stored(column: Column, values: Edges) -> Edges:
    """The inverse."""
    if column.type != "FLOAT":
        return values
    with np.errstate(over="ignore"):
        return values.astype(np.float32).astype(np.float64)


def width_edges(low: float, high: float, bins: int) -> Edges:
    """Worked out exactly on the ends as they are written, so that 0.3 begins the fourth tenth of 0 to 1.

    There are fewer bins only where too few doubles lie between the ends, which must be finite.
    """
    (a, a_scale), (b, b_scale) = (Decimal(repr(float(end))).as_integer_ratio() for end in (low, high))
    scale = math.lcm(a_scale, b_scale)
    first, last = a * (scale // a_scale), b * (scale // b_scale)
    starts = {(first * (bins - step) + last * step) / (scale * bins) for step in range(bins)}
    return np.array([*sorted(starts), high], np.float64)


def frequency_edges(distribution: Ranked, bins: int) -> Edges:
    """From the left, each bin takes as near an equal share of the remaining rows as it can without parting equal
    values, and the larger of two that are as near. A bin begins at its least value.

    No bin is empty, so ties may leave fewer bins. There must be a value.
    """
    tie_at, count = distribution.ties(), distribution.count
    firsts = [tie_at(0)]
    for left in range(bins, 1, -1):  # the bin that is open counts too
        start = firsts[-1].start
        goal = start * left + count - start  # scaled by `left`, to stay in whole numbers
        tie = tie_at(goal // left)
        if tie.start == start or tie.stop * left - goal <= goal - tie.start * left:
            if tie.stop == count:
                break
            tie = tie_at(tie.stop)
        firsts.append(tie)
    return np.array([tie.value for tie in (*firsts, tie_at(count - 1))], np.float64)
