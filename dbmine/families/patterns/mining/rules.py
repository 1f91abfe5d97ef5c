"""From fed baskets to rules in the result's order."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.families.patterns.mining.itemsets import Itemsets, arrange, mine
from dbmine.families.patterns.mining.problem import FEWER_ITEMSETS, UNLIMITED, Items, Problem
from dbmine.families.patterns.search import DEFAULT_MAX_RESULTS, Search
from dbmine.kernels import fisher, lists, rules
from dbmine.kernels.compiling import Codes, Ints
from dbmine.kernels.sorting import descending, sort_order

_BATCH = 1 << 15
_FEWER_RULES = "raise min_support, min_count or min_confidence, or set max_length, top or drop_redundant"
_BYTES_PER_RULE = 80


@dataclass(frozen=True)
class _Ranked:
    """Rules in the result's order. Rules with the same three counts share one tally."""

    rules: Codes  # rows of itemset, antecedent and consequent
    order: Ints
    tally_of: Codes
    tallies: tuple[Ints, Ints, Ints]


def rule_table(
    job: Job,
    search: Search,
    min_confidence: float,
    min_lift: float,
    max_consequent: int,
    drop_redundant: bool,
) -> pa.Table:
    items, baskets = Items(job), job.rows("baskets").count
    limit = max(search.max_results, DEFAULT_MAX_RESULTS)
    refusal = f"the rules would come from more than {limit:,} itemsets (max_results); {FEWER_ITEMSETS}"
    max_length = min(search.max_length or UNLIMITED, UNLIMITED)
    problem = Problem(items.count, search.needed_count(baskets), max_length, "all", None, limit, refusal)
    if baskets < problem.min_count or not items.count:
        return pa.table({})
    itemsets = arrange(job, problem, mine(job, search, problem), np.zeros(0, np.int32))
    required = items.flags("required")
    wanted = rules.Wanted(
        *(baskets, min_confidence, min_lift, max_consequent, drop_redundant, required, int(required.sum())),
        *(items.flags("in_antecedent"), items.flags("in_consequent")),
    )
    found = _find(job, search, itemsets, wanted)
    if not len(found):
        return pa.table({})
    job.report("sorting rules")
    return _table(job, items, itemsets, _rank(found, itemsets.counts, baskets, search.top), baskets)


def _find(job: Job, search: Search, itemsets: Itemsets, wanted: rules.Wanted) -> Codes:
    job.require(itemsets.nbytes + 24 * len(itemsets.counts), "the index of the itemsets", FEWER_ITEMSETS)
    index = rules.index_itemsets(itemsets.offsets, itemsets.codes, len(wanted.required))
    firsts = range(0, len(itemsets.counts), _BATCH)
    sizes: list[int] = []

    def check(count: int) -> None:
        if min(count, search.top or count) + job.rows_returned > search.max_results:
            raise DbmineError(
                f"there are more than {search.max_results:,} rules (max_results); {_FEWER_RULES}"
            )
        job.require(2 * itemsets.nbytes + count * _BYTES_PER_RULE, f"{count:,} rules or more", _FEWER_RULES)

    def find(first: int) -> Codes:
        rows = np.arange(first, min(first + _BATCH, len(itemsets.counts)))
        room = int(
            itemsets.offsets[rows[-1] + 1] - itemsets.offsets[first]
        )  # enough for one-item consequents
        while True:
            out = np.empty((room, 3), np.int32)
            count = rules.find_rules(
                itemsets.offsets, itemsets.codes, itemsets.counts, index, wanted, rows, job.stop, out
            )
            if count <= room:
                break
            check(sum(sizes) + count)
            room *= 4
        kept = out[:count]
        if search.top and search.top < count:
            kept = kept[_rank(kept, itemsets.counts, wanted.baskets, search.top).order]
        sizes.append(len(kept))
        check(sum(sizes))
        return kept

    job.report("finding rules", lambda: len(sizes) / len(firsts))
    return np.concatenate([np.zeros((0, 3), np.int32), *job.map(find, firsts)])


def _rank(found: Codes, counts: Ints, baskets: int, top: int | None) -> _Ranked:
    is_new = np.diff(counts, prepend=-1) != 0
    levels, level_of = counts[is_new], np.cumsum(is_new) - 1
    keys = np.ravel_multi_index([level_of[found[:, side]] for side in range(3)], (len(levels),) * 3)
    encoded = pa.array(keys).dictionary_encode()
    joint, first, second = (
        levels[i] for i in np.unravel_index(encoded.dictionary.to_numpy(), (len(levels),) * 3)
    )
    lift = 1.0 * joint * baskets / (1.0 * first * second)
    rank_of = np.empty(len(joint), np.int64)
    rank_of[sort_order([descending(lift), descending(joint / first), descending(joint)])] = np.arange(
        len(joint)
    )
    tally_of = encoded.indices.to_numpy()
    # Itemsets of one count are in order of length and items, so their rows break the ties.
    order = sort_order([rank_of[tally_of], found[:, 1], found[:, 2]])
    return _Ranked(found, order[:top], tally_of, (joint, first, second))


def _table(job: Job, items: Items, itemsets: Itemsets, ranked: _Ranked, baskets: int) -> pa.Table:
    lengths = np.diff(itemsets.offsets)
    entries = len(ranked.order) * lengths[ranked.rules[ranked.order[::64], 0]].mean()
    needed = itemsets.nbytes + len(ranked.order) * _BYTES_PER_RULE + 4 * entries
    job.require(needed, f"{len(ranked.order):,} rules", _FEWER_RULES)
    unchanged = np.arange(items.count, dtype=np.int32)

    def side(rows: Ints) -> pa.Array:
        offsets, codes = np.zeros(len(rows) + 1, np.int64), np.empty(lengths[rows].sum(), np.int32)
        lists.gather(itemsets.offsets, itemsets.codes, rows, unchanged, 0, offsets[1:], codes)
        return items.lists(offsets, codes)

    def batch(first: int) -> pa.RecordBatch:
        order = ranked.order[first : first + _BATCH]
        tally_of = ranked.tally_of[order]
        firsts = np.flatnonzero(np.diff(tally_of, prepend=-1))
        joint, antecedent, consequent = (counts[tally_of[firsts]] for counts in ranked.tallies)
        per_tally = {
            "count": joint,
            "antecedent_count": antecedent,
            "consequent_count": consequent,
            "baskets": np.full(len(joint), baskets),
            "p_value": fisher.upper_tail(joint, antecedent, consequent, baskets),
        }
        repeats = np.diff(firsts, append=len(order))
        sides = ranked.rules.take(order, axis=0).astype(np.int64)
        return pa.record_batch(
            {"antecedent": side(sides[:, 1].copy()), "consequent": side(sides[:, 2].copy())}
            | {name: np.repeat(values.astype(np.float64), repeats) for name, values in per_tally.items()}
        )

    return pa.Table.from_batches(job.map(batch, range(0, len(ranked.order), _BATCH)))
