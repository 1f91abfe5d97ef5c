"""Gives each point its nearest centre, and measures only where bounds leave a doubt.

The centres form teams of neighbours, as in Ding et al., "Yinyang K-Means" (ICML 2015); with one team the bound is that
of Hamerly, "Making k-means even faster" (SDM 2010). A point's margin is how much further a team's nearest rival is than
its own centre. A cluster's drift is the most that all moves so far can have taken from such a margin. Margins are kept
with the drift of their day added, so that a round writes nothing for the points that it passes over.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.centres.costs import EXTRA_ROWS, Measure, tile_costs
from dbmine.kernels.centres.tallies import enter
from dbmine.kernels.compiling import Codes, Floats, Ints, count_bits, inlined, inner, kernel, prefetch
from dbmine.kernels.lanes import LANES, Lanes, if_equal, if_less, least, load, spread, store

Margins: TypeAlias = NDArray[np.float32]

_BATCH = 256  # doubtful points, which stay in the cache while team after team is tried
_WORD = 64
_SLACK, _TINY, _HUGE = 2e-7, 1e-37, 1e38  # so that single precision never widens a margin
_BEST, _LABEL, _SECOND = range(3)


@kernel
def add_drift(moves: Floats, teams: Ints, drift: Floats) -> None:
    """`moves` are squared, and `teams` has each centre's."""
    furthest, next_furthest = np.zeros(drift.shape[1]), np.zeros(drift.shape[1])
    for centre in range(len(moves)):
        move, team = np.sqrt(moves[centre]), teams[centre]
        next_furthest[team] = max(next_furthest[team], min(move, furthest[team]))
        furthest[team] = max(furthest[team], move)
    for centre in range(len(moves)):
        move = np.sqrt(moves[centre])
        for team in range(drift.shape[1]):
            is_furthest = team == teams[centre] and move == furthest[team]
            drift[centre, team] += move + (next_furthest[team] if is_furthest else furthest[team])


@kernel
def reassign(
    points: Floats,
    labels: Codes,
    margins: Margins,
    is_first: bool,
    centres: Floats,
    tiles: Floats,
    teams: Ints,
    drift: Floats,
    measure: Measure,
    starts: Ints,
    tally: Floats,
    stop: Ints,
) -> int:
    """Of equally near centres the first wins. Returns how many points moved. Labels and margins start as zeros."""
    count, size = drift.shape[1], min(_BATCH, len(points) + _WORD)
    rows, found, spare = np.empty(size, np.int64), np.empty((3, size)), np.empty((4, len(tiles), LANES))
    # For each team: which of the rows it is tried for, and the cost at its nearest centre.
    tried, sizes, nearest = (
        np.empty((count, size + 4), np.int64),
        np.empty(count, np.int64),
        np.empty((count, size + 4)),
    )
    moved = row = 0
    while row < len(points) and not stop[0]:
        row, doubtful = _find_doubtful(labels, margins, drift, row, rows)
        _enlist(points, labels, margins, teams, drift, rows, doubtful, tried, sizes, found)
        for team in range(count):
            _try_team(points, rows, tiles, team, measure, tried, sizes, spare, nearest, found)
        moved += _move(
            points, rows[:doubtful], found, is_first, centres, drift, measure, starts, labels, margins, tally
        )
        _renew_margins(rows[:doubtful], labels, teams, drift, tried, sizes, nearest, found, margins)
    return moved


@inner
def _find_doubtful(labels: Codes, margins: Margins, drift: Floats, start: int, rows: Ints) -> tuple[int, int]:
    """Fills most of `rows`. Returns the row to go on from, and how many it found."""
    row, count, teams = start, 0, drift.shape[1]
    while row < len(labels) and count + _WORD <= len(rows):
        size, word = min(_WORD, len(labels) - row), np.uint64(0)
        for team in range(teams if teams < LANES else 0):  # the longer loop goes inside
            for bit in range(size):
                at = np.uint64(row + bit)
                word |= np.uint64(margins[at, team] <= drift[np.uint32(labels[at]), team]) << np.uint64(bit)
        for bit in range(0 if teams < LANES else size):
            at, is_doubtful = np.uint64(row + bit), False
            for team in range(teams):
                is_doubtful |= bool(margins[at, team] <= drift[np.uint32(labels[at]), team])
            word |= np.uint64(is_doubtful) << np.uint64(bit)
        row, count = row + size, _append(word, row, rows, count)
    return row, count


@inlined
def _append(word: np.uint64, first: int, places: Ints, count: int) -> int:
    """The places of a word's bits. Verdicts gather in words, as a store whose place hangs on one holds up all loads."""
    while word:
        rest = word & (word - np.uint64(1))
        places[np.uint64(count)] = first + count_bits((word ^ rest) - np.uint64(1))
        word, count = rest, count + 1
    return count


@inner
def _enlist(
    points: Floats,
    labels: Codes,
    margins: Margins,
    teams: Ints,
    drift: Floats,
    rows: Ints,
    doubtful: int,
    tried: Ints,
    sizes: Ints,
    found: Floats,
) -> None:
    """A point's own team is always tried, which gives the cost to beat."""
    for slot in range(doubtful):
        prefetch(points, rows[slot] * points.shape[1])
        prefetch(points, (rows[slot] + 1) * points.shape[1] - 1)
        found[_BEST, slot], found[_LABEL, slot] = np.inf, np.inf
    for team in range(len(sizes)):
        size = 0
        for first in range(0, doubtful, _WORD):
            word = ~np.uint64(0) >> np.uint64(max(first + _WORD - doubtful, 0))
            for bit in range(min(_WORD, doubtful - first) if len(sizes) > 1 else 0):
                row = np.uint64(rows[np.uint64(first + bit)])
                label = np.uint32(labels[row])
                is_safe = (margins[row, team] > drift[label, team]) & (teams[label] != team)
                word ^= np.uint64(is_safe) << np.uint64(bit)
            size = _append(word, first, tried[team], size)
        sizes[team] = size
        for place in range(size, size + 3):
            tried[team, place] = tried[team, max(size - 1, 0)]


@inner
def _try_team(
    points: Floats,
    rows: Ints,
    tiles: Floats,
    team: int,
    measure: Measure,
    tried: Ints,
    sizes: Ints,
    spare: Floats,
    nearest: Floats,
    found: Floats,
) -> None:
    count, slots = len(tiles) // len(sizes), tried[team]
    for first in range(0, sizes[team], 4):
        four = rows[slots[first]], rows[slots[first + 1]], rows[slots[first + 2]], rows[slots[first + 3]]
        for tile in range(count):
            costs = tile_costs(points, four, tiles, team * count + tile, measure)
            store(spare, tile * 4 * LANES, costs[0])
            store(spare, (tile * 4 + 1) * LANES, costs[1])
            store(spare, (tile * 4 + 2) * LANES, costs[2])
            store(spare, (tile * 4 + 3) * LANES, costs[3])
        for place in range(4):  # a row that fills the four up beats nothing
            best, label, second = _two_nearest(spare, place, tiles, team * count, count)
            slot = np.uint64(slots[np.uint64(first + place)])
            nearest[team, np.uint64(first + place)] = best
            before = found[_BEST, slot], found[_LABEL, slot], found[_SECOND, slot]
            wins = (best < before[0]) | ((best == before[0]) & (label < before[1]))
            found[_BEST, slot], found[_LABEL, slot], found[_SECOND, slot] = (best, label, second) if wins else before


@inlined
def _two_nearest(costs: Floats, place: int, tiles: Floats, first: int, count: int) -> tuple[float, float, float]:
    """The least cost, its centre, and the next cost. A team's centres are in order."""
    best, second, labels = load(costs, place * LANES), spread(np.inf), _numbers(tiles, first)
    for tile in range(1, count):
        own = load(costs, (tile * 4 + place) * LANES)
        labels, beaten = if_less(own, best, _numbers(tiles, first + tile), labels), if_less(best, own, own, best)
        best, second = if_less(own, best, own, best), if_less(beaten, second, beaten, second)
    lowest = least(best)
    label = least(if_equal(best, spread(lowest), labels, spread(np.inf)))
    return lowest, label, least(if_equal(labels, spread(label), second, best))


@inlined
def _numbers(tiles: Floats, tile: int) -> Lanes:
    return load(tiles, ((tile + 1) * tiles.shape[1] - EXTRA_ROWS + 1) * LANES)


@inner
def _move(
    points: Floats,
    rows: Ints,
    found: Floats,
    is_first: bool,
    centres: Floats,
    drift: Floats,
    measure: Measure,
    starts: Ints,
    labels: Codes,
    margins: Margins,
    tally: Floats,
) -> int:
    moved = 0
    for slot in range(len(rows)):
        row, old, new = rows[slot], labels[np.uint64(rows[slot])], int(found[_LABEL, slot])
        if is_first or new != old:
            labels[np.uint64(row)], moved = new, moved + 1
            enter(points, row, 1.0, centres, new, measure, starts, tally)
            if not is_first:
                enter(points, row, -1.0, centres, old, measure, starts, tally)
                for team in range(drift.shape[1]):  # the new centre is no further than the old, so these still hold
                    margins[row, team] = _margin(margins[row, team], drift[old, team], drift[new, team])
    return moved


@inner
def _renew_margins(
    rows: Ints,
    labels: Codes,
    teams: Ints,
    drift: Floats,
    tried: Ints,
    sizes: Ints,
    nearest: Floats,
    found: Floats,
    margins: Margins,
) -> None:
    _take_roots(found[_BEST], len(rows))
    _take_roots(found[_SECOND], len(rows))
    for team in range(len(sizes)):
        _take_roots(nearest[team], sizes[team] if len(sizes) > 1 else 0)
        for place in range(sizes[team]):
            slot = np.uint64(tried[team, place])
            row = np.uint64(rows[slot])
            label, second, other = np.uint32(labels[row]), found[_SECOND, slot], nearest[team, place]
            margins[row, team] = _margin(
                second if teams[label] == team else other, found[_BEST, slot], drift[label, team]
            )


@inlined
def _take_roots(costs: Floats, count: int) -> None:
    for place in range(count):
        costs[place] = np.sqrt(costs[place])


@inlined
def _margin(rival: float, own: float, drift: float) -> float:
    margin = (rival + drift) * (1 - _SLACK) - own * (1 + _SLACK) - _TINY
    return margin if margin < _HUGE else _HUGE
