"""DIANA's splits. The members of a cluster lie side by side in `members`, in ascending order."""

import numpy as np

from dbmine.kernels.compiling import Flags, Floats, Ints, inner, kernel

_TIE = 1e-12  # as a share of the diameter


@kernel
def split_all(matrix: Floats, stop: Ints) -> tuple[Ints, Floats]:
    """The splits in their order, as the first point of each side and the diameter before."""
    count = len(matrix)
    pairs, heights = np.zeros((count - 1, 2), np.int64), np.zeros(count - 1)
    members, spare, is_splinter = np.arange(count), np.empty(count, np.int64), np.zeros(count, np.bool_)
    # Of each point: the sum of its distances within its cluster and to the splinter group, and its furthest fellow.
    sums, to_splinter, furthest = np.zeros(count), np.zeros(count), np.zeros(count, np.int64)
    # Of each cluster, under its first point.
    diameters, starts, ends = np.full(count, -1.0), np.zeros(count, np.int64), np.full(count, count)
    for point in range(count):
        if stop[0]:
            return pairs, heights
        sums[point], furthest[point] = _survey(matrix[point], members)
        diameters[0] = max(diameters[0], matrix[point, furthest[point]])
    for step in range(count - 1):
        widest = diameters.argmax()
        start, end, heights[step] = starts[widest], ends[widest], diameters[widest]
        own = members[start:end]
        moved = _splinter(matrix, own, sums, heights[step] * _TIE, is_splinter, to_splinter, stop)
        if stop[0]:
            break
        _partition(own, is_splinter, moved, spare)
        for side, (low, high) in enumerate(((start, start + moved), (start + moved, end))):
            part, diameter = members[low:high], 0.0
            for point in part if heights[step] > 0 else part[:0]:
                if side == 0 or is_splinter[furthest[point]]:
                    sums[point], furthest[point] = _survey(matrix[point], part)
                else:
                    sums[point] -= to_splinter[point]
                diameter = max(diameter, matrix[point, furthest[point]])
            first = part[0]
            pairs[step, side], starts[first], ends[first] = first, low, high
            diameters[first] = diameter if len(part) > 1 else -1.0
    return pairs, heights


@inner
def _survey(row: Floats, members: Ints) -> tuple[float, int]:
    """Of equally far ones the last is named, which is the last to leave."""
    total, greatest, furthest = 0.0, -1.0, 0
    for point in members:
        total += row[point]
        if row[point] >= greatest:
            greatest, furthest = row[point], point
    return total, furthest


@inner
def _splinter(
    matrix: Floats, members: Ints, sums: Floats, tie: float, is_splinter: Flags, to_splinter: Floats, stop: Ints
) -> int:
    """Moves the point that is further from the rest than from the splinter group by most, while there is one."""
    for point in members:
        is_splinter[point], to_splinter[point] = False, 0.0
    moved, latest = 0, members[0]
    while moved < len(members) - 1 and not stop[0]:
        per_rest, per_splinter = 1 / (len(members) - moved - 1), 1 / max(moved, 1)
        row, bar, chosen = matrix[latest], tie if moved else -1.0, -1
        for point in members:
            if not is_splinter[point]:
                to_splinter[point] += row[point] if moved else 0.0
                excess = (sums[point] - to_splinter[point]) * per_rest - to_splinter[point] * per_splinter
                if excess > bar:
                    bar, chosen = excess + tie, point
        if chosen < 0:
            break
        is_splinter[chosen], moved, latest = True, moved + 1, chosen
    return moved


@inner
def _partition(members: Ints, is_splinter: Flags, moved: int, spare: Ints) -> None:
    front, back = 0, moved
    for point in members:
        spare[front if is_splinter[point] else back] = point
        front, back = front + is_splinter[point], back + (not is_splinter[point])
    for at in range(len(members)):
        members[at] = spare[at]
