"""Tallies a node whose rows lie on disk. Each numeric feature is sorted there, and searched a range at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.trees.choice import least_side, take_cut
from dbmine.kernels.trees.layout import GAP, RANK_SHIFT, TALLY_WIDTH, Rules
from dbmine.kernels.trees.presorting import gap_of, rank_numbers
from dbmine.kernels.trees.tallying import cuts_in_range, tally_table
from dbmine.learning.blocks import Block, Piece, Shelf, each_block, joined

_BYTES_A_VALUE = 250  # while it is sorted and searched, with as many that wait for the next range
_LONGEST_RUN = 1 << 20
_SHORTEST_PAGE = 256


def disk_tallies(job: Job, pieces: Sequence[Piece], rules: Rules, gaps: Floats, total: float) -> Floats:
    tallies = np.zeros((len(rules.branches), TALLY_WIDTH))

    def tally_number(feature: int) -> None:
        with job.scratch_file() as file:
            ranges = _Ranges(job, pieces, feature, rules.classes, Shelf(file))
            known, below = float(ranges.whole.sum()), np.zeros(rules.classes)
            least, near, cuts = least_side(known, rules.classes, rules.min_leaf), [], 0
            for entries, weights, values in ranges:
                found, count = cuts_in_range(entries, weights, values, gaps[feature], below, ranges.whole, least, total)
                near.append(found.copy())
                cuts += count
        if cuts:
            take_cut(np.concatenate(near), known, float(cuts), total, tallies[feature])

    job.map(tally_number, range(len(gaps)))
    # The first row of a table takes the missing values.
    tables = [np.zeros((levels + 1, rules.classes)) for levels in rules.branches[len(gaps) :]]
    for block in each_block(job, pieces if tables else []):
        for table, codes in zip(tables, block.codes, strict=True):
            np.add.at(table.reshape(-1), (codes + 1) * rules.classes + block.target, block.weights)
    for table, tally in zip(tables, tallies[len(gaps) :], strict=True):
        tally_table(table[1:], rules.min_leaf, tally)
    return tallies


def disk_gaps(job: Job, pieces: Sequence[Piece], numbers: int, classes: int) -> Floats:
    def gap(feature: int) -> float:
        distinct, close = 1, 0
        with job.scratch_file() as file:
            for _, _, values in _Ranges(job, pieces, feature, classes, Shelf(file)):
                distinct += len(values) - 1
                close += int(np.count_nonzero(values[1:] <= values[:-1] + GAP))
        return gap_of(distinct, close)

    return np.array(job.map(gap, range(numbers)), np.float64)


class _Ranges:
    """A feature's known values in ascending ranges, each as sorted entries, their weights, and its distinct values.

    A range starts with the last value of the one before, without weight, so that no cut falls between two.
    """

    def __init__(self, job: Job, pieces: Sequence[Piece], feature: int, classes: int, shelf: Shelf) -> None:
        self._job, self.whole = job, np.zeros(classes)
        self._run = min(max(job.free_memory // (job.threads * _BYTES_A_VALUE), _SHORTEST_PAGE), _LONGEST_RUN)
        # A page of each run may wait for the next range.
        self._page = max(self._run**2 // sum(piece.size for piece in pieces), _SHORTEST_PAGE)
        self._page = min(self._page, self._run)
        self._pages: list[tuple[float, Piece]] = []
        for run in self._runs(pieces, feature):
            self.whole += np.bincount(run.target, run.weights, classes)
            order = run.numbers[0].argsort()
            for start in range(0, run.size, self._page):
                page = run.take(order[start : start + self._page])
                self._pages.append((page.numbers[0, 0], shelf.keep(page)))
        self._pages.sort(key=lambda page: page[0])

    def __iter__(self) -> Iterator[tuple[Ints, Floats, Floats]]:
        held: list[Block] = []
        step = self._run // self._page
        for first in range(0, len(self._pages), step):
            if self._job.stop[0]:
                return
            block = joined([*held, *(page.read() for _, page in self._pages[first : first + step])])
            bound = self._pages[first + step][0] if first + step < len(self._pages) else np.inf
            is_due = block.numbers[0] <= bound
            due = block.take(np.flatnonzero(is_due))
            entries, values = due.numbers.argsort(), np.empty(due.numbers.shape)
            last = due.take(entries[0, -1:])._replace(weights=np.zeros(1))
            held = [last, block.take(np.flatnonzero(~is_due))]
            rank_numbers(due.numbers, due.target, entries, values, np.empty(1))
            yield entries[0], due.weights, values[0, : (entries[0, -1] >> RANK_SHIFT) + 1]

    def _runs(self, pieces: Sequence[Piece], feature: int) -> Iterator[Block]:
        held: list[Block] = []
        for piece in pieces:
            if self._job.stop[0]:
                return
            numbers, codes, labels, weights, keys = piece.read()
            column = Block(numbers[feature : feature + 1], codes[:0], labels, weights, keys[:0])
            held.append(column.take(np.flatnonzero(~np.isnan(numbers[feature]))))
            if sum(block.size for block in held) >= self._run or piece is pieces[-1]:
                run, held = joined(held), []
                yield run
