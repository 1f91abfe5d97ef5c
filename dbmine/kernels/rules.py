"""Finds itemsets by their hash, and the rules among them (Agrawal and Srikant 1994)."""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Flags, Floats, Ints, Words, helper, kernel
from dbmine.kernels.lists import sums


class ItemsetIndex(NamedTuple):
    """An itemset's hash is the sum of its items' salts, so a subset's hash is a subtraction away.

    No two itemsets of the index share a hash, so the lookup of one that is there is exact.
    """

    salts: Words
    hashes: Words
    table: Codes


class Wanted(NamedTuple):
    baskets: int
    min_confidence: float
    min_lift: float
    max_consequent: int
    drop_redundant: bool
    required: Flags
    required_count: int
    in_antecedent: Flags
    in_consequent: Flags


def index_itemsets(offsets: Ints, codes: Codes, code_count: int) -> ItemsetIndex:
    random = np.random.default_rng(0)
    while True:
        salts = random.integers(0, 2**64, code_count, np.uint64)
        hashes = sums(offsets, codes, salts)
        index = ItemsetIndex(salts, hashes, np.full(2 << len(hashes).bit_length(), -1, np.int32))
        if _fill(index):
            return index


@kernel
def _fill(index: ItemsetIndex) -> bool:
    for row, wanted in enumerate(index.hashes):
        place = _place(index.hashes, index.table, wanted)
        if index.table[place] >= 0:
            return False
        index.table[place] = row
    return True


@kernel
def find_all(index: ItemsetIndex, hashes: Words) -> Ints:
    """The row of each hash, or -1."""
    rows = np.empty(len(hashes), np.int64)
    for position, wanted in enumerate(hashes):
        rows[position] = index.table[_place(index.hashes, index.table, wanted)]
    return rows


@helper
def _place(hashes: Words, table: Codes, wanted: np.uint64) -> np.uint64:
    mask = np.uint64(len(table) - 1)
    place = wanted & mask
    while table[place] >= 0 and hashes[np.uint32(table[place])] != wanted:
        place = (place + np.uint64(1)) & mask
    return place


@kernel
def find_rules(
    offsets: Ints,
    codes: Codes,
    counts: Ints,
    index: ItemsetIndex,
    wanted: Wanted,
    rows: Ints,
    stop: Ints,
    out: Codes,
) -> int:
    """Write the rules of the itemsets at `rows` as the rows of itemset, antecedent and consequent.

    Returns how many there are, or one more than `out` holds if it is too small.
    """
    salts, hashes, table = index
    chosen = np.empty(len(salts) + 1, np.int64)
    found = 0
    for row in rows:
        start, end, count = offsets[row], offsets[row + 1], counts[row]
        required = barred = 0  # `barred` counts the antecedent's items that may not be there
        for position in range(start, end):
            required += wanted.required[codes[position]]
            barred += not wanted.in_antecedent[codes[position]]
        if required < wanted.required_count or stop[0]:
            continue
        # Grow the consequent depth first: confidence can only fall as it grows.
        largest = min(wanted.max_consequent, end - start - 1)
        taken, position, consequent_hash = 0, start, np.uint64(0)
        while taken or (position < end and largest):
            if position == end or taken == largest:
                taken -= 1
                position = chosen[taken]
                consequent_hash -= salts[codes[position]]
                barred += not wanted.in_antecedent[codes[position]]
            elif wanted.in_consequent[codes[position]]:
                antecedent_hash = hashes[row] - consequent_hash - salts[codes[position]]
                antecedent = table[_place(hashes, table, antecedent_hash)]
                if count / counts[antecedent] >= wanted.min_confidence:
                    chosen[taken] = position
                    taken += 1
                    consequent_hash += salts[codes[position]]
                    barred -= not wanted.in_antecedent[codes[position]]
                    consequent = table[_place(hashes, table, consequent_hash)]
                    lift = _lift(count, counts[antecedent], counts[consequent], wanted.baskets)
                    is_rule = not barred and lift >= wanted.min_lift
                    if is_rule and wanted.drop_redundant:
                        members = codes[offsets[antecedent] : offsets[antecedent + 1]]
                        is_rule = not _is_redundant(index, counts, row, antecedent, members)
                    if is_rule:
                        if found == len(out):
                            return found + 1
                        out[found, 0], out[found, 1], out[found, 2] = row, antecedent, consequent
                        found += 1
            position += 1
    return found


@kernel
def lifts(found: Codes, counts: Ints, baskets: int) -> Floats:
    values = np.empty(len(found))
    for rule in range(len(found)):
        values[rule] = _lift(counts[found[rule, 0]], counts[found[rule, 1]], counts[found[rule, 2]], baskets)
    return values


@helper
def _lift(joint: int, antecedent: int, consequent: int, baskets: int) -> float:
    """Rounded as the result's column is, so that thresholds and order agree with what users see."""
    return 1.0 * joint * baskets / (1.0 * antecedent * consequent)


@helper
def _is_redundant(index: ItemsetIndex, counts: Ints, row: int, antecedent: int, members: Codes) -> bool:
    """Whether the rule is at least as confident without some of its antecedent's `members`."""
    salts, hashes, table = index
    # One item at a time comes first, as that settles most rules.
    for turn in range(len(members) + (1 << len(members)) - 1):
        subset = 1 << turn if turn < len(members) else turn - len(members) + 1
        removed = np.uint64(0)
        for option in range(len(members)):
            removed += salts[members[option]] * np.uint64(subset >> option & 1)
        if removed != hashes[antecedent]:
            joint = counts[table[_place(hashes, table, hashes[row] - removed)]]
            alone = counts[table[_place(hashes, table, hashes[antecedent] - removed)]]
            if joint * counts[antecedent] >= counts[row] * alone:
                return True
    return False
