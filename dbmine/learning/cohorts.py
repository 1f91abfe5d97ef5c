"""Sorts blocks by group in two steps: into buckets of neighbouring groups, and later within the bucket at hand.

In one step, each block would fall into as many tiny pieces as there are groups. A row's group is its last key.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dbmine.learning.blocks import Block, Piece, coalesced, in_memory, joined


class Cohorts:
    def __init__(self, sizes: NDArray[np.int64], bucket_rows: int, block_rows: int) -> None:
        """A group of more than half of `bucket_rows` is alone in its bucket, and is never in memory whole."""
        self.sizes, self._block_rows = sizes, block_rows
        self._is_large = sizes > bucket_rows // 2
        stretch = (np.cumsum(sizes) - sizes) // max(bucket_rows // 2, 1)
        is_first = self._is_large | (np.diff(stretch, prepend=-1) > 0)
        self._buckets = (np.cumsum(is_first) - 1).astype(np.min_scalar_type(is_first.sum()))
        self._open: tuple[int, Block, dict[int, NDArray[np.intp]]] | None = None

    def bucket_of(self, group: int) -> int:
        return int(self._buckets[group])

    def split(self, block: Block) -> Iterator[tuple[int, Block]]:
        for bucket, rows in _members(self._buckets.take(block.keys[-1].view(np.int64))).items():
            yield bucket, block if len(rows) == block.size else block.take(rows)

    def pieces(self, group: int, bucket: Sequence[Piece]) -> list[Piece]:
        """The group's rows among those of its bucket."""
        if self._is_large[group] or not bucket:
            return coalesced([_without_group(piece) for piece in bucket], self._block_rows)
        if not self._open or self._open[0] != self.bucket_of(group):
            self._open = None
            block = joined([piece.read() for piece in bucket])
            members = _members(block.keys[-1].astype(np.min_scalar_type(len(self.sizes))))
            self._open = (self.bucket_of(group), block._replace(keys=block.keys[:-1]), members)
        _, block, members = self._open
        rows, step = members.get(group, np.zeros(0, np.intp)), self._block_rows
        return [in_memory(block.take(rows[start : start + step])) for start in range(0, len(rows), step)]


def _members(numbers: NDArray[np.unsignedinteger]) -> dict[int, NDArray[np.intp]]:
    order = np.argsort(numbers, kind="stable")
    counts = np.bincount(numbers)
    ends, present = np.cumsum(counts), np.flatnonzero(counts)
    spans = zip(present.tolist(), (ends - counts)[present].tolist(), ends[present].tolist(), strict=True)
    return {number: order[start:stop] for number, start, stop in spans}


def _without_group(piece: Piece) -> Piece:
    def read() -> Block:
        block = piece.read()
        return block._replace(keys=block.keys[:-1])

    return Piece(piece.size, read)
