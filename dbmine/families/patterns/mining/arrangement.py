"""Turns the families that a miner found into itemsets in the result's order, a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.patterns.mining.problem import FEWER_ITEMSETS, Found, Problem
from dbmine.kernels import eclat, families, lists
from dbmine.kernels.compiling import Codes, Floats, Ints
from dbmine.kernels.sorting import descending, sort_order, spans

# About so many itemsets are spelt out and sorted at a time, which keeps them in the processor's cache.
_BATCH = 1 << 15


@dataclass(frozen=True)
class Itemsets:
    """Sorted lists of codes, by falling count, then by length, then by their codes."""

    offsets: Ints
    codes: Codes
    counts: Ints

    @property
    def nbytes(self) -> int:
        return self.offsets.nbytes + self.codes.nbytes + self.counts.nbytes


class _Batch(NamedTuple):
    """The itemsets of some families, as far as their length is within bounds."""

    families: slice
    shortest: int
    longest: int
    size: int
    entries: int


class Arrangement:
    def __init__(self, job: Job, problem: Problem, found: Found, always: Codes) -> None:
        """Each itemset gains the items in `always`."""
        stream, starts = found.stream, found.starts
        if problem.top and problem.top < len(starts):
            scores = (stream[starts].astype(np.int64) << eclat.LENGTH_BITS) - stream[starts + 1]
            starts = starts[scores >= np.partition(scores, -problem.top)[-problem.top]]
        members, entries = families.measure(stream, starts, 0, problem.max_length)
        problem.check_size(members.sum())
        counts = stream[starts].astype(np.int64)
        order = sort_order([descending(counts)])
        self._stream, self._starts, self._counts = stream, starts[order], counts[order]
        self.nbytes = stream.nbytes + 16 * len(starts)
        # Places among the frequent items alone need fewer bits to sort by than codes.
        self._present = np.union1d(found.code_of, always).astype(np.int32)
        self._place_of = np.searchsorted(self._present, found.code_of).astype(np.int32)
        self._always = np.searchsorted(self._present, always).astype(np.int32)

        self._batches = list(self._cut(members[order], entries[order], problem.max_length))
        self.sizes = [batch.size for batch in self._batches]
        largest = max((64 * batch.size + 24 * batch.entries for batch in self._batches), default=0)
        job.require(self.nbytes + job.threads * largest, f"sorting {sum(self.sizes):,} itemsets", FEWER_ITEMSETS)

    def batch(self, number: int) -> Itemsets:
        span, shortest, longest, size, entries = self._batches[number]
        starts = self._starts[span]
        offsets, codes = np.zeros(size + 1, np.int64), np.empty(entries + 1, np.int32)
        families.expand(self._stream, starts, self._place_of, self._always, shortest, longest, offsets, codes)
        members, _ = families.measure(self._stream, starts, shortest, longest)
        counts = np.repeat(self._counts[span], members.astype(np.int64))
        lengths, bits = np.diff(offsets), max(len(self._present) - 1, 1).bit_length()
        widest, width = int(lengths.max()), 62 // bits
        keys = [lists.pack(offsets, codes, at, min(width, widest - at), bits) for at in range(0, widest, width)]
        order = sort_order([descending(counts), lengths - lengths.min(), *keys])
        return Itemsets(*lists.gather(offsets, codes, order, self._present), counts)

    def whole(self, job: Job) -> Itemsets:
        rows, places = (
            np.cumsum([0, *self.sizes]),
            np.cumsum([0, *(batch.entries for batch in self._batches)]),
        )
        job.require(self.nbytes + 16 * rows[-1] + 4 * places[-1], f"{rows[-1]:,} itemsets", FEWER_ITEMSETS)
        whole = Itemsets(np.zeros(rows[-1] + 1, np.int64), np.empty(places[-1], np.int32), np.empty(rows[-1], np.int64))

        def fill(number: int) -> None:
            batch = self.batch(number)
            whole.offsets[rows[number] + 1 : rows[number + 1] + 1] = batch.offsets[1:] + places[number]
            whole.codes[places[number] : places[number + 1]] = batch.codes
            whole.counts[rows[number] : rows[number + 1]] = batch.counts

        job.report("sorting itemsets")
        job.map(fill, range(len(self._batches)))
        return whole

    def _cut(self, members: Floats, entries: Floats, max_length: int) -> Iterator[_Batch]:
        """Batches end where the count changes, or within one count where the length does, so none need merging."""
        for span in spans(self._counts, _BATCH, members):
            size = members[span].sum()
            if size < 2 * _BATCH or self._counts[span.start] != self._counts[span.stop - 1]:
                yield self._sized(span, 0, max_length, size, entries[span].sum())
                continue
            starts = self._starts[span]
            for length in range(min(max_length, (self._stream[starts + 1] + self._stream[starts + 2]).max()) + 1):
                if size := families.measure(self._stream, starts, length, length)[0].sum():
                    yield self._sized(span, length, length, size, size * length)

    def _sized(self, span: slice, shortest: int, longest: int, size: float, entries: float) -> _Batch:
        return _Batch(span, shortest, longest, int(size), int(entries + size * len(self._always)))
