"""Training rows as arrays, in blocks that lie in memory or on disk."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from dbmine.core.array_file import ArrayFile
from dbmine.core.jobs import Job

R = TypeVar("R")

_BLOCK_BYTES = 4 << 20
_MOST_ROWS = 50_000
_FEWEST_ROWS = 500


class Block(NamedTuple):
    """Every array is C-contiguous, has a row's entries at one place of its last axis, and must not be written to."""

    numbers: NDArray[np.float64]  # a row for each numeric feature; NaN is missing, and infinities occur
    codes: NDArray[np.int32]  # a row for each categorical feature; -1 is missing
    target: NDArray[Any]  # the class's place as int32, or a finite float64
    weights: NDArray[np.float64]  # finite, and above 0
    keys: NDArray[np.uint64]  # a row for each of the problem's keys

    @property
    def size(self) -> int:
        return len(self.target)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)

    def take(self, rows: NDArray[np.intp]) -> "Block":
        return Block._make([array.take(rows, axis=-1) for array in self])


def joined(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    return Block(*[np.ascontiguousarray(np.concatenate(arrays, axis=-1)) for arrays in zip(*blocks, strict=True)])


class Piece(NamedTuple):
    """A block that may have to be read or made first."""

    size: int
    read: Callable[[], Block]


def in_memory(block: Block) -> Piece:
    return Piece(block.size, lambda: block)


class Shelf:
    """Keeps blocks in a scratch file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = ArrayFile(file)

    def keep(self, block: Block) -> Piece:
        _, read = self.store(block)
        return Piece(block.size, lambda: Block(*read()))

    def store(self, arrays: Sequence[NDArray[Any]]) -> tuple[int, Callable[[], list[NDArray[Any]]]]:
        """Where the arrays start, one after another, and what reads them back."""
        layout = [(array.shape, array.dtype) for array in arrays]
        start = self._file.append(*arrays)

        def read() -> list[NDArray[Any]]:
            copies = [np.empty(shape, dtype) for shape, dtype in layout]
            self._file.read_into(start, *copies)
            return copies

        return start, read

    def overwrite(self, start: int, array: NDArray[Any]) -> None:
        self._file.write(start, array)


def block_rows(job: Job, row_bytes: int) -> int:
    """So many that a block outweighs Python's overhead, and yet stays in the cache."""
    return min(max(min(_BLOCK_BYTES, job.free_memory // (16 * job.threads)) // row_bytes, _FEWEST_ROWS), _MOST_ROWS)


def coalesced(pieces: Sequence[Piece], rows: int) -> list[Piece]:
    """Runs of small pieces as one each, of about so many rows."""
    runs: list[list[Piece]] = []
    filled = rows
    for piece in pieces:
        if filled + piece.size > rows:
            runs.append([])
            filled = 0
        runs[-1].append(piece)
        filled += piece.size

    def as_one(run: list[Piece]) -> Piece:
        return Piece(sum(piece.size for piece in run), lambda: joined([piece.read() for piece in run]))

    return [as_one(run) for run in runs]


def each_block(job: Job, pieces: Sequence[Piece]) -> Iterator[Block]:
    for piece in pieces:
        yield from job.map(operator.call, [piece.read])  # which raises if the statement is gone


def in_shares(job: Job, pieces: Sequence[Piece], work: Callable[[Iterator[Block]], R]) -> list[R]:
    """`work` on each thread's share of the blocks. The shares follow one another in the blocks' order."""
    threads = max(min(job.threads, len(pieces)), 1)

    def share(number: int) -> R:
        own = pieces[len(pieces) * number // threads : len(pieces) * (number + 1) // threads]
        return work(piece.read() for piece in own if not job.stop[0])

    return job.map(share, range(threads))
