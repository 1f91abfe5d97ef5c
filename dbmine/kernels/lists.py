"""Many short lists of codes, held as `offsets` into one array."""

import numpy as np

from dbmine.kernels.compiling import Codes, Ints, Words, kernel


@kernel
def drop_repeats(offsets: Ints, codes: Codes, code_count: int) -> int:
    """Keep each list's first copy of a code, in place. Returns how many codes are left."""
    last_list = np.zeros(code_count, np.int64)
    kept = start = 0
    for row in range(1, len(offsets)):
        for position in range(start, offsets[row]):
            code = codes[position]
            codes[kept] = code
            kept += last_list[code] != row
            last_list[code] = row
        start = offsets[row]
        offsets[row] = kept
    return kept


@kernel
def transpose(offsets: Ints, codes: Codes, renamed: Codes, ends: Ints, rows: Codes) -> None:
    """For each code, the lists that hold it, last first. Codes are `renamed`, and dropped if that gives -1.

    `ends` comes as the end of each code's part of `rows`, and leaves as its start.
    """
    for row in range(len(offsets) - 1):
        for position in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            code = renamed[np.uint32(codes[position])]
            if code >= 0:
                ends[code] -= 1
                rows[np.uint64(ends[code])] = row


@kernel
def gather(offsets: Ints, codes: Codes, rows: Ints, renamed: Codes) -> tuple[Ints, Codes]:
    """The lists at `rows`, with their codes `renamed`."""
    new_offsets, firsts = np.zeros(len(rows) + 1, np.int64), np.empty(len(rows), np.int64)
    for index, row in enumerate(rows):
        firsts[index] = offsets[np.uint64(row)]
        new_offsets[index + 1] = new_offsets[index] + offsets[np.uint64(row + 1)] - firsts[index]
    new_codes = np.empty(new_offsets[-1], np.int32)
    for index, first in enumerate(firsts):
        shift = np.uint64(first - new_offsets[index])
        for position in range(np.uint64(new_offsets[index]), np.uint64(new_offsets[index + 1])):
            new_codes[position] = renamed[np.uint32(codes[position + shift])]
    return new_offsets, new_codes


@kernel
def pack(offsets: Ints, codes: Codes, first: int, width: int, bits: int) -> Ints:
    """Entries `first` to `first + width` of each list as one number, which sorts as they do."""
    keys = np.empty(len(offsets) - 1, np.int64)
    for row in range(len(keys)):
        start = offsets[row] + first
        present = max(min(offsets[row + 1] - start, width), 0)
        key = 0
        for position in range(np.uint64(start), np.uint64(start + present)):
            key = key << bits | codes[position]
        keys[row] = key << bits * (width - present)
    return keys


@kernel
def sums(offsets: Ints, codes: Codes, values: Words) -> Words:
    """Each list's sum of `values[code]`, wrapping around."""
    totals = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(totals)):
        total = np.uint64(0)
        for position in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            total += values[np.uint32(codes[position])]
        totals[row] = total
    return totals


@kernel
def tally(codes: Codes, counts: Ints) -> None:
    """`np.bincount`, without its 64-bit copy of the codes."""
    for code in codes:
        counts[np.uint32(code)] += 1
