"""Turns the fed rows of `training` into blocks, group by group, and their texts into codes."""

import contextlib
import itertools
import math
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows, in_slices
from dbmine.core.tables import Column
from dbmine.learning import screening
from dbmine.learning.blocks import Block, Piece, Shelf, block_rows, in_memory
from dbmine.learning.cohorts import Cohorts
from dbmine.learning.dataset import KEPT_SHARE, Dataset, row_bytes
from dbmine.learning.problem import Problem
from dbmine.learning.vocabulary import Vocabulary, declared
from dbmine.tallies.classes import MOST_CLASSES

_BYTES_PER_LEVEL = 400
_BUCKET_BYTES = 16 << 20


@dataclass(eq=False)
class Encoded:
    job: Job
    problem: Problem
    vocabulary: Vocabulary
    pieces: dict[int, list[Piece]]  # by bucket
    cohorts: Cohorts
    identifiers: Sequence[Column] = ()  # only of a lenient problem. Their codes mean nothing.

    @property
    def fed(self) -> NDArray[np.int64]:
        """How many rows each group has, with those that lack a target or a weight."""
        return self.cohorts.sizes

    def dataset(self, group: int = 0) -> Dataset:
        """Groups are quickest in their order."""
        pieces = self.pieces[self.cohorts.bucket_of(group)]
        if self.problem.groups:
            pieces = self.cohorts.pieces(group, pieces)
        if not pieces:
            raise screening.nothing_to_learn(self.problem)
        make = Dataset.gathered if self.problem.groups and len(pieces) > 1 else Dataset.of
        return make(self.job, self.problem, self.vocabulary, pieces)


@contextlib.contextmanager
def encoded(job: Job, problem: Problem, rows: Rows) -> Iterator[Encoded]:
    """`rows` have the columns `problem.fed`. Identifiers among them are refused."""
    job.report("encoding rows")
    nbytes = rows.count * row_bytes(problem)
    fits = nbytes <= job.free_memory * KEPT_SHARE
    with contextlib.nullcontext() if fits else job.scratch_file() as file:
        encoder = _Encoder(job, problem, _group_sizes(problem, rows), Shelf(file) if file else None)
        result = encoder.encode(rows)
        job.hold(result, nbytes if fits else 0)
        all_pieces = list(itertools.chain.from_iterable(result.pieces.values()))
        suspects = screening.counters(problem, all_pieces, counter_spans(job, rows, problem))
        if problem.is_lenient:
            sizes = screening.level_sizes(result.vocabulary, encoder.present)
            result.identifiers = screening.identifiers(problem, sizes, suspects)
        else:
            screening.refuse(problem, result.vocabulary, encoder.present, suspects)
        yield result


class _Dictionary:
    """Gives each text a code as it is met, on any thread."""

    def __init__(self, job: Job, column: Column, most: float = math.inf) -> None:
        self.codes = {text: code for code, text in enumerate(declared(column))}
        self.present = 0
        self._job, self._column, self._most, self._lock = job, column, most, threading.Lock()

    def encode(self, values: pa.Array, out: NDArray[np.int32]) -> None:
        if len(self.codes) > self._most:
            out.fill(-1)
            return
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
    def __init__(self, job: Job, problem: Problem, sizes: NDArray[np.int64], shelf: Shelf | None) -> None:
        self._job, self._problem, self._shelf = job, problem, shelf
        self._classes = _Dictionary(job, problem.features.target)
        self._dictionaries = [
            _Dictionary(job, column, screening.most_levels(problem, column)) for column in problem.features.categories
        ]
        self._rows = block_rows(job, row_bytes(problem))
        bucket_rows = min(_BUCKET_BYTES, job.free_memory // 6) // row_bytes(problem)
        self._cohorts = Cohorts(sizes, bucket_rows, self._rows)
        if problem.groups:  # a block falls into a piece for each bucket, and those should not be tiny
            self._rows = max(self._rows, bucket_rows // job.threads)
        self._lock = threading.Lock()
        self._pieces: dict[int, list[Piece]] = defaultdict(list)
        self._class_totals = np.zeros(MOST_CLASSES) if problem.groups and problem.features.has_classes else None

    @property
    def present(self) -> list[int]:
        """How many rows have a value: of the target, and then of each categorical feature."""
        return [dictionary.present for dictionary in (self._classes, *self._dictionaries)]

    def encode(self, rows: Rows) -> Encoded:
        in_slices(self._job, rows, self._rows, self._file)
        levels = [list(dictionary.codes) for dictionary in self._dictionaries]
        classes = list(self._classes.codes)
        totals = None if self._class_totals is None else dict(zip(classes, self._class_totals.tolist(), strict=False))
        vocabulary = Vocabulary(self._problem.features, classes, levels, totals)
        return Encoded(self._job, self._problem, vocabulary, self._pieces, self._cohorts)

    def _file(self, batch: pa.RecordBatch) -> None:
        if batch["target"].null_count:
            batch = batch.filter(batch["target"].is_valid())
        block, keep = self._block(batch), self._shelf.keep if self._shelf else in_memory
        parts = self._cohorts.split(block) if self._problem.groups else [(0, block)]
        pieces = [(bucket, keep(part)) for bucket, part in parts if part.size]
        with self._lock:
            if self._class_totals is not None:
                self._class_totals += np.bincount(block.target, block.weights, MOST_CLASSES)
            for bucket, piece in pieces:
                self._pieces[bucket].append(piece)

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
        keys = [*self._problem.keys, *(["cohort"] if self._problem.groups else [])]
        return Block(numbers, codes, target, weights, _stacked(batch, keys, np.uint64))


def _group_sizes(problem: Problem, rows: Rows) -> NDArray[np.int64]:
    if not problem.groups:
        return np.array([rows.count])
    sizes = np.zeros(0, np.int64)
    for groups in rows.column("cohort") if rows.count else ():
        sizes, earlier = np.bincount(groups, minlength=len(sizes)), sizes
        sizes[: len(earlier)] += earlier
    return sizes


def _stacked(batch: pa.RecordBatch, names: list[str], dtype: type) -> NDArray[Any]:
    matrix: NDArray[Any] = np.empty((len(names), len(batch)), dtype)
    for name, row in zip(names, matrix, strict=True):
        row[:] = batch[name].to_numpy(zero_copy_only=False)
    return matrix


def counter_spans(job: Job, rows: Rows, problem: Problem) -> dict[str, float]:
    """How many whole numbers each possible counter ranges over."""
    import pyarrow.compute as pc

    def span(name: str) -> float:
        ends = [pc.min_max(array).as_py() for array in rows.column(name) if array.null_count < len(array)]
        return max((end["max"] for end in ends), default=0) - min((end["min"] for end in ends), default=0) + 1

    names = list(problem.counters) if rows.count else []
    return dict(zip(names, job.map(span, names), strict=True))
