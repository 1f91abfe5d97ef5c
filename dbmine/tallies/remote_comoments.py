"""Co-moments from a warehouse, whose own regression aggregates need one pass for many pairs."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job, Tallies
from dbmine.core.plans import Algorithm, Run, Shape
from dbmine.core.tables import Column, Table
from dbmine.tallies.comoments import CoMoments, Floats, floats
from dbmine.tallies.numbers import TOO_LARGE

Pair: TypeAlias = tuple[int, int]

# A statement takes the pairs of this many columns by as many. PostgreSQL's rows hold at most 1,664 aggregates.
_TILE = 14
_RANKED_APART_AT_ONCE = 8  # each of these pairs takes two sorts
_RECENTERINGS = 2
_SUMS = ("n", "mean_x", "mean_y", "squares_x", "squares_y", "products", "largest")


@dataclass
class GroupMoments:
    moments: CoMoments
    rows: int
    largest: Floats  # each column's greatest magnitude

    @classmethod
    def blank(cls, width: int, rows: int) -> "GroupMoments":
        return cls(CoMoments(*np.zeros((5, width, width))), rows, np.zeros(width))


def remote_run(
    source: Table, groups: tuple[Column, ...], columns: tuple[Column, ...], algorithm: Algorithm, shape: Shape
) -> Run:
    """A run whose algorithm may call `remote_comoments`."""
    feeds = {"numbers": ("group_id",)}
    return Run("engine/squarable.sql", {"too_large": TOO_LARGE}, source, columns, feeds, algorithm, shape, groups)


def remote_comoments(job: Job, width: int, of_ranks: bool = False) -> GroupMoments:
    """Of the current group's values, or of their average ranks among each pair's rows."""
    work = functools.partial(_of_ranks if of_ranks else _of_values, job, width)
    return job.tallied_together("comoments", work) or GroupMoments.blank(width, 0)


def _of_values(job: Job, width: int, tallies: Tallies) -> dict[int, GroupMoments]:
    found = _of_all_pairs(job, width, tallies, is_ranked=False)
    # A pair far from its centres has lost digits, and is summed again around the means that it was found to have.
    # Equal values then shift to a short number, whose sums are exact.
    pairs = _pairs_where(found, lambda moments: moments.is_rough())
    for _ in range(_RECENTERINGS):
        for start in range(0, len(pairs), _TILE**2):
            batch = pairs[start : start + _TILE**2]
            _tally(job, width, tallies, found, batch, centers=_recentered(found, batch))
        pairs = _pairs_where(found, lambda moments: moments.is_rough() & (moments.squares > 0))
    return found


def _of_ranks(job: Job, width: int, tallies: Tallies) -> dict[int, GroupMoments]:
    found = _of_all_pairs(job, width, tallies, is_ranked=True)
    pairs = _pairs_where(found, CoMoments.loses_rows)
    for start in range(0, len(pairs), _RANKED_APART_AT_ONCE):
        _tally(job, width, tallies, found, pairs[start : start + _RANKED_APART_AT_ONCE], is_ranked=True, is_apart=True)
    return found


def _of_all_pairs(job: Job, width: int, tallies: Tallies, is_ranked: bool) -> dict[int, GroupMoments]:
    found: dict[int, GroupMoments] = {}
    tiles = [range(start, min(start + _TILE, width)) for start in range(0, width, _TILE)]
    for firsts, seconds in itertools.combinations_with_replacement(tiles, 2):
        _tally(job, width, tallies, found, [(i, j) for i in firsts for j in seconds if i <= j], is_ranked=is_ranked)
    return found


def _pairs_where(found: dict[int, GroupMoments], holds: Callable[[CoMoments], np.ndarray]) -> list[Pair]:
    """Those of which it holds for either column in any group."""
    anywhere = functools.reduce(np.logical_or, (holds(own.moments) for own in found.values()), np.zeros((1, 1), bool))
    return [(i, j) for i, j in np.argwhere(np.triu(anywhere | anywhere.T)).tolist()]


def _recentered(found: dict[int, GroupMoments], pairs: Sequence[Pair]) -> pa.Table:
    """Moves the pairs' centres to their means, and returns them."""
    sides = sorted({*pairs, *((j, i) for i, j in pairs)})
    places = tuple(np.array(sides).T)
    for own in found.values():
        own.moments.center[places] += own.moments.offset[places]
    centers = np.array([own.moments.center[places] for own in found.values()])
    columns = {f"center_{i}_{j}": column for (i, j), column in zip(sides, centers.T, strict=True)}
    return pa.table({"group_id": pa.array(list(found), pa.int32()), **columns})


def _tally(
    job: Job,
    width: int,
    tallies: Tallies,
    found: dict[int, GroupMoments],
    pairs: Sequence[Pair],
    centers: pa.Table | None = None,
    is_ranked: bool = False,
    is_apart: bool = False,
) -> None:
    """Puts the entries of `pairs` into `found`."""
    job.report("multiplying columns")
    is_apart |= centers is not None
    sides = [((i, j), (j, i)) if is_apart else ((i, i), (j, j)) for i, j in pairs]
    context = {"pairs": sides, "is_ranked": is_ranked, "is_centered": centers is not None}
    rows = tallies.fetch("tallies/pair_moments.sql", context, **({} if centers is None else {"centers": centers}))
    if not found:
        purpose = f"relating {width:,} columns in {len(rows):,} groups"
        job.require(8 * 5 * width**2 * (len(rows) + 2), purpose, "choose fewer with columns or exclude")
    sums = np.array([floats(rows[name].combine_chunks().flatten().cast(pa.float64())) for name in _SUMS])
    by_group = np.nan_to_num(sums).reshape(len(_SUMS), len(rows), len(pairs)).swapaxes(0, 1)
    i, j = np.array(pairs).T
    for group, size, own in zip(rows["group_id"].to_pylist(), rows["row_count"].to_pylist(), by_group, strict=True):
        n, mean_x, mean_y, squares_x, squares_y, products, largest = own
        if group not in found:
            found[group] = GroupMoments.blank(width, size)
        moments = found[group].moments
        moments.count[i, j] = moments.count[j, i] = n
        moments.offset[i, j], moments.offset[j, i] = mean_x, mean_y
        moments.squares[i, j], moments.squares[j, i] = squares_x, squares_y
        moments.products[i, j] = moments.products[j, i] = np.where((squares_x == 0) | (squares_y == 0), 0, products)
        np.maximum.at(found[group].largest, i, largest)
