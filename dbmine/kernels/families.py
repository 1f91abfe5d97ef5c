"""Spells out the families of itemsets that a miner found. See `eclat` for their layout."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, Words, count_bits, helper, kernel
from dbmine.kernels.eclat import HEADER

_ONE = np.uint64(1)


@kernel
def measure(stream: Codes, starts: Ints, shortest: int, longest: int) -> tuple[Floats, Floats]:
    """Each family's number of itemsets with a length in these bounds, and of their items."""
    itemsets, items = np.zeros(len(starts)), np.zeros(len(starts))
    for index, start in enumerate(starts):
        size, optional = stream[start + 1], stream[start + 2]
        ways = 1.0
        for taken in range(min(optional, longest - size) + 1):
            if size + taken >= shortest:
                itemsets[index] += ways
                items[index] += ways * (size + taken)
            ways = ways * (optional - taken) / (taken + 1)
    return itemsets, items


@kernel
def expand(
    stream: Codes,
    starts: Ints,
    code_of: Codes,
    always: Codes,
    shortest: int,
    longest: int,
    offsets: Ints,
    codes: Codes,
) -> None:
    """Write the itemsets that `measure` counts as sorted lists of codes, with `always` added to each.

    The codes in `code_of` and `always` are 0, 1, 2... between them. `codes` needs one entry to spare.
    """
    # The families lie far apart. In a loop of its own, the processor fetches many of them at once.
    largest = 0
    for start in starts:
        total = stream[start + 1] + stream[start + 2]
        largest = max(largest, total + (stream[start + HEADER + total - 1] < 0))
    marks = np.zeros((len(code_of) + len(always)) // 32 + 1, np.uint64)
    summary = np.zeros(len(marks) // 64 + 1, np.uint64)
    marked = np.empty(largest + len(always), np.int32)  # twice the code, plus one while it is in the itemset
    optional_at = np.empty(len(marked) + 1, np.uint64)
    chosen = np.empty(len(marked) + 1, np.int64)
    row = end = 0
    for start in starts:
        size, optional = stream[start + 1], stream[start + 2]
        if size > longest or size + optional < shortest:
            continue
        # Sorting through a bitmap has next to no branches to mispredict.
        for code in always:
            _mark(marks, summary, 2 * code + 1)
        for index in range(size + optional):
            code = code_of[np.uint32(stream[np.uint64(start + HEADER + index)])]
            _mark(marks, summary, 2 * code + (index < size))
        total = found = np.uint64(0)
        for block in range(len(summary)):
            while summary[block]:
                word = np.uint64(64 * block + _lowest_bit(summary[block]))
                summary[block] &= summary[block] - _ONE
                bits, marks[word] = marks[word], 0
                while bits:
                    entry = 64 * np.int64(word) + _lowest_bit(bits)
                    bits &= bits - _ONE
                    marked[total], optional_at[found] = entry, total
                    found += np.uint64(1 - (entry & 1))
                    total += _ONE

        taken = following = 0
        while True:
            if size + taken >= shortest:
                for index in range(total):
                    codes[np.uint64(end)] = marked[index] >> 1
                    end += marked[index] & 1
                row += 1
                offsets[np.uint64(row)] = end
            # Step back while no item may be added, or too few are left to reach the shortest length.
            while taken >= 0 and (
                following == optional or size + taken == longest or size + taken + optional - following < shortest
            ):
                taken -= 1
                if taken >= 0:
                    marked[optional_at[chosen[taken]]] -= 1
                    following = chosen[taken] + 1
            if taken < 0:
                break
            marked[optional_at[following]] += 1
            chosen[taken] = following
            taken += 1
            following += 1


@helper
def _mark(marks: Words, summary: Words, entry: int) -> None:
    marks[np.uint64(entry >> 6)] |= _ONE << np.uint64(entry & 63)
    summary[np.uint64(entry >> 12)] |= _ONE << np.uint64(entry >> 6 & 63)


@helper
def _lowest_bit(word: np.uint64) -> int:
    return count_bits(~word & (word - _ONE))
