"""Finds each feature's best split of a node's entries."""

import math
from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Floats, Ints, helper, inner, kernel
from dbmine.kernels.trees.choice import least_side, take_cut
from dbmine.kernels.trees.layout import (
    CUT_HIGH,
    CUT_LOW,
    CUT_SAVED,
    CUT_WEIGHT,
    CUT_WIDTH,
    CUTS,
    KNOWN,
    LABEL_MASK,
    MISSING,
    NEAR,
    RANK_SHIFT,
    ROW_MASK,
    ROW_SHIFT,
    SAVED,
    SLACK,
    SPREAD,
)
from dbmine.kernels.trees.weights import are_ones, clear, information, sum_of, times_log


class Search(NamedTuple):
    """Room for the search for a cut."""

    marks: Floats  # the classes' weights up to the end of each stretch of entries
    ends: Ints
    near: Floats  # the cuts that may be the best


@helper
def search_room(size: int, classes: int) -> Search:
    marks = int(math.sqrt(size)) + 8
    return Search(np.empty((marks, classes)), np.empty(marks, np.int64), np.empty((size, CUT_WIDTH)))


@inner
def tally_category(entries: Ints, weights: Floats, table: Floats, min_leaf: float, tally: Floats) -> None:
    for level in range(len(table)):
        for label in range(table.shape[1]):
            table[level, label] = 0.0
    for entry in entries:
        code = entry >> RANK_SHIFT
        if code != MISSING:
            table[np.uint64(code), entry & LABEL_MASK] += weights[entry >> ROW_SHIFT & ROW_MASK]
    tally_table(table, min_leaf, tally)


@kernel
def tally_table(table: Floats, min_leaf: float, tally: Floats) -> None:
    """From the weight of each level in each class, which is overwritten."""
    large, known, spread, cells = 0, 0.0, 0.0, 0.0
    for level in range(len(table)):
        weight = 0.0
        for label in range(table.shape[1]):
            weight += table[level, label]
        if weight:
            large, known, spread = large + (weight >= min_leaf - SLACK), known + weight, spread + times_log(weight)
            for label in range(table.shape[1]):
                cells += times_log(table[level, label])
                table[0, label] += table[level, label] if level else 0.0
    if large >= 2:
        tally[SAVED], tally[KNOWN], tally[SPREAD], tally[CUTS] = (
            information(table[0]) - spread + cells,
            known,
            spread,
            1,
        )


@inner
def tally_number(
    entries: Ints,
    weights: Floats,
    is_plain: bool,
    values: Floats,
    gap: float,
    min_leaf: float,
    total: float,
    search: Search,
    tally: Floats,
) -> None:
    """`is_plain` says that all weights are 1. The entries' ranks are places in `values`."""
    size, marks = len(entries), search.marks
    while size and entries[size - 1] >> RANK_SHIFT == MISSING:
        size -= 1
    if not size or entries[0] >> RANK_SHIFT == entries[size - 1] >> RANK_SHIFT:
        return
    entries = entries[:size]
    clear(marks[0])
    stretches = _mark(entries, weights, is_plain, values, gap, marks, search.ends)
    known = sum_of(marks[stretches])
    least = least_side(known, marks.shape[1], min_leaf)
    allowed = _allowed_cuts(entries, weights, values, gap, least, least)
    if allowed[2]:
        found = _near_best(entries, weights, is_plain, values, gap, search, stretches, marks[stretches], allowed, total)
        if found:
            take_cut(search.near[:found], known, float(allowed[2]), total, tally)


@kernel
def cuts_in_range(
    entries: Ints, weights: Floats, values: Floats, gap: float, below: Floats, whole: Floats, least: float, total: float
) -> tuple[Floats, int]:
    """For a node too large to sort at once: the cuts in a range of values that may be best, and how many there are.

    `below` has the classes' weights before this range, and is advanced past it.
    """
    search, is_plain, before = search_room(len(entries), len(whole)), are_ones(weights), sum_of(below)
    for label in range(len(whole)):
        search.marks[0, label] = below[label]
    stretches = _mark(entries, weights, is_plain, values, gap, search.marks, search.ends)
    for label in range(len(whole)):
        below[label] = search.marks[stretches, label]
    allowed = _allowed_cuts(entries, weights, values, gap, least - before, least - sum_of(whole) + sum_of(below))
    found = allowed[2] and _near_best(entries, weights, is_plain, values, gap, search, stretches, whole, allowed, total)
    return search.near[:found], allowed[2]


@inner
def _near_best(
    entries: Ints,
    weights: Floats,
    is_plain: bool,
    values: Floats,
    gap: float,
    search: Search,
    stretches: int,
    whole: Floats,
    allowed: tuple[int, int, int],
    total: float,
) -> int:
    """Fill `near`, and give its length. Only stretches that may hold the best cut are looked into."""
    (marks, ends, near), (first, last, cuts) = search, allowed
    known, before, left = sum_of(whole), information(whole), marks[stretches + 1]
    floor, found = math.log2(cuts), 0
    for stretch in range(1, stretches):
        if first <= ends[stretch] <= last:
            floor = max(floor, before - _remaining(marks[stretch], marks[stretch], whole) - NEAR * total)
    for stretch in range(stretches):
        if stretches > 2 and before - _remaining(marks[stretch], marks[stretch + 1], whole) < floor - SLACK:
            continue
        weight = 0.0
        for label in range(len(whole)):
            left[label] = marks[stretch, label]
            weight += left[label]
        for at in range(ends[stretch] + 1, min(ends[stretch + 1], last) + 1):
            entry, following = entries[np.uint64(at - 1)], entries[np.uint64(at)]
            own = 1.0 if is_plain else weights[entry >> ROW_SHIFT & ROW_MASK]
            left[entry & LABEL_MASK] += own
            weight += own
            if at < first or not _is_cut(entry, following, values, gap):
                continue
            # Chi-square is never less than the gain in nats, and takes no logarithm.
            squares = 0.0
            for label in range(len(whole)):
                squares += (left[label] * known - weight * whole[label]) ** 2 / max(whole[label], 1e-300)
            if squares < (floor - SLACK) * math.log(2) * weight * (known - weight):
                continue
            saved = before - _remaining(left, left, whole)
            if saved >= floor:
                near[found, CUT_SAVED], near[found, CUT_WEIGHT] = saved, weight
                near[found, CUT_LOW], near[found, CUT_HIGH] = (
                    values[entry >> RANK_SHIFT],
                    values[following >> RANK_SHIFT],
                )
                floor, found = max(floor, saved - NEAR * total), found + 1
    return found


@inner
def _mark(entries: Ints, weights: Floats, is_plain: bool, values: Floats, gap: float, marks: Floats, ends: Ints) -> int:
    """Divide the entries into stretches that end at cuts, and add up the classes at each end. Gives how many."""
    size, classes = len(entries), marks.shape[1]
    stride, stretches = max(int(math.sqrt(size)) + 1, 8 + 4 * classes), 0
    ends[0] = 0
    while ends[stretches] < size:
        start = ends[stretches]
        end = min(start + stride, size)
        while end < size and not _is_cut(entries[np.uint64(end - 1)], entries[np.uint64(end)], values, gap):
            is_long = end + 32 < size and (entries[end] ^ entries[end + 32]) >> RANK_SHIFT == 0
            end += 32 if is_long else 1
        stretches += 1
        ends[stretches] = end
        for label in range(classes):
            marks[stretches, label] = marks[stretches - 1, label]
        if is_plain and classes == 2:
            seconds = 0
            for at in range(start, end):
                seconds += entries[np.uint64(at)] & 1
            marks[stretches, 0] += end - start - seconds
            marks[stretches, 1] += seconds
        else:
            for at in range(start, end):
                entry = entries[np.uint64(at)]
                marks[stretches, entry & LABEL_MASK] += 1.0 if is_plain else weights[entry >> ROW_SHIFT & ROW_MASK]
    return stretches


@inner
def _allowed_cuts(
    entries: Ints, weights: Floats, values: Floats, gap: float, below: float, above: float
) -> tuple[int, int, int]:
    """The fewest and the most entries before a cut that leaves such weights, and the number of those cuts."""
    first, last, left, right, cuts = 0, len(entries), 0.0, 0.0, 0
    while first < len(entries) and (left < below or not first):
        left, first = left + weights[entries[first] >> ROW_SHIFT & ROW_MASK], first + 1
    while last and (right < above or last == len(entries)):
        right, last = right + weights[entries[last - 1] >> ROW_SHIFT & ROW_MASK], last - 1
    if gap:
        for at in range(first, last + 1):
            cuts += _is_cut(entries[np.uint64(at - 1)], entries[np.uint64(at)], values, gap)
    else:
        for at in range(first, last + 1):
            cuts += (entries[np.uint64(at - 1)] ^ entries[np.uint64(at)]) >> RANK_SHIFT != 0
    return first, last, cuts


@inner
def _is_cut(entry: int, following: int, values: Floats, gap: float) -> bool:
    low, high = entry >> RANK_SHIFT & MISSING, following >> RANK_SHIFT & MISSING
    return bool(values[low] + gap < values[high]) if gap else low != high


@inner
def _remaining(start: Floats, end: Floats, whole: Floats) -> float:
    """The least information left by a cut that has from `start` to `end` of each class below it.

    A row between the two adds at least -log2 of the greatest share that its class can reach on either side.
    """
    left = right = bits = 0.0
    for label in range(len(whole)):
        left, right = left + start[label], right + whole[label] - end[label]
        bits -= times_log(start[label]) + times_log(whole[label] - end[label])
    for label in range(len(whole)):
        between = end[label] - start[label]
        if between > 0:
            share = max(end[label] / (left + between), (whole[label] - start[label]) / (right + between))
            bits -= between * math.log2(share)
    return bits + times_log(left) + times_log(right)
