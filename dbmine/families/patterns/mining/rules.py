"""From fed baskets to rules in the result's order."""

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.families.patterns.mining.arrangement import Arrangement, Itemsets
from dbmine.families.patterns.mining.itemsets import mine
from dbmine.families.patterns.mining.problem import FEWER_ITEMSETS, UNLIMITED, Items, Problem, basket_count, first_rows
from dbmine.families.patterns.search import DEFAULT_MAX_RESULTS, Search
from dbmine.kernels import fisher, lists, rules
from dbmine.kernels.compiling import Codes, Ints
from dbmine.kernels.sorting import descending, sort_order, spans

_BATCH = 1 << 15
_FEWER_RULES = "raise min_support, min_count or min_confidence, or set max_length, top or drop_redundant"
_BYTES_PER_RULE = 64


def rule_table(
    job: Job,
    search: Search,
    min_confidence: float,
    min_lift: float,
    max_consequent: int,
    drop_redundant: bool,
) -> Deferred:
    items, baskets = Items(job), basket_count(job)
    limit = max(search.max_results, DEFAULT_MAX_RESULTS)
    refusal = f"the rules would come from more than {limit:,} itemsets (max_results); {FEWER_ITEMSETS}"
    max_length = min(search.max_length or UNLIMITED, UNLIMITED)
    problem = Problem(items.count, search.needed_count(baskets), max_length, "all", None, limit, refusal)
    if baskets < problem.min_count or not items.count:
        return NO_ROWS
    itemsets = Arrangement(job, problem, mine(job, search, problem), np.zeros(0, np.int32)).whole(job)
    required = items.flags("required")
    wanted = rules.Wanted(
        *(baskets, min_confidence, min_lift, max_consequent, drop_redundant, required, int(required.sum())),
        *(items.flags("in_antecedent"), items.flags("in_consequent")),
    )
    found = _find(job, search, itemsets, wanted)
    if not len(found):
        return NO_ROWS
    job.report("sorting rules")
    return _deferred(items, itemsets, found, baskets, search.top)


def _find(job: Job, search: Search, itemsets: Itemsets, wanted: rules.Wanted) -> Codes:
    job.require(itemsets.nbytes + 24 * len(itemsets.counts), "the index of the itemsets", FEWER_ITEMSETS)
    index = rules.index_itemsets(itemsets.offsets, itemsets.codes, len(wanted.required))
    firsts = range(0, len(itemsets.counts), _BATCH)
    sizes: list[int] = []

    def check(count: int) -> None:
        if min(count, search.top or count) + job.rows_returned > search.max_results:
            raise DbmineError(f"there are more than {search.max_results:,} rules (max_results); {_FEWER_RULES}")
        job.require(2 * itemsets.nbytes + count * _BYTES_PER_RULE, f"{count:,} rules or more", _FEWER_RULES)

    def find(first: int) -> Codes:
        rows = np.arange(first, min(first + _BATCH, len(itemsets.counts)))
        room = int(itemsets.offsets[rows[-1] + 1] - itemsets.offsets[first])  # enough for one-item consequents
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
            kept = kept[_ranked(kept, itemsets.counts, wanted.baskets)[: search.top]]
        sizes.append(len(kept))
        check(sum(sizes))
        return kept

    job.report("finding rules", lambda: len(sizes) / len(firsts))
    return np.concatenate([np.zeros((0, 3), np.int32), *job.map(find, firsts)])


def _ranked(found: Codes, counts: Ints, baskets: int) -> Ints:
    """The positions of the rules in the result's order."""
    joint, antecedent = counts[found[:, 0]], counts[found[:, 1]]
    measures = [
        descending(rules.lifts(found, counts, baskets)),
        descending(joint / antecedent),
        descending(joint),
    ]
    # Rules that tie so far have the same counts, and itemsets of one count stand in order of length and items.
    return sort_order([*measures, found[:, 1], found[:, 2]])


def _deferred(items: Items, itemsets: Itemsets, found: Codes, baskets: int, top: int | None) -> Deferred:
    # One pass on the leading bits of the lift forms batches, which are put in order as they are read.
    leading = descending(rules.lifts(found, itemsets.counts, baskets))
    leading >>= max(int(leading.max()).bit_length() + len(found).bit_length() - 63, 0)
    order = sort_order([leading])
    batches = list(spans(leading[order], _BATCH))
    unchanged = np.arange(items.count, dtype=np.int32)

    def make(number: int) -> pa.RecordBatch:
        batch = found.take(order[batches[number]], axis=0)
        rows = batch.take(_ranked(batch, itemsets.counts, baskets), axis=0).T.astype(np.int64, order="C")
        joint, antecedent, consequent = itemsets.counts[rows]
        return pa.record_batch(
            {
                "antecedent": items.lists(*lists.gather(itemsets.offsets, itemsets.codes, rows[1], unchanged)),
                "consequent": items.lists(*lists.gather(itemsets.offsets, itemsets.codes, rows[2], unchanged)),
                "count": joint.astype(np.float64),
                "antecedent_count": antecedent.astype(np.float64),
                "consequent_count": consequent.astype(np.float64),
                "baskets": np.full(len(joint), float(baskets)),
                "p_value": fisher.upper_tail(joint, antecedent, consequent, baskets),
            }
        )

    sizes = first_rows([batch.stop - batch.start for batch in batches], top)
    return Deferred(sizes, make, itemsets.nbytes + found.nbytes + order.nbytes)
