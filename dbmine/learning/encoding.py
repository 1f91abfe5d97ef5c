"""Turns the fed rows of `training` into blocks, group by group, and their texts into codes."""

import contextlib
import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows
from dbmine.core.tables import Column
from dbmine.learning import screening
from dbmine.learning.blocks import Block, Piece, Shelf, block_rows, coalesced, in_memory
from dbmine.learning.dataset import KEPT_SHARE, Dataset, row_bytes
from dbmine.learning.problem import Problem
from dbmine.learning.vocabulary import Vocabulary, declared
from dbmine.tallies.classes import MOST_CLASSES

_BYTES_PER_LEVEL = 400


@dataclass(eq=False)
class Encoded:
    job: Job
    problem: Problem
    vocabulary: Vocabulary
    pieces: dict[int, list[Piece]]  # by group
    fed: NDArray[np.int64]  # how many rows each group has, with those that lack a target or a weight

    def dataset(self, group: int = 0) -> Dataset:
        if not (pieces := self.pieces.get(group)):
            raise screening.nothing_to_learn(self.problem)
        if not self.problem.groups:
            return Dataset.of(self.job, self.problem, self.vocabulary, pieces)
        pieces = coalesced(pieces, block_rows(self.job, row_bytes(self.problem)))
        return Dataset.gathered(self.job, self.problem, self.vocabulary, pieces)


@contextlib.contextmanager
def encoded(job: Job, problem: Problem, rows: Rows) -> Iterator[Encoded]:
    """`rows` have the columns `problem.fed`. Identifiers among them are refused."""
    job.report("encoding rows")
    nbytes = rows.count * row_bytes(problem)
    fits = nbytes <= job.free_memory * KEPT_SHARE
    with contextlib.nullcontext() if fits else job.scratch_file() as file:
        encoder = _Encoder(job, problem, rows.count, Shelf(file) if file else None)
        result = encoder.encode(rows)
        job.hold(result, nbytes if fits else 0)
        all_pieces = list(itertools.chain.from_iterable(result.pieces.values()))
        suspects = screening.counters(problem, all_pieces, _spans(job, rows, problem))
        screening.refuse(problem, result.vocabulary, encoder.present, suspects)
        yield result


class _Dictionary:
    """Gives each text a code as it is met, on any thread."""

    def __init__(self, job: Job, column: Column) -> None:
        self.codes = {text: code for code, text in enumerate(declared(column))}
        self.present = 0
        self._job, self._column, self._lock = job, column, threading.Lock()

    def encode(self, values: pa.Array, out: NDArray[np.int32]) -> None:
        found = values.dictionary_encode()
        texts = found.dictionary.cast(pa.string()).to_pylist()
        with self._lock:
            table = [self.codes.setdefault(text, len(self.codes)) for text in texts]
            self.present += len(values) - values.null_count
        indices = found.indices.fill_null(-1) if values.null_count else found.indices
        np.array([*table, -1], np.int32).take(indices.to_numpy(), out=out, mode="wrap")
        purpose = f'the {len(self.codes):,} or more values of "{self._column.name}"'
        self._job.require(len(self.codes) * _BYTES_PER_LEVEL, purpose, "exclude that column")


class _Encoder:
    def __init__(self, job: Job, problem: Problem, count: int, shelf: Shelf | None) -> None:
        self._job, self._problem, self._shelf = job, problem, shelf
        self._classes = _Dictionary(job, problem.features.target)
        self._dictionaries = [_Dictionary(job, column) for column in problem.features.categories]
        # With groups, a block falls into a piece for each. Those should not be tiny.
        self._rows = block_rows(job, row_bytes(problem)) if not problem.groups else count
        self._lock = threading.Lock()
        self._pieces: dict[int, list[Piece]] = defaultdict(list)
        self._fed = np.zeros(0 if problem.groups else 1, np.int64)

    @property
    def present(self) -> list[int]:
        """How many rows have a value: of the target, and then of each categorical feature."""
        return [dictionary.present for dictionary in (self._classes, *self._dictionaries)]

    def encode(self, rows: Rows) -> Encoded:
        slices = (
            batch.slice(start, self._rows) for batch in rows.batches() for start in range(0, len(batch), self._rows)
        )

        def work(_: int) -> None:
            while not self._job.stop[0]:
                with self._lock:
                    batch = next(slices, None)
                if batch is None:
                    return
                self._file(batch)

        self._job.map(work, range(self._job.threads if rows.count > 2 * self._rows or self._problem.groups else 1))
        levels = [list(dictionary.codes) for dictionary in self._dictionaries]
        vocabulary = Vocabulary(self._problem.features, list(self._classes.codes), levels)
        return Encoded(self._job, self._problem, vocabulary, self._pieces, self._fed)

    def _file(self, batch: pa.RecordBatch) -> None:
        fed = np.bincount(batch["cohort"].to_numpy()) if self._problem.groups else np.array([len(batch)])
        if batch["target"].null_count:
            batch = batch.filter(batch["target"].is_valid())
        keep = self._shelf.keep if self._shelf else in_memory
        pieces = [(group, keep(block)) for group, block in self._by_group(batch) if block.size]
        with self._lock:
            self._fed = np.pad(self._fed, (0, max(len(fed) - len(self._fed), 0)))
            self._fed[: len(fed)] += fed
            for group, piece in pieces:
                self._pieces[group].append(piece)

    def _by_group(self, batch: pa.RecordBatch) -> Iterator[tuple[int, Block]]:
        block = self._block(batch)
        if not self._problem.groups:
            yield 0, block
            return
        groups = batch["cohort"].to_numpy()
        sizes = np.bincount(groups)
        block = block.take(np.argsort(groups.astype(np.min_scalar_type(len(sizes))), kind="stable"))
        ends = np.cumsum(sizes)
        for group in np.flatnonzero(sizes).tolist():
            yield group, block.part(ends[group] - sizes[group], ends[group])

    def _block(self, batch: pa.RecordBatch) -> Block:
        features, size = self._problem.features, len(batch)
        codes = np.empty((len(features.categories), size), np.int32)
        for dictionary, name, out in zip(self._dictionaries, features.category_names, codes, strict=True):
            dictionary.encode(batch[name], out)
        if features.has_classes:
            self._classes.encode(batch["target"], target := np.empty(size, np.int32))
            if len(self._classes.codes) > MOST_CLASSES:
                raise screening.too_many_classes(features.target, f"more than {MOST_CLASSES:,} values")
        else:
            target = np.array(batch["target"])
        weights = np.array(batch["weight"]) if self._problem.weight else np.ones(size)
        numbers = _stacked(batch, features.number_names, np.float64)
        return Block(numbers, codes, target, weights, _stacked(batch, list(self._problem.keys), np.uint64))


def _stacked(batch: pa.RecordBatch, names: list[str], dtype: type) -> NDArray[Any]:
    matrix: NDArray[Any] = np.empty((len(names), len(batch)), dtype)
    for name, row in zip(names, matrix, strict=True):
        row[:] = batch[name].to_numpy(zero_copy_only=False)
    return matrix


def _spans(job: Job, rows: Rows, problem: Problem) -> dict[str, float]:
    """How many whole numbers each possible counter ranges over."""
    import pyarrow.compute as pc

    def span(name: str) -> float:
        ends = [pc.min_max(array).as_py() for array in rows.column(name) if array.null_count < len(array)]
        return max((end["max"] for end in ends), default=0) - min((end["min"] for end in ends), default=0) + 1

    names = list(problem.counters) if rows.count else []
    return dict(zip(names, job.map(span, names), strict=True))
