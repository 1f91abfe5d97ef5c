"""Makes the entries that a tree grows from. Numbers are sorted once, and stay so in every node."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, int64, kernel
from dbmine.kernels.trees.layout import GAP, MISSING, RANK_SHIFT, ROW_SHIFT


@kernel
def gap_of(distinct: int, close: int) -> float:
    """The gap that a cut needs, in a column where of `distinct` values so many lie `close` above another.

    Where that is common, the values are tiny or many, and J48's rule would leave few cuts or none.
    """
    return GAP if 0 < 4 * close < distinct else 0.0


@kernel
def rank_numbers(numbers: Floats, labels: Codes, entries: Ints, values: Floats, gaps: Floats) -> None:
    """`entries` come as the order of each feature's rows, with NaN anywhere. `values` get the distinct ones."""
    for feature in range(len(numbers)):
        column, own, seen = numbers[feature], entries[feature], values[feature]
        for at in range(len(own)):  # a loop of its own, so that its cache misses overlap
            seen[at] = column[own[at]]
            own[at] = own[at] << ROW_SHIFT | labels[own[at]]
        known = distinct = close = 0
        for at in range(len(own)):
            value = seen[at]
            if not np.isnan(value):
                if not distinct or value > seen[distinct - 1]:
                    close += distinct > 0 and value <= seen[distinct - 1] + GAP
                    seen[distinct] = value + 0.0
                    distinct += 1
                own[known] = (distinct - 1) << RANK_SHIFT | own[at]
                known += 1
        for row in range(len(own) if known < len(own) else 0):
            if np.isnan(column[row]):
                own[known] = MISSING << RANK_SHIFT | row << ROW_SHIFT | labels[row]
                known += 1
        gaps[feature] = gap_of(distinct, close)


@kernel
def enter_codes(codes: Codes, labels: Codes, entries: Ints) -> None:
    for feature in range(len(codes)):
        for row in range(len(labels)):
            entries[feature, row] = (
                (int64(codes[feature, row]) & MISSING) << RANK_SHIFT | row << ROW_SHIFT | labels[row]
            )
