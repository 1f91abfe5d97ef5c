"""Sets of rows as bits. Each interval of each column has a bitmap, and a cell is a row of such intervals."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, Words, count_bits, inner, kernel


@kernel
def mark(rows: Floats, first: int, edges: Floats, bitmaps: Words) -> None:
    """`edges` has, for each column, where its intervals begin, padded with infinity."""
    bins = edges.shape[1]
    for axis in range(len(edges)):
        for row in range(len(rows)):
            value, low, span = rows[row, axis], 0, bins
            while span > 1:
                low += span // 2 if edges[axis, low + span // 2] <= value else 0
                span -= span // 2
            bit = np.uint64(not np.isnan(value)) << np.uint64((first + row) & 63)
            bitmaps[axis * bins + low, (first + row) >> 6] |= bit


@kernel
def count_extensions(bitmaps: Words, cells: Codes, owners: Ints, intervals: Codes, stop: Ints) -> Ints:
    """The rows of each of the cells `owners` that lie in one more interval. Equal owners stand together."""
    counts, own = np.zeros(len(owners), np.int64), np.empty(bitmaps.shape[1], np.uint64)
    for place in range(len(owners)):
        if stop[0]:
            break
        if not place or owners[place] != owners[place - 1]:
            _intersect(bitmaps, cells[owners[place]], own)
        other, count = bitmaps[intervals[place]], 0
        for word in range(len(own)):
            count += count_bits(own[word] & other[word])
        counts[place] = count
    return counts


@kernel
def rows_in(bitmaps: Words, cells: Codes, among: Words) -> tuple[Words, int]:
    """The rows of these cells, and how many of them are `among` others."""
    found, own, count = np.zeros(len(among), np.uint64), np.empty(len(among), np.uint64), 0
    for cell in cells:
        _intersect(bitmaps, cell, own)
        for word in range(len(own)):
            found[word] |= own[word]
    for word in range(len(own)):
        count += count_bits(found[word] & among[word])
    return found, count


@kernel
def enlist(rows: Words, entry: int, ends: Ints, entries: Codes) -> None:
    """Puts the entry before the end of each row's list, and moves that back. With no `entries`, it counts in `ends`."""
    for word in range(len(rows)):
        bits = rows[word]
        while bits:
            rest = bits & (bits - np.uint64(1))
            row, bits = 64 * word + count_bits((bits ^ rest) - np.uint64(1)), rest
            if len(entries):
                ends[row] -= 1
                entries[ends[row]] = entry
            else:
                ends[row] += 1


@inner
def _intersect(bitmaps: Words, cell: Codes, out: Words) -> None:
    for word in range(len(out)):
        out[word] = ~np.uint64(0)
    for interval in cell:
        for word in range(len(out)):
            out[word] &= bitmaps[interval, word]
