"""C4.5's choice of a split from tallies (Quinlan 1993, 1996), whoever made them."""

import math

from dbmine.kernels.compiling import Floats, inner, kernel
from dbmine.kernels.trees.layout import (
    BRANCHES,
    CUT_HIGH,
    CUT_LOW,
    CUT_SAVED,
    CUT_WEIGHT,
    CUTS,
    FEATURE,
    HIGH,
    KNOWN,
    LEAF,
    LOW,
    MOST_DEMANDED,
    NEAR,
    SAVED,
    SLACK,
    SPREAD,
    THRESHOLD,
    Rules,
)
from dbmine.kernels.trees.weights import times_log, total_and_most

_BELOW_AVERAGE = 1e-3  # by how much a gain may fall short of the average


@kernel
def may_split(counts: Floats, depth: int, rules: Rules) -> bool:
    total, most = total_and_most(counts)
    return total >= 2 * rules.min_leaf - SLACK and most <= rules.purity * total - SLACK and depth < rules.max_depth


@kernel
def least_side(known: float, classes: int, min_leaf: float) -> float:
    """The weight that a cut must leave on either side: a tenth of a class's average, within bounds."""
    return max(min(0.1 * known / classes, MOST_DEMANDED), min_leaf) - SLACK


@kernel
def take_cut(near: Floats, known: float, cuts: float, total: float, tally: Floats) -> None:
    """Tally the best of these cuts, which ascend. A later one wins only if it is clearly better."""
    floor, best = math.log2(cuts), -1  # a cut that saves less does not pay for itself
    for cut in range(len(near)):
        floor = max(floor, near[cut, CUT_SAVED] - NEAR * total)
    for cut in range(len(near)):
        saved = near[cut, CUT_SAVED]
        if saved >= floor and (best < 0 or saved > near[best, CUT_SAVED] + SLACK * total):
            best = cut
    if best >= 0:
        tally[SAVED], tally[KNOWN], tally[CUTS] = near[best, CUT_SAVED], known, cuts
        tally[SPREAD] = times_log(near[best, CUT_WEIGHT]) + times_log(known - near[best, CUT_WEIGHT])
        tally[LOW], tally[HIGH] = near[best, CUT_LOW], near[best, CUT_HIGH]


@kernel
def choose_split(tallies: Floats, total: float, numbers: int, rules: Rules, node: Floats) -> bool:
    """Give the node the split with the best gain ratio among those of at least average gain, if there is one."""
    gains = averaged = 0.0
    for feature in range(len(tallies)):
        gain = _gain(tallies[feature], total, feature < numbers)
        if gain >= 0 and rules.is_averaged[feature]:
            gains, averaged = gains + gain, averaged + 1
    best, best_ratio = LEAF, 0.0
    for feature in rules.order:
        gain = _gain(tallies[feature], total, feature < numbers)
        if averaged and gain > 0 and gain >= gains / averaged - _BELOW_AVERAGE:
            split_bits = times_log(total) - tallies[feature, SPREAD] - times_log(total - tallies[feature, KNOWN])
            if split_bits > SLACK and gain * total / split_bits > best_ratio + SLACK:
                best, best_ratio = feature, gain * total / split_bits
    if best == LEAF:
        return False
    low, high = tallies[best, LOW], tallies[best, HIGH]
    # A little more than the middle, so that rounding does not decide about a value that lies just there.
    middle = low / 2 + high / 2 + min(SLACK, (high - low) / 1000)
    node[FEATURE], node[BRANCHES] = best, rules.branches[best]
    node[THRESHOLD] = 0.0 if best >= numbers else middle if low <= middle < high else low
    return True


@inner
def _gain(tally: Floats, total: float, is_number: bool) -> float:
    """In bits a row, less what it takes to name the cut. Negative if the feature offers no split."""
    if not tally[CUTS]:
        return -1.0
    gain: float = (tally[SAVED] - math.log2(tally[CUTS])) / total
    if is_number:
        return gain if gain >= SLACK else -1.0
    return gain if tally[SAVED] * tally[KNOWN] / total >= SLACK else 0.0
