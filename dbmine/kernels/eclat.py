"""Depth-first search for frequent itemsets on bitsets.

Eclat (Zaki 2000), with perfect extensions (Borgelt 2012), the closure test of LCM (Uno et al. 2004)
and the look-ahead of MAFIA (Burdick et al. 2001). Items are ranked from the rarest. One task takes the
baskets of one item and finds the itemsets in which it is the rarest, so tasks share nothing.

The result is a stream of families, each `count, size, optional, items...`: the first `size` items
with any subset of the `optional` ones that follow.
"""

from typing import NamedTuple

import numpy as np

from dbmine.kernels.compiling import Codes, Ints, Words, count_bits, helper, int64, kernel, prefetch, take_ticket

ALL, CLOSED, MAXIMAL = range(3)
DONE, NEEDS_SCRATCH, NEEDS_OUTPUT, TOO_MANY = range(4)
HEADER = 3
# An itemset's score is `count << LENGTH_BITS` less its length: the higher, the earlier in the result.
LENGTH_BITS = 24

# A row of the stack is an item that is frequent with the current path. A slot numbers it within its task.
_SLOT, _COUNT, _BITS = range(3)
# A level owns the rows from _START to _END. Those before _FIRST were passed over higher up, and serve only
# to show that an itemset is not closed or maximal. Its bitsets have _WIDTH words, the first _SPLIT of them
# for anchored baskets. _FREE is the first unused word, and _PERFECT the number of perfect extensions.
_START, _FIRST, _CURSOR, _END, _WIDTH, _SPLIT, _FREE, _PERFECT = range(8)
_LARGEST_PAIR_TABLE = 1500
_AHEAD = 6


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


class Buffers(NamedTuple):
    words: Words
    stack: Ints
    stream: Codes
    starts: Ints  # where each family begins in `stream`


class _Task(NamedTuple):
    tally: Codes  # by item: how often it occurs with the task's item, and later its slot plus one
    item_at: Ints  # by slot
    path: Ints  # the chosen slots, and from the middle on the perfect extensions
    levels: Ints
    best: Ints  # a min-heap of the top scores


@kernel
def search(
    baskets: Baskets, goal: Goal, shared: Shared, buffers: Buffers, ticket: int
) -> tuple[int, int, tuple[int, int, float]]:
    """Work on `ticket`, if not -1, and then on new ones until none is left or a buffer is too small.

    Returns a status, the ticket to take up again, and what the finished tasks wrote: the families,
    their end in the stream, and the itemsets that they stand for.
    """
    item_count = len(baskets.item_offsets) - 1
    task = _Task(
        np.zeros(item_count, np.int32),
        np.zeros(item_count + 1, np.int64),
        np.zeros(2 * baskets.longest + 2, np.int64),
        np.zeros((baskets.longest + 2, 8), np.int64),
        np.zeros(goal.top, np.int64),
    )
    written = (int64(0), int64(0), 0.0)
    if ticket < 0:
        ticket = take_ticket(shared.tickets)
    while ticket < item_count and not shared.stop[0]:
        # The commonest items raise the bound soonest; otherwise the long tasks should not come last.
        item = item_count - 1 - ticket if goal.top else ticket
        if (baskets.item_offsets[item + 1] - baskets.item_offsets[item]) << LENGTH_BITS >= shared.bound[0]:
            status, pairs = _project(baskets, goal, task, buffers, item, shared.bound[0])
            if status != DONE:
                return status, ticket, written
            status, now_written = _descend(goal, shared, task, buffers, pairs, written)
            if status != DONE:
                return status, ticket, written
            written = now_written
        ticket = take_ticket(shared.tickets)
    return DONE, ticket, written


@helper
def _least_count(goal: Goal, bound: int) -> int:
    # Any frequent superset shows that an itemset is not maximal, even one far from the top.
    return goal.min_count if goal.kind == MAXIMAL else max(goal.min_count, bound >> LENGTH_BITS)


@helper
def _project(baskets: Baskets, goal: Goal, task: _Task, buffers: Buffers, item: int, bound: int) -> tuple[int, Codes]:
    """Fill level 0 with bitsets over the baskets of `item`: rarer items, itself, then commoner ones.

    Also returns the counts of all pairs of slots, where that is cheaper than to intersect them.
    """
    offsets, items, holders = baskets.offsets, baskets.items, baskets.holders
    tally, item_at, seen, words, stack = task.tally, task.item_at, task.path, buffers.words, buffers.stack
    first, end = baskets.item_offsets[item], baskets.item_offsets[item + 1]
    rarest = item if goal.kind == ALL else 0
    touched = anchored = 0
    for holder in range(np.uint64(first), np.uint64(end)):
        basket = np.uint32(holders[holder])
        if int64(holder) + 2 * _AHEAD < len(holders):  # the baskets lie far apart
            prefetch(offsets, holders[holder + np.uint64(2 * _AHEAD)])
            prefetch(items, offsets[np.uint32(holders[holder + np.uint64(_AHEAD)])])
        if basket < baskets.anchored:
            anchored += 1
            for position in range(np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])):
                other = np.uint32(items[position])
                if other < rarest:
                    break
                item_at[np.uint64(touched)] = other
                touched += tally[other] == 0
                tally[other] += 1

    min_count = end - first + 1 if goal.kind == ALL and goal.max_length == 1 else _least_count(goal, bound)
    slots = own = entries = 0
    for index in range(touched):
        other = np.uint32(item_at[index])
        count, tally[other] = tally[other], 0
        if other == item or count >= min_count:
            entries += count
            own += int64(other < item)
            item_at[slots] = other
            slots += 1
    split = (anchored + 63) >> 6
    width = split + ((end - first - anchored + 63) >> 6)
    is_sparse = width > 3 and 4.0 * entries * entries < 1.0 * slots * slots * width * anchored
    pairs = np.zeros(slots * slots if is_sparse and slots <= _LARGEST_PAIR_TABLE else 0, np.int32)
    if slots * width > len(words) or slots > len(stack):
        return NEEDS_SCRATCH, pairs
    rarer, commoner = 0, own + 1
    for slot in range(slots):
        other = np.uint32(item_at[slot])
        tally[other] = slot + 1
        row = own if other == item else rarer if other < item else commoner
        rarer += int64(other < item)
        commoner += int64(other > item)
        stack[row, _SLOT], stack[row, _COUNT], stack[row, _BITS] = slot, end - first, slot * width
    for word in range(slots * width):
        words[word] = 0

    for index in range(end - first):
        basket = np.uint32(holders[np.uint64(end - 1 - index)])
        bit = index if index < anchored else index - anchored + (split << 6)
        found = common = 0
        for position in range(np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])):
            other = np.uint32(items[position])
            if other < rarest:
                break
            seen[np.uint64(found)] = tally[other] - 1
            found += tally[other] > 0
            common = found if other > item else common
        for one in range(np.uint64(found)):
            words[np.uint64(seen[one] * width + (bit >> 6))] |= np.uint64(1) << np.uint64(bit & 63)
        if len(pairs) and index < anchored:
            for one in range(np.uint64(common)):
                for two in range(np.uint64(found)):
                    pairs[np.uint64(seen[one] * slots + seen[two])] += 1
    for slot in range(slots):
        tally[item_at[slot]] = 0
    _enter(task.levels, int64(0), (0, own, own + 1, slots, width, split, slots * width, 0))
    return DONE, pairs


@helper
def _descend(
    goal: Goal, shared: Shared, task: _Task, buffers: Buffers, pairs: Codes, written: tuple[int, int, float]
) -> tuple[int, tuple[int, int, float]]:
    """Visit the itemsets of one task."""
    kind, bound, stop = goal.kind, shared.bound, shared.stop
    words, stack, stream, starts = buffers
    path, levels = task.path, task.levels
    families, stream_end, itemsets = written
    middle, slots = len(path) // 2, levels[0, _END]
    depth = int64(0)
    while depth >= 0 and not stop[0]:
        if levels[depth, _CURSOR] == levels[depth, _FIRST]:
            depth -= 1
            continue
        levels[depth, _CURSOR] -= 1
        node, end, perfect = levels[depth, _CURSOR], levels[depth, _END], levels[depth, _PERFECT]
        width, split, free = levels[depth, _WIDTH], levels[depth, _SPLIT], levels[depth, _FREE]
        slot, count, bits = stack[node, _SLOT], stack[node, _COUNT], stack[node, _BITS]
        path[depth] = slot
        size = depth + 1
        if (count << LENGTH_BITS) - size < bound[0]:
            continue

        # Join the node with its siblings. Where its bitset is mostly zero words, the joins leave them out.
        start = levels[depth, _START] if kind != ALL else node + 1 if size < goal.max_length else end
        if free + (end - start + 2) * width > len(words) or 2 * end - start > len(stack):
            return NEEDS_SCRATCH, written
        picks, child_width, child_split = free, width, split
        if width > 4 and start + 1 < end:
            used = used_anchored = 0
            for word in range(width):
                words[np.uint64(picks + used)] = word
                used += words[np.uint64(bits + word)] != 0
                used_anchored = used if word < split else used_anchored
            if 2 * used < width:
                child_width, child_split, free = used, used_anchored, free + used
        min_count = _least_count(goal, bound[0])
        # Later siblings give the children, which grow up from `first`. Then those passed over grow down from it.
        lowest = first = last = end + max(node - start, 0)
        is_covered = False
        for sibling in range(end - 1, start - 1, -1):
            if sibling == node:
                if last == first and kind == CLOSED:  # without children, only a sibling in all its baskets matters
                    min_count = count
                continue
            other, theirs = stack[np.uint64(sibling), _SLOT], stack[np.uint64(sibling), _BITS]
            if stack[np.uint64(sibling), _COUNT] < min_count:
                continue
            if len(pairs) and depth and pairs[np.uint64(slot * slots + other)] < min_count:
                continue
            joint = low = int64(0)
            for high in (child_split, child_width):
                if child_width == width:
                    joint += _intersect(words, bits + low, theirs + low, free + low, high - low)
                else:
                    joint += _intersect_at(words, bits, theirs, picks + low, free + low, high - low)
                low = high
                if joint < min_count or high == child_width:
                    break
            if joint < min_count:
                continue
            if sibling < node:
                if joint == count or last == first:
                    is_covered = True
                    break
                row = lowest = lowest - 1
            # A top search must see each itemset's length, so it cannot fold them into families.
            elif joint == count and (kind != ALL or not goal.top):
                path[middle + perfect] = other
                perfect += 1
                continue
            else:
                row = last  # keep the children sorted, the rarest first
                while row > first and stack[np.uint64(row - 1), _COUNT] > joint:
                    for column in range(3):
                        stack[np.uint64(row), column] = stack[np.uint64(row - 1), column]
                    row -= 1
                last += 1
            stack[row, _SLOT], stack[row, _COUNT], stack[row, _BITS] = other, joint, free
            free += child_width
        if is_covered:
            continue

        is_result = kind != MAXIMAL or last == first
        if kind == MAXIMAL and last > first:
            # If all children fit together, nothing else below here can be maximal.
            joint, together = stack[first, _COUNT], stack[first, _BITS]
            for child in range(first + 1, last):
                if joint >= min_count:
                    joint, together = (
                        _intersect(words, together, stack[child, _BITS], free, child_width),
                        free,
                    )
            if joint >= min_count:
                is_result = True
                for row in range(lowest, first):
                    wider = _intersect(words, together, stack[row, _BITS], free + child_width, child_width)
                    is_result = is_result and wider < min_count
                for child in range(first, last):
                    path[middle + perfect] = stack[child, _SLOT]
                    perfect += 1
                count, last = joint, first

        optional = perfect if kind == ALL else 0
        length = size + perfect - optional
        score = (count << LENGTH_BITS) - length
        if length > goal.max_length:
            continue
        if is_result and score >= bound[0]:
            if stream_end + HEADER + size + perfect > len(stream):
                return NEEDS_OUTPUT, written
            starts[families] = stream_end
            families += 1
            stream[stream_end], stream[stream_end + 1], stream[stream_end + 2] = count, length, optional
            for index in range(size + perfect):
                taken = path[np.uint64(index if index < size else middle + index - size)]
                stream[np.uint64(stream_end + HEADER + index)] = task.item_at[np.uint64(taken)]
            stream_end += HEADER + size + perfect
            if goal.top:
                bound[0] = max(bound[0], _keep_best(task.best, score))  # a lost race only leaves it lower
            else:
                itemsets += _subsets(optional, goal.max_length - length)
                if itemsets > goal.limit:
                    return TOO_MANY, written
        if last > first:
            depth += 1
            _enter(levels, depth, (lowest, first, last, last, child_width, child_split, free, perfect))
    return DONE, (families, stream_end, itemsets)


@helper
def _enter(levels: Ints, depth: int, level: tuple[int, ...]) -> None:
    for column in range(len(level)):
        levels[depth, column] = level[column]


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
def _subsets(items: int, largest: int) -> float:
    ways = total = 1.0
    for taken in range(min(items, largest)):
        ways = ways * (items - taken) / (taken + 1)
        total += ways
    return total


@helper
def _keep_best(heap: Ints, score: int) -> int:
    """Put `score` in place of the lowest of the min-heap, if it is higher. Returns the new lowest."""
    if score > heap[0]:
        parent, child = 0, 1
        while child < len(heap):
            child += child + 1 < len(heap) and heap[child + 1] < heap[child]
            if heap[child] >= score:
                break
            heap[parent] = heap[child]
            parent, child = child, 2 * child + 1
        heap[parent] = score
    return int(heap[0])
