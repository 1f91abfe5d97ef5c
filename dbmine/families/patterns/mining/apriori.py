"""Apriori (Agrawal and Srikant 1994): join, prune, count, one level at a time. SQL does all counting."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.families.patterns.mining.counting import Counter
from dbmine.families.patterns.mining.in_warehouse import WarehouseCounter
from dbmine.families.patterns.mining.problem import FEWER_ITEMSETS, Found, Problem
from dbmine.families.patterns.search import DEFAULT_MAX_RESULTS
from dbmine.kernels import rules
from dbmine.kernels.compiling import Codes, Ints
from dbmine.kernels.sorting import sort_order, spans

_WORTH_A_TRIAL = 100_000
_LONGEST_TRIAL = 40


@dataclass(frozen=True)
class _Level:
    """Frequent itemsets of one length: rising ranks in each row, and the rows in their order."""

    itemsets: Codes
    counts: Ints

    def index(self, rank_count: int) -> rules.ItemsetIndex:
        offsets = np.arange(0, self.itemsets.size + 1, self.itemsets.shape[1])
        return rules.index_itemsets(offsets, self.itemsets.ravel(), rank_count)


def mine(job: Job, problem: Problem) -> Found:
    with job.tallies() as database:
        counter = (WarehouseCounter if job.is_remote else Counter)(job, database, problem)
        levels = list(_levels(job, problem, counter))
    parts = []
    for length, level in enumerate(levels[: problem.max_length], 1):
        kept = np.ones(len(level.counts), np.bool_)
        if problem.kind != "all" and length < len(levels):
            kept[_covered(level, levels[length], len(counter.code_of), same_count=problem.kind == "closed")] = False
        header = np.column_stack([level.counts, np.full((len(kept), 2), (length, 0))])
        stream = np.hstack([header, level.itemsets], dtype=np.int32)[kept]
        parts.append((stream.ravel(), np.arange(0, stream.size, stream.shape[1])))
    return Found.joined(parts, counter.code_of, counter.commonest)


def _levels(job: Job, problem: Problem, counter: Counter) -> Iterator[_Level]:
    # Whether an itemset is closed or maximal shows one level later.
    longest = problem.max_length + (problem.kind != "all")
    limit = problem.limit if problem.kind == "all" and not problem.top else max(problem.limit, DEFAULT_MAX_RESULTS)
    min_count, all_counts, held = problem.min_count, np.zeros(0, np.int64), 0
    level = _Level(np.arange(len(counter.code_of), dtype=np.int32)[:, None], counter.item_counts)
    while len(level.counts):
        yield level
        length = level.itemsets.shape[1] + 1
        all_counts = np.append(all_counts, level.counts)
        held += level.itemsets.nbytes + 3 * level.counts.nbytes
        if length > longest:
            return
        if problem.kind == "all" and problem.top and problem.top <= len(all_counts):
            # Longer itemsets lose ties, so they must beat the last of the top.
            min_count = max(min_count, int(np.partition(all_counts, -problem.top)[-problem.top]) + 1)
            level = _Level(level.itemsets[level.counts >= min_count], level.counts[level.counts >= min_count])
        if length == 2 and counter.prefers_pair_join(len(level.counts)):
            counted = counter.frequent_pairs(min_count)
        else:
            candidates = _candidates(level, len(counter.code_of), counter.batch_size)
            counted = (counter.frequent(batch, min_count) for batch in candidates)
        itemsets, counts = [np.zeros((0, length), np.int32)], [np.zeros(0, np.int64)]
        for frequent, frequent_counts in counted:
            itemsets.append(frequent)
            counts.append(frequent_counts)
            found = sum(map(len, counts))
            if len(all_counts) + found > limit:
                raise DbmineError(problem.refusal)
            job.require(
                2 * (held + found * (4 * length + 24)),
                f"{len(all_counts) + found:,} itemsets or more",
                FEWER_ITEMSETS,
            )
        level = _Level(np.concatenate(itemsets), np.concatenate(counts))
        if length == 2:  # pairs may come in any order
            order = sort_order(list(level.itemsets.T))
            level = _Level(level.itemsets[order], level.counts[order])
        if len(level.counts) > _WORTH_A_TRIAL and not (problem.top and problem.kind == "all"):
            _refuse_explosion(level, counter, problem, longest, limit)


def _refuse_explosion(level: _Level, counter: Counter, problem: Problem, longest: int, limit: int) -> None:
    """Try one itemset so long that its subsets alone would be too many, rather than count up to the limit."""
    ends = _class_ends(level.itemsets)
    sizes = np.diff(ends, prepend=0)
    rows = np.arange(ends[sizes.argmax()] - sizes.max(), ends[sizes.argmax()])
    by_count = rows[np.argsort(-level.counts[rows], kind="stable")]
    items = np.append(level.itemsets[rows[0], :-1], level.itemsets[by_count, -1])[:_LONGEST_TRIAL]
    for size in range(1, len(items) + 1):
        if sum(math.comb(size, length) for length in range(1, min(size, longest) + 1)) > limit:
            is_possible = math.comb(size, level.itemsets.shape[1]) <= len(level.counts)
            if is_possible and len(counter.frequent(items[None, :size], problem.min_count)[1]):
                raise DbmineError(problem.refusal)
            return


def _class_ends(itemsets: Codes) -> Ints:
    """Where each run of itemsets that differ in their last item alone ends."""
    return np.append(np.flatnonzero((itemsets[1:, :-1] != itemsets[:-1, :-1]).any(axis=1)) + 1, len(itemsets))


def _candidates(level: _Level, rank_count: int, batch_size: int) -> Iterator[Codes]:
    """Join the itemsets that differ in their last item alone; prune those with an infrequent subset."""
    itemsets = level.itemsets
    if not len(itemsets):
        return
    index = level.index(rank_count)
    rows = np.arange(len(itemsets))
    class_ends = _class_ends(itemsets)
    partners = class_ends[np.searchsorted(class_ends, rows, side="right")] - rows - 1
    for span in spans(rows, batch_size, partners.astype(np.float64)):
        batch = rows[span]
        left = np.repeat(batch, partners[batch])
        right = left + 1 + np.arange(len(left)) - np.searchsorted(left, left)
        hashes = index.hashes[left] + index.salts[itemsets[right, -1]]
        for dropped in range(itemsets.shape[1] - 1):
            kept = rules.find_all(index, hashes - index.salts[itemsets[left, dropped]]) >= 0
            left, right, hashes = left[kept], right[kept], hashes[kept]
        if len(left):
            yield np.column_stack([itemsets[left], itemsets[right, -1]])


def _covered(level: _Level, above: _Level, rank_count: int, same_count: bool) -> Ints:
    """The rows of `level` that have a superset in `above`."""
    index = level.index(rank_count)
    salts = index.salts[above.itemsets]
    subsets = rules.find_all(index, (salts.sum(axis=1, keepdims=True) - salts).ravel()).reshape(salts.shape)
    covered: Ints = subsets[level.counts[subsets] == above.counts[:, None]] if same_count else subsets.ravel()
    return covered
