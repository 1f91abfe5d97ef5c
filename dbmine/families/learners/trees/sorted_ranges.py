"""Sorts the numeric features of rows that do not fit in memory, and gives each back a range of values at a time."""

import functools
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from dbmine.core.array_file import ArrayFile
from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.trees.layout import RANK_SHIFT
from dbmine.kernels.trees.presorting import rank_numbers
from dbmine.learning.blocks import Block, Piece, coalesced, each_block

_VALUE, _WEIGHT, _LABEL, _WIDTH = range(4)  # the doubles of a record
_BYTES_A_VALUE = 250  # while a range is searched, with as many values that wait for the next
_LONGEST_RUN = 1 << 20
_SHORTEST_PAGE = 64


class Range(NamedTuple):
    """It starts with the last value of the range before, without weight, so that no cut falls between two."""

    entries: Ints  # in order
    weights: Floats
    values: Floats  # the distinct ones


class SortedRanges:
    """Sorted runs lie in a file in pages. Read in the order of their first values, few pages reach past the next."""

    def __init__(self, job: Job, pieces: Sequence[Piece], numbers: int, classes: int, file: IO[bytes]) -> None:
        self._job, self._file = job, ArrayFile(file)
        room = job.free_memory // max(job.threads * _BYTES_A_VALUE, 40 * numbers)
        self._run = min(max(room, _SHORTEST_PAGE), _LONGEST_RUN)
        self._page = min(max(self._run**2 // sum(piece.size for piece in pieces), _SHORTEST_PAGE), self._run)
        self.known = np.zeros((numbers, classes))  # the weight of the rows that have a value
        # For each feature and run, rows of its pages' first values, places in the file, and lengths.
        self._pages: list[list[Floats]] = [[] for _ in range(numbers)]
        for run in each_block(job, coalesced(pieces, self._run) if numbers else []):
            job.map(functools.partial(self._keep, run), range(numbers))

    def ranges(self, feature: int) -> Iterator[Range]:
        pages, step = np.concatenate(self._pages[feature]), self._run // self._page
        pages, held = pages[pages[:, 0].argsort(kind="stable")], np.zeros((0, _WIDTH))
        for first in range(0, len(pages), step):
            if self._job.stop[0]:
                return
            records = self._read(held, pages[first : first + step, 1:].astype(np.int64))
            is_due = records[:, _VALUE] <= (pages[first + step, 0] if first + step < len(pages) else np.inf)
            due = np.ascontiguousarray(records.compress(is_due, axis=0).T)
            entries, values = due[:1].argsort(), np.empty((1, due.shape[1]))
            held = np.vstack([(due[_VALUE, entries[0, -1]], 0, 0), records.compress(~is_due, axis=0)])
            rank_numbers(due[:1], due[_LABEL].astype(np.int32), entries, values, np.empty(1))
            yield Range(entries[0], due[_WEIGHT], values[0, : (entries[0, -1] >> RANK_SHIFT) + 1])

    def _keep(self, run: Block, feature: int) -> None:
        present = np.flatnonzero(~np.isnan(run.numbers[feature]))
        order = present[run.numbers[feature, present].argsort()]
        labels, weights = run.target.take(order), run.weights.take(order)
        records = np.column_stack([run.numbers[feature].take(order), weights, labels])
        self.known[feature] += np.bincount(labels, weights, self.known.shape[1])
        start = self._file.append(records.ravel())
        firsts = np.arange(0, len(records), self._page)
        lengths = np.minimum(len(records) - firsts, self._page)
        self._pages[feature].append(np.column_stack([records[firsts, _VALUE], start + 8 * _WIDTH * firsts, lengths]))

    def _read(self, held: Floats, pages: Ints) -> Floats:
        records, filled = np.empty((len(held) + pages[:, 1].sum(), _WIDTH)), len(held)
        records[:filled] = held
        for start, length in pages.tolist():
            self._file.read_into(start, records[filled : filled + length])
            filled += length
        return records
