"""From fed baskets to itemsets in the result's order, whichever miner finds them."""

import itertools
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.families.patterns.mining import apriori, depth_first
from dbmine.families.patterns.mining.problem import FEWER_ITEMSETS, UNLIMITED, Found, Items, Problem
from dbmine.families.patterns.search import Search
from dbmine.kernels import eclat, families, lists
from dbmine.kernels.compiling import Codes, Ints
from dbmine.kernels.sorting import descending, sort_order

# So many itemsets are spelt out and sorted at a time, which keeps them in the processor's cache.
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


def itemset_table(job: Job, search: Search, kind: str) -> pa.Table:
    items, baskets = Items(job), job.rows("baskets")
    # The search runs on the baskets that hold the required items, without those items.
    required = np.flatnonzero(items.flags("required")).astype(np.int32)
    holders = sum(pc.sum(batch["anchored"]).as_py() for batch in baskets.batches())
    remedy = FEWER_ITEMSETS + (", top, or kind := 'closed' or 'maximal'" if kind == "all" else " or top")
    if kind != "all" and method_for(job, search) == "apriori":
        remedy = (
            f"Apriori filters kind := '{kind}' from all of them, so use method := 'eclat', {FEWER_ITEMSETS}"
        )
    problem = Problem(
        items.count,
        search.needed_count(baskets.count),
        min(search.max_length or UNLIMITED, UNLIMITED) - len(required),
        kind,
        search.top,
        search.max_results - job.rows_returned,
        f"there are more than {search.max_results:,} itemsets (max_results); {remedy}",
    )
    if holders < problem.min_count or problem.max_length < 0 or not items.count:
        return pa.table({})
    found = mine(job, search, problem)
    stands_alone = {
        "all": True,
        "closed": found.commonest < holders,
        "maximal": found.commonest < problem.min_count,
    }
    if len(required) and stands_alone[kind]:
        alone = (np.array([holders, 0, 0], np.int32), np.zeros(1, np.int64))
        found = Found.joined([(found.stream, found.starts), alone], found.code_of, found.commonest)
    itemsets = arrange(job, problem, found, required)
    table = pa.table(
        {
            "items": items.lists(itemsets.offsets, itemsets.codes),
            "count": itemsets.counts,
            "baskets": np.full(len(itemsets.counts), baskets.count),
        }
    ).slice(0, search.top)
    if len(table) > problem.limit:
        raise DbmineError(problem.refusal)
    return table


def method_for(job: Job, search: Search) -> str:
    if search.method != "auto":
        return search.method
    return "eclat" if 1.5 * depth_first.memory_needed(job) < job.free_memory else "apriori"


def mine(job: Job, search: Search, problem: Problem) -> Found:
    return (depth_first if method_for(job, search) == "eclat" else apriori).mine(job, problem)


def arrange(job: Job, problem: Problem, found: Found, always: Codes) -> Itemsets:
    """Spell out the families, with the items in `always` added to each itemset, and sort them."""
    stream, starts = found.stream, found.starts
    if problem.top and problem.top < len(starts):
        scores = (stream[starts].astype(np.int64) << eclat.LENGTH_BITS) - stream[starts + 1]
        starts = starts[scores >= np.partition(scores, -problem.top)[-problem.top]]
    counts = stream[starts].astype(np.int64)
    order = sort_order([descending(counts)])
    starts, counts = starts[order], counts[order]
    members, entries = families.measure(stream, starts, len(always), problem.max_length)
    problem.check_size(members[-1])
    # The counts, their offsets and the number of baskets take 8 bytes an itemset each.
    needed = stream.nbytes + 40 * len(starts) + 24 * members[-1] + 4 * entries[-1]
    job.require(needed, f"{members[-1]:,.0f} itemsets", FEWER_ITEMSETS)
    rows, places = members.astype(np.int64), entries.astype(np.int64)
    result = Itemsets(
        np.zeros(rows[-1] + 1, np.int64), np.empty(places[-1], np.int32), np.empty(rows[-1], np.int64)
    )
    # Codes among the frequent items alone need fewer bits to sort by.
    present = np.union1d(found.code_of, always).astype(np.int32)
    dense_of, dense_always = (
        np.searchsorted(present, codes).astype(np.int32) for codes in (found.code_of, always)
    )
    bits = max(len(present) - 1, 1).bit_length()

    def spell_out(span: tuple[int, int]) -> None:
        first, end = span
        low, high = rows[first], rows[end]
        offsets, codes = (
            np.zeros(high - low + 1, np.int64),
            np.empty(places[end] - places[first] + 1, np.int32),
        )
        families.expand(stream, starts[first:end], dense_of, dense_always, problem.max_length, offsets, codes)
        result.counts[low:high] = np.repeat(counts[first:end], np.diff(rows[first : end + 1]))
        lengths, width = np.diff(offsets), 62 // bits
        longest = int(lengths.max())
        keys = [
            lists.pack(offsets, codes, at, min(width, longest - at), bits) for at in range(0, longest, width)
        ]
        order = sort_order([descending(result.counts[low:high]), lengths, *keys])
        lists.gather(
            offsets, codes, order, present, places[first], result.offsets[low + 1 : high + 1], result.codes
        )

    # A batch ends where the count changes, so batches need no merging.
    changes = np.append(np.flatnonzero(np.diff(counts, prepend=-1)), len(counts))
    cuts = np.unique(
        np.append(changes[np.searchsorted(rows[changes], np.arange(0, rows[-1], _BATCH))], len(counts))
    )
    job.report("sorting itemsets")
    job.map(spell_out, list(itertools.pairwise(cuts.tolist())))
    return result
