"""What a learner learns from: the rows of one group or fold, as tallies or as arrays."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError, listing
from dbmine.core.jobs import Job, R
from dbmine.learning.blocks import Block, Piece, coalesced, each_block, in_memory, in_shares, joined
from dbmine.learning.problem import Problem
from dbmine.learning.remote import RemoteRows
from dbmine.learning.vocabulary import Narrowing, Vocabulary
from dbmine.models.form import Floats
from dbmine.models.schema import Schema
from dbmine.tallies.labels import place_of

# Blocks that take work to make are kept if they need no more than this share of the free memory.
KEPT_SHARE = 1 / 3
Repeats = Callable[[NDArray[Any]], NDArray[Any]]


@dataclass(eq=False)
class Dataset:
    """Every row has a target and a weight. Classes and levels are those of its own rows, and those of an ENUM."""

    job: Job
    problem: Problem
    vocabulary: Vocabulary
    count: int
    # The weight of each of the vocabulary's entries in each of its classes, and last that of the classes alone.
    census: Floats
    # The rows, in the vocabulary's codes. None if the caller's statement has made `tallies` instead.
    pieces: Sequence[Piece] | None
    tallies: Mapping[str, pa.Table] = field(default_factory=dict)
    costs: Floats | None = None  # the weight of each of the schema's classes
    remote: RemoteRows | None = None  # the way to rows that are in a warehouse, which has no `pieces`

    def __post_init__(self) -> None:
        occurs = self.census > 0
        self._narrowing: Narrowing = self.vocabulary.narrowed(occurs[-1], np.any(occurs[:-1], axis=1))
        self.schema: Schema = self._narrowing.schema
        # The total weight of each class, before class weights. A regression has one.
        self.class_counts: Floats = self.census[-1, self._narrowing.classes]
        self._readable: Sequence[Piece] | None = None

    @classmethod
    def of(cls, job: Job, problem: Problem, vocabulary: Vocabulary, pieces: Sequence[Piece]) -> "Dataset":
        from dbmine.kernels.codes import tally_cells

        shape = (vocabulary.starts[-1] + 1, len(vocabulary.classes) or 1)
        job.require(8 * shape[0] * shape[1] * (job.threads + 2), "counting the categories", "exclude those with most")

        def count(blocks: Iterator[Block]) -> Floats:
            cells = np.zeros(shape)
            for block in blocks:
                labels = block.target if problem.features.has_classes else np.zeros(block.size, np.int32)
                tally_cells(block.codes, vocabulary.starts, labels, block.weights, cells)
            return cells

        census = functools.reduce(operator.iadd, in_shares(job, pieces, count))
        return cls(job, problem, vocabulary, sum(piece.size for piece in pieces), census, pieces)

    @classmethod
    def gathered(cls, job: Job, problem: Problem, vocabulary: Vocabulary, pieces: Sequence[Piece]) -> "Dataset":
        """The same for pieces that take work to make."""
        nbytes = sum(piece.size for piece in pieces) * row_bytes(problem)
        if nbytes > job.free_memory * KEPT_SHARE:
            return cls.of(job, problem, vocabulary, pieces)
        data = cls.of(job, problem, vocabulary, job.map(lambda piece: in_memory(piece.read()), pieces))
        job.hold(data, nbytes)
        return data

    @classmethod
    def united(cls, parts: Sequence["Dataset"]) -> "Dataset":
        """The rows of some subsets of one dataset, without a copy."""
        count, census = sum(part.count for part in parts), np.sum([part.census for part in parts], axis=0)
        pieces = [piece for part in parts for piece in part._raw_pieces()]
        return cls(parts[0].job, parts[0].problem, parts[0].vocabulary, count, census, pieces)

    @property
    def is_weighted(self) -> bool:
        """If not, every weight is 1."""
        return self.problem.weight is not None or self.costs is not None

    @property
    def class_weights(self) -> Floats:
        """What multiplies the weights of each class's rows. `cells` and the blocks include it; `tallies` do not."""
        return np.ones(len(self.class_counts)) if self.costs is None else self.costs

    @property
    def cells(self) -> list[Floats]:
        """For each categorical feature, the weight of each level (down) in each class (across)."""
        cells = self.census[self._narrowing.entries][:, self._narrowing.classes] * self.class_weights
        bounds = self._narrowing.bounds
        return [cells[start:stop] for start, stop in itertools.pairwise(bounds)]

    def blocks(self) -> Iterator[Block]:
        """The rows in the schema's codes. Their order is arbitrary, but the same each time."""
        return each_block(self.job, self.readable_pieces())

    def map(self, work: Callable[[Iterator[Block]], R]) -> list[R]:
        """`work` on each thread's share of `blocks`, with the results in their order."""
        return in_shares(self.job, self.readable_pieces(), work)

    def total(self, work: Callable[[Iterator[Block]], Floats]) -> Floats:
        """The sum of what `map` gives."""
        return functools.reduce(operator.iadd, self.map(work))

    def whole(self, remedy: str) -> Block:
        self.job.require(self.count * row_bytes(self.problem), f"holding {self.count:,} rows", remedy)
        return joined(list(self.blocks()))

    def subset(self, labels: NDArray[Any], repeats: Repeats = np.asarray) -> "Dataset":
        """Each row of `blocks` as often as its label says, or `repeats` of that. Nothing of the others is left."""
        chosen, start = [], 0
        for piece in self._raw_pieces():
            own = labels[start : (start := start + piece.size)]
            if size := int(repeats(own).sum()):
                chosen.append(Piece(size, functools.partial(_repeated, piece, own, repeats)))
        if len(chosen) > 1:
            chosen = coalesced(chosen, max(piece.size for piece in self._raw_pieces()))
        return Dataset.gathered(self.job, self.problem, self.vocabulary, chosen)

    def with_class_weight(self, class_weight: object) -> "Dataset":
        if class_weight is None:
            return self
        if not isinstance(class_weight, dict):
            counts = self.class_counts
            return replace(self, costs=counts.sum() / np.count_nonzero(counts) / np.where(counts > 0, counts, np.inf))
        known = self.vocabulary.classes
        costs = np.ones(len(known))
        for label, cost in class_weight.items():
            if (place := place_of(label, known)) is None:
                raise DbmineError(f"class_weight has '{label}', but the classes are {listing(sorted(known))}")
            costs[place] = cost
        return replace(self, costs=costs[self._narrowing.classes])

    def _raw_pieces(self) -> Sequence[Piece]:
        return self.job.call_reserve() if self.pieces is None else self.pieces

    def readable_pieces(self) -> Sequence[Piece]:
        """The same rows as `blocks`, to be read at will."""
        if self._readable is None:
            pieces = self._raw_pieces()
            recode = functools.partial(_in_schema, self.vocabulary.starts, self._narrowing, self.costs)
            self._readable = [Piece(piece.size, functools.partial(recode, piece)) for piece in pieces]
            if self.count * row_bytes(self.problem) <= self.job.free_memory * KEPT_SHARE:
                self._readable = self.job.map(lambda piece: in_memory(piece.read()), self._readable)
                self.job.hold(self, self.count * (4 * len(self.schema.levels) + 12))
        return self._readable


def row_bytes(problem: Problem) -> int:
    return 8 * (len(problem.features.numbers) + len(problem.keys) + 2) + 4 * len(problem.features.categories)


def _repeated(piece: Piece, labels: NDArray[Any], repeats: Repeats) -> Block:
    counts = repeats(labels)
    return piece.read().take(counts.nonzero()[0] if counts.dtype == bool else np.arange(piece.size).repeat(counts))


def _in_schema(starts: NDArray[np.int64], narrowing: Narrowing, costs: Floats | None, piece: Piece) -> Block:
    from dbmine.kernels.codes import recoded

    numbers, codes, target, weights, keys = piece.read()
    if len(codes):
        codes = recoded(codes, starts, narrowing.entry_codes)
    if narrowing.schema.features.has_classes:
        target = narrowing.class_codes.take(target)
    return Block(numbers, codes, target, weights if costs is None else weights * costs.take(target), keys)
