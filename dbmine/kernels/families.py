"""Spells out the families of itemsets that a miner found. See `eclat` for their layout."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, kernel
from dbmine.kernels.eclat import HEADER


@kernel
def measure(stream: Codes, starts: Ints, added: int, max_length: int) -> tuple[Floats, Floats]:
    """Running totals, from 0, of the families' itemsets and of their items with `added` more in each."""
    itemsets, items = np.zeros(len(starts) + 1), np.zeros(len(starts) + 1)
    for index, start in enumerate(starts):
        size, optional = stream[start + 1], stream[start + 2]
        ways, members, entries = 1.0, 0.0, 0.0
        for taken in range(min(optional, max_length - size) + 1):
            members += ways
            entries += ways * (size + taken + added)
            ways = ways * (optional - taken) / (taken + 1)
        itemsets[index + 1], items[index + 1] = itemsets[index] + members, items[index] + entries
    return itemsets, items


@kernel
def expand(
    stream: Codes, starts: Ints, code_of: Codes, always: Codes, max_length: int, offsets: Ints, codes: Codes
) -> None:
    """Write each itemset of the families at `starts` as a sorted list of codes, `always` included."""
    # Twice the code, plus one while the item is in the itemset.
    marked = np.empty(len(code_of) + len(always), np.int64)
    optional_at = np.empty(len(code_of), np.int64)
    chosen = np.empty(len(code_of) + 1, np.int64)
    row = end = 0
    for start in starts:
        size, optional = stream[start + 1], stream[start + 2]
        total = size + optional + len(always)
        for index in range(total):
            if index < size + optional:
                entry = 2 * code_of[stream[start + HEADER + index]] + (index < size)
            else:
                entry = 2 * always[index - size - optional] + 1
            place = index
            while place and marked[np.uint64(place - 1)] > entry:
                marked[np.uint64(place)] = marked[np.uint64(place - 1)]
                place -= 1
            marked[np.uint64(place)] = entry
        found = 0
        for index in range(total):
            if not marked[index] & 1:
                optional_at[found] = index
                found += 1

        taken = following = 0
        while True:
            for index in range(np.uint64(total)):
                codes[np.uint64(end)] = marked[index] >> 1  # so `codes` needs one entry to spare
                end += marked[index] & 1
            row += 1
            offsets[row] = end
            while taken and (following == optional or size + taken == max_length):
                taken -= 1
                marked[optional_at[chosen[taken]]] -= 1
                following = chosen[taken] + 1
            if following == optional or size + taken == max_length:
                break
            marked[optional_at[following]] += 1
            chosen[taken] = following
            taken += 1
            following += 1
