"""Sends rows that lie on disk down a tree: to the children of one node, or to all nodes under one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Codes, Floats
from dbmine.kernels.trees.layout import BRANCHES, COUNTS, SLACK
from dbmine.kernels.trees.nodes import find_branches
from dbmine.kernels.trees.pouring import pour, reshare
from dbmine.learning.blocks import Block, Piece, Shelf, coalesced, each_block
from dbmine.learning.cohorts import Cohorts


def shelved_branches(
    job: Job, node: Floats, pieces: Sequence[Piece], shelf: Shelf, block_rows: int
) -> Iterator[tuple[int, list[Piece]]]:
    """Each branch that gets rows, with them, the small ones first. They include its share of those without a value."""
    branches = int(node[BRANCHES])
    sizes, masses = np.zeros(branches + 1, np.int64), np.zeros(branches + 1)
    for block in each_block(job, pieces):
        slots = _taken(node, block) + 1
        sizes += np.bincount(slots, minlength=branches + 1)
        masses += np.bincount(slots, block.weights, branches + 1)
    sizes, masses = sizes[1:], masses[1:]
    shares = masses / masses.sum() if masses.any() else np.full(branches, 1 / branches)
    cohorts, buckets, lost = Cohorts(sizes, 2 * block_rows, block_rows), defaultdict(list), []
    for block in each_block(job, coalesced(pieces, 2 * block_rows)):
        taken = _taken(node, block)
        block = block._replace(keys=block.keys[:0])
        if (taken < 0).any():
            lost.append(shelf.keep(block.take(np.flatnonzero(taken < 0))))
            block, taken = block.take(np.flatnonzero(taken >= 0)), taken[taken >= 0]
        for bucket, own in cohorts.split(block._replace(keys=taken[None].astype(np.uint64))):
            buckets[bucket].append(shelf.keep(own))
        del block, taken
    is_large = sizes > block_rows

    def rows_of(branch: int) -> list[Piece]:
        known = cohorts.pieces(branch, buckets[cohorts.bucket_of(branch)])
        return coalesced([*known, *(_scaled(piece, shares[branch]) for piece in lost)], block_rows)

    for branch in np.flatnonzero(~is_large & (shares > 0)).tolist():
        yield branch, rows_of(branch)
    cohorts = Cohorts(sizes, 2 * block_rows, block_rows)  # the last bucket of small ones need not stay in memory
    for branch in np.flatnonzero(is_large).tolist():
        yield branch, rows_of(branch)


def poured(job: Job, nodes: Floats, top: int, pieces: Sequence[Piece]) -> Floats:
    """The classes' weights at `top` and below, if it had these rows.

    Missing values are shared out as the known ones fall, so each pass sets at least one more level right.
    """
    shares, counts = np.zeros(len(nodes)), np.empty((len(nodes), nodes.shape[1] - COUNTS))
    while True:
        sums = np.zeros((len(nodes), counts.shape[1] + 2))
        for block in each_block(job, pieces):
            pour(nodes, top, shares, block.numbers, block.codes, block.target, block.weights, sums)
        if reshare(nodes, sums, shares, counts) < SLACK / 1000:
            return counts


def _taken(node: Floats, block: Block) -> Codes:
    taken = np.empty(block.size, np.int32)
    find_branches(node, block.numbers, block.codes, np.arange(block.size, dtype=np.int32), taken)
    return taken


def _scaled(piece: Piece, share: float) -> Piece:
    def read() -> Block:
        block = piece.read()
        return block._replace(weights=block.weights * share)

    return Piece(piece.size, read)
