"""How the kernels of trees lay out their arrays."""

from typing import NamedTuple

from dbmine.kernels.compiling import Codes, Flags, Floats, Ints

# A tree in the making has a row of doubles for each node, with the root first and siblings side by side.
# Features count the numbers first, and then the categories. From COUNTS on stands the weight of each class.
FEATURE, THRESHOLD, CHILD, BRANCHES, COUNTS = range(5)
LEAF = -1  # as a FEATURE; a leaf has no BRANCHES

# An entry is one row's value of one feature in a word: its rank or code, then the row's number, then its class.
ROW_SHIFT, RANK_SHIFT = 11, 37
LABEL_MASK = (1 << ROW_SHIFT) - 1
MISSING = ROW_MASK = MOST_ROWS = (1 << 26) - 1

# A tally describes a feature's best split of a node's rows. One that SAVED no bits and has no CUTS is no split.
#   SAVED      the bits of information gained, over all rows that have a value
#   KNOWN      the weight of those rows
#   SPREAD     the sum of w * log2(w) over the weights of the branches
#   CUTS       how many splits there were to choose from
#   LOW, HIGH  a number's values on either side of the cut
SAVED, KNOWN, SPREAD, CUTS, LOW, HIGH, TALLY_WIDTH = range(7)

# A cut that may be the best: the bits that it saves, the weight below it, and the values on either side.
CUT_SAVED, CUT_WEIGHT, CUT_LOW, CUT_HIGH, CUT_WIDTH = range(5)

# Weights, and gains a row, that differ by less are equal. It is J48's figure.
SLACK = 1e-6
# Cuts whose gain is within this of the best are compared one by one.
NEAR = 8 * SLACK
# J48 does not cut between numbers that are this close.
GAP = 1e-5
# The most weight that a cut has to leave on either side, unless min_leaf is more.
MOST_DEMANDED = 25.0


class Rules(NamedTuple):
    branches: Ints  # how many a split on each feature has
    order: Ints  # the features as the source has them; the first of equals wins
    is_averaged: Flags  # whether a feature's gain counts towards the average
    classes: int
    min_leaf: float
    max_depth: int
    purity: float


class Sample(NamedTuple):
    numbers: Floats
    codes: Codes
    labels: Codes
    has_gaps: Flags  # whether a row lacks any value


class Part(NamedTuple):
    """The rows of a node that is yet to grow: a span of its own, and a share of those that lack its parent's value."""

    entries: Ints
    weights: Floats
    node: int
    depth: int
    start: int
    end: int
    lost: int
    lost_end: int
    share: float
