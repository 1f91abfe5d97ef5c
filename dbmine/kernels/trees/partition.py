"""Shares a node's entries out among its branches, and keeps them sorted."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, helper, inner, int64
from dbmine.kernels.trees.layout import MISSING, RANK_SHIFT, ROW_MASK, ROW_SHIFT, Part
from dbmine.kernels.trees.weights import are_ones

_ROW_BITS = ROW_MASK << ROW_SHIFT


@inner
def rank_of(values: Floats, entries: Ints, value: float) -> int:
    """That of a value which one of these sorted entries has."""
    low, high = 0, len(entries)
    while high - low > 1:
        middle = (low + high) // 2
        rank = entries[middle] >> RANK_SHIFT
        low, high = (middle, high) if rank != MISSING and values[rank] <= value else (low, middle)
    return int64(entries[low] >> RANK_SHIFT)


@helper
def route(entries: Ints, weights: Floats, cut: int, branches: int, routes: Codes) -> tuple[Ints, Floats]:
    """Give each row its branch and its new place; the missing are one more. Gives the branches' bounds and weights."""
    bounds, masses = np.empty(branches + 2, np.int64), np.empty(branches + 1)
    for branch in range(branches + 1):
        bounds[branch + 1], masses[branch] = 0, 0.0
    for entry in entries:
        rank = entry >> RANK_SHIFT
        routes[0, entry >> ROW_SHIFT & ROW_MASK] = branches if rank == MISSING else rank if cut < 0 else int(rank > cut)
    for row in range(len(entries)):
        taken = np.uint32(routes[0, row])
        routes[1, row] = bounds[taken + 1]
        bounds[taken + 1] += 1
        masses[taken] += weights[row]
    bounds[0] = 0
    for branch in range(branches + 1):
        bounds[branch + 1] += bounds[branch]
    for row in range(len(entries)):
        routes[1, row] += bounds[np.uint32(routes[0, row])]
    return bounds, masses


@helper
def partition(entries: Ints, weights: Floats, start: int, bounds: Ints, routes: Codes, spare: Ints) -> None:
    """Put a node's weights and entries in the order of the branches, and otherwise keep their order."""
    size, branches_of, place_of = len(weights), routes[0], routes[1]
    if not are_ones(weights):
        moved = np.empty(size)
        for row in range(size):
            moved[np.uint32(place_of[row])] = weights[row]
        for row in range(size):
            weights[row] = moved[row]
    cursors, middle = np.empty(len(bounds), np.int64), bounds[1]
    for feature in range(len(entries)):
        own, kept = entries[feature, start : start + size], 0
        if bounds[2] == size:  # two branches need no table of cursors, and no jump
            for at in range(size):
                place = place_of[own[at] >> ROW_SHIFT & ROW_MASK]
                entry = own[at] & ~_ROW_BITS | place << ROW_SHIFT
                spare[np.uint64(middle + at - kept)] = entry - (middle << ROW_SHIFT)
                own[np.uint64(kept)] = entry
                kept += place < middle
        else:
            for branch in range(len(bounds)):
                cursors[branch] = bounds[branch]
            for entry in own:
                row = entry >> ROW_SHIFT & ROW_MASK
                taken = np.uint32(branches_of[row])
                spare[np.uint64(cursors[taken])] = entry & ~_ROW_BITS | (place_of[row] - bounds[taken]) << ROW_SHIFT
                cursors[taken] += 1
        for at in range(kept, size):
            own[np.uint64(at)] = spare[np.uint64(at)]


@helper
def merged(part: Part) -> tuple[Ints, Floats]:
    """New entries and weights for a part's own rows together with its share of the missing."""
    entries, weights, _, _, start, end, lost, lost_end, share = part
    size = end - start
    merged, shared = np.empty((len(entries), size + lost_end - lost), np.int64), np.empty(size + lost_end - lost)
    for row in range(len(shared)):
        shared[row] = weights[start + row] if row < size else weights[lost + row - size] * share
    for feature in range(len(entries)):
        own, out, at, filled = entries[feature], merged[feature], start, 0
        for other in range(lost, lost_end):
            entry = own[other] + (size << ROW_SHIFT)
            while at < end and own[np.uint64(at)] < entry:
                out[np.uint64(filled)] = own[np.uint64(at)]
                at, filled = at + 1, filled + 1
            out[np.uint64(filled)] = entry
            filled += 1
        for rest in range(end - at):
            out[np.uint64(filled + rest)] = own[np.uint64(at + rest)]
    return merged, shared
