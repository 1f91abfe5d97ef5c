"""Depth-first search for frequent itemsets on bitsets.

Eclat (Zaki 2000), with perfect extensions (Borgelt 2012), the closure test of LCM (Uno et al. 2004)
and the look-ahead of MAFIA (Burdick et al. 2001). Items are ranked from the rarest. One task takes the
baskets of one item and finds the itemsets in which it is the rarest, so tasks share nothing.

The result is a stream of families, each `count, size, optional, items...`: the first `size` items
with any subset of the `optional` ones that follow.
"""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Ints, Words, count_bits, helper, kernel, take_ticket

ALL, CLOSED, MAXIMAL = range(3)
DONE, NEEDS_SCRATCH, NEEDS_OUTPUT, TOO_MANY = range(4)
HEADER = 3
# An itemset's score is `count << LENGTH_BITS` less its length: the higher, the earlier in the result.
LENGTH_BITS = 24

# Columns of the candidate stack. A slot numbers an item within its task.
_SLOT, _COUNT, _BITS = range(3)
# Columns of the level table. A level's bitsets have _WIDTH words, the first _SPLIT of them for anchored
# baskets; _MAP leads to each word's place in level 0; _FREE is the first unused word.
_FIRST, _END, _CURSOR, _WIDTH, _SPLIT, _MAP, _FREE, _PERFECT = range(8)
_LARGEST_PAIR_TABLE = 1500


class Baskets(NamedTuple):
    offsets: Ints
    items: Codes  # each basket's ranks, the commonest first
    item_offsets: Ints
    holders: Codes  # each item's baskets, the last first
    anchored: int  # how many of the first baskets count towards `min_count`
    longest: int


class Goal(NamedTuple):
    kind: int
    min_count: int
    max_length: int
    top: int  # 0 for all
    limit: float


class Shared(NamedTuple):
    tickets: Ints  # how many tasks were handed out
    bound: Ints  # a score that the top itemsets are known to reach
    stop: Ints


@kernel
def search(
    baskets: Baskets,
    goal: Goal,
    shared: Shared,
    ticket: int,
    words: Words,
    stack: Ints,
    out: Codes,
    starts: Ints,
) -> tuple[int, int, int, int, float]:
    """Work on `ticket`, if not -1, and then on new ones until none is left or a buffer is too small.

    Returns a status, the ticket to take up again, the families written, their end in `out`, and the
    itemsets that they stand for.
    """
    item_count = len(baskets.item_offsets) - 1
    tally = np.zeros(item_count, np.int64)
    slot_of = np.zeros(item_count, np.int64)
    item_at = np.zeros(item_count + 1, np.int64)
    path = np.zeros(2 * baskets.longest + 2, np.int64)
    levels = np.zeros((baskets.longest + 2, 8), np.int64)
    best = np.zeros(goal.top, np.int64)
    families = written = np.int64(0)
    itemsets = 0.0
    if ticket < 0:
        ticket = take_ticket(shared.tickets)
    while ticket < item_count and not shared.stop[0]:
        # The commonest items raise the bound soonest; otherwise the long tasks should not come last.
        item = item_count - 1 - ticket if goal.top else ticket
        pairs, slots = _project(
            baskets, goal, shared.bound[0], item, tally, slot_of, item_at, path, levels, words, stack
        )
        if slots < 0:
            return NEEDS_SCRATCH, ticket, families, written, itemsets
        if slots:
            status, new_families, new_written, new_itemsets = _descend(
                goal,
                shared,
                pairs,
                slots,
                item_at,
                path,
                levels,
                best,
                words,
                stack,
                out,
                starts,
                families,
                written,
                itemsets,
            )
            if status != DONE:
                return status, ticket, families, written, itemsets
            families, written, itemsets = new_families, new_written, new_itemsets
        ticket = take_ticket(shared.tickets)
    return DONE, ticket, families, written, itemsets


@helper
def _project(
    baskets: Baskets,
    goal: Goal,
    bound: int,
    item: int,
    tally: Ints,
    slot_of: Ints,
    item_at: Ints,
    seen: Ints,
    levels: Ints,
    words: Words,
    stack: Ints,
) -> tuple[Codes, int]:
    """Fill level 0 with bitsets over the baskets of `item`: rarer items, itself, then commoner ones.

    Returns the counts of all pairs of slots, where that is cheaper than to intersect them, and the number
    of slots: 0 if there is nothing to find, -1 if the scratch space is too small.
    """
    offsets, items, holders = baskets.offsets, baskets.items, baskets.holders
    first, end = baskets.item_offsets[item], baskets.item_offsets[item + 1]
    pairs = np.zeros(0, np.int32)
    if (end - first) << LENGTH_BITS < bound:
        return pairs, 0
    min_count = goal.min_count if goal.kind == MAXIMAL else max(goal.min_count, bound >> LENGTH_BITS)
    rarest = item if goal.kind == ALL else 0  # rarer items matter only as proof that a set is not closed
    touched = anchored = 0
    for holder in range(first, end):
        basket = holders[holder]
        if basket < baskets.anchored:
            anchored += 1
            for position in range(np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])):
                other = np.uint32(items[position])
                if other < rarest:
                    break
                item_at[np.uint64(touched)] = other
                touched += tally[other] == 0
                tally[other] += 1

    slots = own = entries = 0
    for index in range(touched):
        other = item_at[index]
        if other == item or (tally[other] >= min_count and (goal.kind != ALL or goal.max_length > 1)):
            entries += tally[other]
            own += other < item
            item_at[slots] = other
            slots += 1
        tally[other] = 0
    split = (anchored + 63) >> 6
    width = split + ((end - first - anchored + 63) >> 6)
    if (slots + 1) * width > len(words) or slots > len(stack):
        return pairs, -1
    rarer, commoner = 0, own + 1
    for slot in range(slots):
        other = item_at[slot]
        slot_of[other] = slot + 1
        row = own if other == item else rarer if other < item else commoner
        rarer += other < item
        commoner += other > item
        stack[row, _SLOT], stack[row, _COUNT], stack[row, _BITS] = slot, end - first, slot * width
    for word in range(slots * width):
        words[word] = 0
    for word in range(width):
        words[slots * width + word] = word

    if (
        slots <= _LARGEST_PAIR_TABLE
        and width > 3
        and 4.0 * entries * entries < 1.0 * slots * slots * width * anchored
    ):
        pairs = np.zeros(slots * slots, np.int32)
    for index in range(end - first):
        basket = holders[end - 1 - index]
        bit = index if index < anchored else index - anchored + (split << 6)
        word, mask = bit >> 6, np.uint64(1) << np.uint64(bit & 63)
        found = 0
        for position in range(np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])):
            other = np.uint32(items[position])
            if other < rarest:
                break
            seen[np.uint64(found)] = slot_of[other] - 1
            found += slot_of[other] > 0
        for one in range(np.uint64(found)):
            words[np.uint64(seen[one] * width + word)] |= mask
            if len(pairs) and index < anchored:
                for two in range(one):
                    pairs[np.uint64(seen[one] * slots + seen[two])] += 1
    for slot in range(slots):
        slot_of[item_at[slot]] = 0

    top = levels[0]
    top[_FIRST], top[_END], top[_CURSOR], top[_PERFECT] = own, slots, own + 1, 0
    top[_WIDTH], top[_SPLIT], top[_MAP], top[_FREE] = width, split, slots * width, (slots + 1) * width
    return pairs, slots


@helper
def _descend(
    goal: Goal,
    shared: Shared,
    pairs: Codes,
    slots: int,
    item_at: Ints,
    path: Ints,
    levels: Ints,
    best: Ints,
    words: Words,
    stack: Ints,
    out: Codes,
    starts: Ints,
    families: int,
    written: int,
    itemsets: float,
) -> tuple[int, int, int, float]:
    """Visit the itemsets of one task. `path` has the chosen slots, and from its middle on the perfect ones."""
    kind, bound, stop = goal.kind, shared.bound, shared.stop
    middle = len(path) // 2
    depth = np.int64(0)
    while depth >= 0 and not stop[0]:
        if levels[depth, _CURSOR] == levels[depth, _FIRST]:
            depth -= 1
            continue
        levels[depth, _CURSOR] -= 1
        node = levels[depth, _CURSOR]
        slot, count, bits = stack[node, _SLOT], stack[node, _COUNT], stack[node, _BITS]
        end, perfect = levels[depth, _END], levels[depth, _PERFECT]
        width, split, places = levels[depth, _WIDTH], levels[depth, _SPLIT], levels[depth, _MAP]
        path[depth] = slot
        size = depth + 1
        if (count << LENGTH_BITS) - size < bound[0]:
            continue
        if kind != ALL and _extends(words, stack, levels, depth, bits, width, places, np.int64(0), count):
            continue

        # The children: the node joined with each later candidate.
        min_count = goal.min_count if kind == MAXIMAL else max(goal.min_count, bound[0] >> LENGTH_BITS)
        free, last = levels[depth, _FREE], end
        child_width, child_split, child_places = width, split, places
        if node + 1 < end and (kind != ALL or size < goal.max_length):
            if free + (end - node + 3) * width > len(words) or 2 * end - node > len(stack):
                return NEEDS_SCRATCH, families, written, itemsets
            # Where the node's bitset is mostly zero words, its children leave them out.
            picks = free
            if width > 4 and node + 2 < end:
                used = used_anchored = 0
                for word in range(width):
                    words[np.uint64(picks + used)] = word
                    used += words[np.uint64(bits + word)] != 0
                    used_anchored = used if word < split else used_anchored
                if 2 * used < width:
                    child_width, child_split, child_places = used, used_anchored, picks + used
                    for word in range(used):
                        words[child_places + word] = words[np.uint64(places) + words[picks + word]]
                    free += 2 * used
            for sibling in range(node + 1, end):
                other, theirs = stack[sibling, _SLOT], stack[sibling, _BITS]
                if (
                    depth
                    and len(pairs)
                    and pairs[slot * slots + other] + pairs[other * slots + slot] < min_count
                ):
                    continue
                joint = lowest = np.int64(0)
                for highest in (child_split, child_width):
                    if child_width == width:
                        joint += _intersect(
                            words, bits + lowest, theirs + lowest, free + lowest, highest - lowest
                        )
                    else:
                        joint += _intersect_at(
                            words, bits, theirs, picks + lowest, free + lowest, highest - lowest
                        )
                    lowest = highest
                    if joint < min_count or highest == child_width:
                        break
                if joint < min_count:
                    continue
                # A top search must see each itemset's length, so it cannot fold them into families.
                if joint == count and (kind != ALL or not goal.top):
                    path[middle + perfect] = other
                    perfect += 1
                    continue
                row = last  # keep the children sorted, the rarest first
                while row > end and stack[row - 1, _COUNT] > joint:
                    for column in range(3):
                        stack[row, column] = stack[row - 1, column]
                    row -= 1
                stack[row, _SLOT], stack[row, _COUNT], stack[row, _BITS] = other, joint, free
                last += 1
                free += child_width

        is_result = True
        if kind == MAXIMAL:
            if last > end:  # if all children fit together, that is the one candidate below here
                joint, together = stack[end, _COUNT], stack[end, _BITS]
                for child in range(end + 1, last):
                    joint = _intersect(words, together, stack[child, _BITS], free, child_width)
                    together = free
                    if joint < min_count:
                        break
                is_result = joint >= min_count
                if is_result:
                    for child in range(end, last):
                        path[middle + perfect] = stack[child, _SLOT]
                        perfect += 1
                    count, bits, width, places, last = joint, together, child_width, child_places, end
            is_result = is_result and not _extends(
                words, stack, levels, depth, bits, width, places, count - min_count, count
            )
        optional = perfect if kind == ALL else 0
        length = size + perfect - optional
        score = (count << LENGTH_BITS) - length
        if length > goal.max_length:
            continue
        if is_result and score >= bound[0]:
            if written + HEADER + size + perfect > len(out):
                return NEEDS_OUTPUT, families, written, itemsets
            starts[families] = written
            families += 1
            out[written], out[written + 1], out[written + 2] = count, length, optional
            written += HEADER
            for index in range(size + perfect):
                out[np.uint64(written + index)] = item_at[
                    path[index if index < size else middle + index - size]
                ]
            written += size + perfect
            if goal.top:
                bound[0] = max(bound[0], _keep_best(best, score))  # a lost race only leaves it lower
            else:
                ways = 1.0
                for taken in range(min(optional, goal.max_length - length) + 1):
                    itemsets += ways
                    ways = ways * (optional - taken) / (taken + 1)
                if itemsets > goal.limit:
                    return TOO_MANY, families, written, itemsets
        if last > end:
            depth += 1
            levels[depth, _FIRST], levels[depth, _END], levels[depth, _CURSOR] = end, last, last
            levels[depth, _WIDTH], levels[depth, _SPLIT], levels[depth, _MAP] = (
                child_width,
                child_split,
                child_places,
            )
            levels[depth, _FREE], levels[depth, _PERFECT] = free, perfect
    return DONE, families, written, itemsets


@helper
def _intersect(words: Words, one: int, two: int, target: int, width: int) -> int:
    # Unsigned indices spare the test for a negative one, which would keep the loop from being vectorised.
    count = 0
    for word in range(np.uint64(width)):
        both = words[np.uint64(one) + word] & words[np.uint64(two) + word]
        words[np.uint64(target) + word] = both
        count += count_bits(both)
    return count


@helper
def _intersect_at(words: Words, one: int, two: int, picks: int, target: int, width: int) -> int:
    count = 0
    for word in range(np.uint64(width)):
        pick = words[np.uint64(picks) + word]
        both = words[np.uint64(one) + pick] & words[np.uint64(two) + pick]
        words[np.uint64(target) + word] = both
        count += count_bits(both)
    return count


@helper
def _extends(
    words: Words,
    stack: Ints,
    levels: Ints,
    depth: int,
    bits: int,
    width: int,
    places: int,
    slack: int,
    count: int,
) -> bool:
    """Whether an item that the search has passed over is in all but `slack` of the baskets at `bits`."""
    for level in range(depth, -1, -1):
        for row in range(levels[level, _CURSOR] - 1, (levels[level, _FIRST] if level else 0) - 1, -1):
            if stack[row, _COUNT] < count - slack:
                break
            theirs = np.uint64(stack[row, _SLOT] * levels[0, _WIDTH])
            missed = 0
            for word in range(np.uint64(width)):
                missed += count_bits(
                    words[np.uint64(bits) + word] & ~words[theirs + words[np.uint64(places) + word]]
                )
                if missed > slack:
                    break
            if missed <= slack:
                return True
    return False


@helper
def _keep_best(heap: Ints, score: int) -> int:
    """Put `score` in place of the lowest of the min-heap, if it is higher. Returns the new lowest."""
    parent = 0
    while score > heap[0] or parent:
        child = 2 * parent + 1
        child += child + 1 < len(heap) and heap[child + 1] < heap[child]
        if child >= len(heap) or heap[child] >= score:
            heap[parent] = score
            break
        heap[parent] = heap[child]
        parent = child
    return int(heap[0])
