"""Builds the tree. Its shape decides only how quick a search is, so cuts are chosen from a few of a node's points."""

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Floats, Ints, Words, embedded, lean_kernel

# A node's row: its points in the tree's order, and its first child, which the second follows. A leaf has 0.
START, STOP, CHILD = range(3)
DEEPEST = 160
_DEEPEST_CUT = 96  # below which nodes are halved as they lie
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SAMPLE = 32


@lean_kernel
def chain_copies(points: Floats, bits: Words, columns: Ints, table: Ints, counts: Ints, nexts: Ints) -> None:
    """Of rows that are equal in `columns`, the first gets their count and the others 0. Each gets the next, or -1.

    `bits` is a view of the points. `table` is full of -1, and its length is a power of two above their count.
    """
    for row in range(len(points) - 1, -1, -1):
        key = np.uint64(0)
        for column in columns:
            key = (key ^ (bits[row, column] if abs(points[row, column]) > 0 else np.uint64(0))) * _MIXER
            key ^= key >> np.uint64(32)
        slot = np.int64((key * _MIXER) >> np.uint64(24)) & (len(table) - 1)
        while table[slot] >= 0 and not _are_equal(points, row, table[slot], columns):
            slot = (slot + 1) & (len(table) - 1)
        later = table[slot]
        table[slot], nexts[row], counts[row] = row, later, 1
        if later >= 0:
            counts[row], counts[later] = counts[later] + 1, 0


@lean_kernel
def number_copies(firsts: Ints, nexts: Ints, numbers: Ints) -> None:
    """Gives each row the place in `firsts` of the row that it equals."""
    for number in range(len(firsts)):
        numbers[firsts[number]] = number
    for row in range(len(nexts)):
        if nexts[row] >= 0:
            numbers[nexts[row]] = numbers[row]


@embedded
def _are_equal(points: Floats, row: int, other: int, columns: Ints) -> bool:
    for column in columns:
        a, b = points[row, column], points[other, column]
        if a != b and not (np.isnan(a) and np.isnan(b)):
            return False
    return True


@lean_kernel
def split(sketch: Floats, caps: Floats, order: Ints, spare: Ints, nodes: Ints, size: int, stop: Ints) -> int:
    """Cuts the rows of `order` until no leaf has more than `size`, and returns the number of nodes.

    `spare` is longer than `order` by DEEPEST.
    """
    nodes[0, START], nodes[0, STOP], nodes[0, CHILD] = 0, len(order), 0
    node, count = 0, 1
    # Until a node is cut, CHILD has its depth. Left children come first, while their points are in the cache.
    waiting = 0
    while not stop[0]:
        start, end, depth = nodes[node, START], nodes[node, STOP], nodes[node, CHILD]
        if end - start > size:
            own = order[start:end]
            middle = _cut(sketch, caps, own, spare) if depth < _DEEPEST_CUT else 0
            middle = start + (middle if 0 < middle < len(own) else len(own) // 2)
            nodes[count, START], nodes[count, STOP], nodes[count, CHILD] = start, middle, depth + 1
            nodes[count + 1, START], nodes[count + 1, STOP], nodes[count + 1, CHILD] = middle, end, depth + 1
            nodes[node, CHILD], spare[len(order) + waiting] = count, count + 1
            node, count, waiting = count, count + 2, waiting + 1
        else:
            nodes[node, CHILD] = 0
            if not waiting:
                break
            waiting -= 1
            node = spare[len(order) + waiting]
    return count


@embedded
def _cut(sketch: Floats, caps: Floats, rows: Ints, spare: Ints) -> int:
    """Puts the rows of the low side first, and returns their number."""
    column, threshold = _widest(sketch, caps, rows)
    low = high = 0
    for at in range(len(rows)):
        row = rows[at]
        is_low = int(sketch[row, column] <= threshold)
        rows[low], spare[high] = row, row
        low, high = low + is_low, high + 1 - is_low
    for at in range(high):
        rows[low + at] = spare[at]
    return low


@embedded
def _widest(sketch: Floats, caps: Floats, rows: Ints) -> tuple[int, float]:
    """The column that varies most, and its mean."""
    step, best, widest, threshold = max(len(rows) // _SAMPLE, 2), 0, -1.0, 0.0
    for column in range(sketch.shape[1]):
        spread, total, taken, last = 0.0, 0.0, 0, sketch[rows[len(rows) // 2], column]
        for at in range(0, len(rows), step):
            value = sketch[rows[at], column]
            gap = min(abs(value - last), caps[column])
            spread, total, taken = spread + gap * gap, total + value, taken + 1
        mean = total / taken
        if caps[column] == np.inf:
            spread = 2 * (spread - taken * (mean - last) * (mean - last))
        if spread > widest:
            best, widest, threshold = column, spread, mean
    return best, threshold


@lean_kernel
def lay_out(sketch: Floats, nodes: Ints, boxes: Floats, lanes: NDArray[np.float32]) -> None:
    """From the sketch in the tree's order: each leaf column by column, and boxes, which a gap leaves unbounded."""
    width = sketch.shape[1]
    for node in range(len(nodes) - 1, -1, -1):
        start, size, child = nodes[node, START], nodes[node, STOP] - nodes[node, START], nodes[node, CHILD]
        for column in range(width):
            if child:
                low = min(boxes[child, 0, column], boxes[child + 1, 0, column])
                high = max(boxes[child, 1, column], boxes[child + 1, 1, column])
            else:
                low, high, has_gap = np.inf, -np.inf, False
                for at in range(size):
                    value = sketch[start + at, column]
                    lanes[start * width + column * size + at] = value
                    low, high, has_gap = min(low, value), max(high, value), has_gap | np.isnan(value)
                if has_gap:
                    low, high = -np.inf, np.inf
            boxes[node, 0, column], boxes[node, 1, column] = low, high
