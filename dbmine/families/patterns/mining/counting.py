"""Counts itemsets with generated SQL, in the subset that a warehouse can run too."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job, Tallies
from dbmine.families.patterns.mining.problem import Problem, basket_count, basket_lists, rarest_first
from dbmine.kernels.compiling import Codes, Ints
from dbmine.kernels.sorting import spans

# A signed 64-bit integer holds 63 baskets without overflow in any engine.
_WORD = 63
_MOST_LANES = 16
_BYTES_PER_JOIN = 8 << 20  # however few its rows
_BYTES_PER_PAIR = 128
_BYTES_PER_CANDIDATE = 1536
_BASKETS = pa.schema([("basket", pa.int64()), ("items", pa.list_(pa.int32()))])


class Counter:
    """Holds the baskets as lists in `baskets`, and as bitmaps in blocks of a few words (lanes).

    Anchored baskets are numbered from 0, and the others from `boundary`, which starts a block.
    """

    def __init__(self, job: Job, database: Tallies, problem: Problem) -> None:
        self._job, self._database = job, database
        self._baskets = basket_count(job)
        # More lanes save joins, but carry empty words where a frequent itemset is in few of them.
        self._lanes = max(
            min(_MOST_LANES, -(-self._baskets // _WORD), 16 * _WORD * problem.min_count // self._baskets), 1
        )
        self._block = self._lanes * _WORD
        job.report("loading baskets")
        self._load_baskets(-(-self._baskets // self._block) * self._block, problem.code_count)
        boundary = self._spans[1][0]
        self._layout = {"word": _WORD, "lanes": self._lanes, "block": self._block, "boundary": boundary}
        job.report("counting items")
        tallied = database.fetch("patterns/apriori/items.sql", self._layout)
        counts, anchored = np.zeros((2, problem.code_count), np.int64)
        counts[tallied["item"].to_numpy()] = tallied["n"].to_numpy()
        anchored[tallied["item"].to_numpy()] = tallied["anchored"].to_numpy()
        self.code_of, self._rank_of = rarest_first(anchored, problem.min_count)
        self.item_counts = counts[self.code_of]
        self.commonest = int(counts.max(initial=0))
        ranks = np.arange(len(self.code_of), dtype=np.int32)
        database.load("frequent_items", pa.table({"item": self.code_of, "item_rank": ranks}))
        self._has_bitmaps = False
        self._has_others = bool((counts > anchored).any())

    def prefers_pair_join(self, items: int) -> bool:
        """Whether listing the pairs in each basket is cheaper than trying every pair of items."""
        entries = float(self.item_counts.sum())
        bitmap_rows = min(entries / max(items, 1), self._baskets / self._block)
        return entries**2 / self._baskets < items**2 * (4 + bitmap_rows * (1 + self._lanes / 8))

    def frequent_pairs(self, min_count: int) -> Iterator[tuple[Codes, Ints]]:
        """In batches, each with so few different pairs that its tally stays in memory."""
        codes = np.sort(self.code_of).astype(np.int64)
        length = self.item_counts.sum() / self._baskets
        partners = np.minimum(np.arange(len(codes), 0, -1), self.item_counts[self._rank_of[codes]] * (length + 1))
        for span in spans(codes, self._database.memory // _BYTES_PER_PAIR, partners):
            self._job.report("counting itemsets of 2 items", functools.partial(float, span.start / len(codes)))
            bounds = {"low": codes[span][0], "high": codes[span][-1], "min_count": min_count}
            context = {**self._layout, **bounds, "has_others": self._has_others}
            tallied = self._database.fetch("patterns/apriori/pairs.sql", context)
            first, second, counts = (column.to_numpy() for column in tallied.columns)
            yield np.sort(self._rank_of[np.column_stack([first, second])]), counts

    @property
    def batch_size(self) -> int:
        """How many candidates may be counted at once."""
        return min(self._database.memory // _BYTES_PER_CANDIDATE + 1, 1 << 18)

    def frequent(self, candidates: Codes, min_count: int) -> tuple[Codes, Ints]:
        """The frequent ones among sorted candidates of one length, with their counts."""
        if not self._has_bitmaps:
            for span in self._ranges(copies=4):
                self._job.report("building bitmaps")
                self._database.store("bitmaps", "patterns/apriori/bitmaps.sql", self._layout | span)
            self._has_bitmaps = True
        length = candidates.shape[1]
        ranges = self._ranges(copies=2 * length * self._job.threads)
        self._job.report(f"counting itemsets of {length} items")
        parts = np.array_split(np.arange(len(candidates)), self._parts(len(candidates)) if len(ranges) == 1 else 1)
        tries = [_trie(candidates[part], part) for part in parts]

        # Leaving out the items that a depth lacks shrinks sparse bitmaps, but takes a join more.
        narrows = self._lanes == 1 and self._database.memory > 3 * length * _BYTES_PER_JOIN * self._job.threads
        least = min_count if len(ranges) == 1 else 0

        def count(task: tuple[dict[str, int], pa.Table]) -> pa.Table:
            context = self._layout | task[0] | {"length": length, "narrows": narrows, "least": least}
            return self._database.fetch("patterns/apriori/candidates.sql", context, trie=task[1])

        counts, anchored = np.zeros((2, len(candidates)), np.int64)
        tasks = list(itertools.product(ranges, tries))
        for first in range(0, len(tasks), self._job.threads):
            for tallied in self._job.map(count, tasks[first : first + self._job.threads]):
                counts[tallied["node"].to_numpy()] += tallied["n"].to_numpy()
                anchored[tallied["node"].to_numpy()] += tallied["anchored"].to_numpy()
        return candidates[anchored >= min_count], counts[anchored >= min_count]

    def _parts(self, candidates: int) -> int:
        """DuckDB gives a small table one thread, however much its joins fan out."""
        return min(self._job.threads, candidates) if candidates * self._baskets > 2000 * self._block else 1

    def _load_baskets(self, room: int, code_count: int) -> None:
        """Make `baskets`, and note the numbers of either kind in `_spans`. `room` is enough whole blocks for all."""
        self._spans = [(0, 0), (room, room)]
        self._database.load("baskets", pa.RecordBatchReader.from_batches(_BASKETS, self._numbered(code_count)))

    def _numbered(self, code_count: int) -> Iterator[pa.RecordBatch]:
        for batch in self._job.rows("baskets").batches():
            for side, is_anchored in enumerate((True, False)):
                baskets = batch["codes"].filter(np.array(batch["anchored"]) == is_anchored)
                offsets, codes = basket_lists(baskets, code_count)
                low, high = self._spans[side]
                self._spans[side] = (low, high + len(baskets))
                items = pa.ListArray.from_arrays(offsets.astype(np.int32), codes)
                yield pa.record_batch([np.arange(high, high + len(baskets)), items], _BASKETS)

    def _ranges(self, copies: int) -> list[dict[str, int]]:
        """Ranges of baskets, each so small that this many hash tables of its bitmaps fit in memory."""
        rows_per_block = max(min(len(self.code_of), self.item_counts.sum() * self._block / self._baskets), 1)
        step = max(int(self._database.memory / (copies * (48 + 8 * self._lanes) * rows_per_block)), 1) * self._block
        return [
            {"first": first, "end": min(first + step, high)}
            for low, high in self._spans
            for first in range(low, high, step)
        ]


def _trie(candidates: Codes, numbers: Ints) -> pa.Table:
    """The candidates as a prefix tree, to intersect a shared prefix once. A node has its first row's number."""
    is_new = np.arange(len(numbers)) == 0
    parents = np.zeros(len(numbers), np.int32)
    depths = []
    for depth, items in enumerate(candidates.T, 1):
        is_new[1:] |= items[1:] != items[:-1]
        nodes = numbers[is_new].astype(np.int32)
        columns = {
            "depth": np.full(len(nodes), depth, np.int32),
            "node": nodes,
            "parent": parents[is_new],
            "item": items[is_new],
        }
        depths.append(pa.record_batch(columns))
        parents = nodes[np.cumsum(is_new) - 1]
    return pa.Table.from_batches(depths)
