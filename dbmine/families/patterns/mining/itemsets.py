"""From fed baskets to itemsets in the result's order, whichever miner finds them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.families.patterns.mining import apriori, depth_first, in_warehouse
from dbmine.families.patterns.mining.arrangement import Arrangement
from dbmine.families.patterns.mining.problem import (
    FEWER_ITEMSETS,
    UNLIMITED,
    Found,
    Items,
    Problem,
    basket_count,
    first_rows,
)
from dbmine.families.patterns.search import Search


def itemset_table(job: Job, search: Search, kind: str) -> Deferred:
    items, baskets = Items(job), basket_count(job)
    # The search runs on the baskets that hold the required items, without those items.
    required = np.flatnonzero(items.flags("required")).astype(np.int32)
    holders = _holders(job) if search.must_contain else baskets
    remedy = FEWER_ITEMSETS + (", top, or kind := 'closed' or 'maximal'" if kind == "all" else " or top")
    if kind != "all" and method_for(job, search) == "apriori":
        eclat = "" if job.is_remote else "use method := 'eclat', "
        remedy = f"Apriori filters kind := '{kind}' from all of them, so {eclat}{FEWER_ITEMSETS}"
    problem = Problem(
        items.count,
        search.needed_count(baskets),
        min(search.max_length or UNLIMITED, UNLIMITED) - len(required),
        kind,
        search.top,
        search.max_results - job.rows_returned,
        f"there are more than {search.max_results:,} itemsets (max_results); {remedy}",
    )
    if holders < problem.min_count or problem.max_length < 0 or not items.count:
        return NO_ROWS
    found = mine(job, search, problem)
    stands_alone = {
        "all": True,
        "closed": found.commonest < holders,
        "maximal": found.commonest < problem.min_count,
    }
    if len(required) and stands_alone[kind]:
        alone = (np.array([holders, 0, 0], np.int32), np.zeros(1, np.int64))
        found = Found.joined([(found.stream, found.starts), alone], found.code_of, found.commonest)
    arranged = Arrangement(job, problem, found, required)
    sizes = first_rows(arranged.sizes, search.top)
    if sum(sizes) > problem.limit:
        raise DbmineError(problem.refusal)

    def make(batch: int) -> pa.RecordBatch:
        itemsets = arranged.batch(batch)
        return pa.record_batch(
            {
                "items": items.lists(itemsets.offsets, itemsets.codes),
                "count": itemsets.counts,
                "support": itemsets.counts / baskets,
            }
        )

    return Deferred(sizes, make, arranged.nbytes)


def _holders(job: Job) -> int:
    if job.is_remote:
        return in_warehouse.anchored_count(job)
    return sum(pc.sum(batch["anchored"]).as_py() for batch in job.rows("baskets").batches())


def method_for(job: Job, search: Search) -> str:
    if job.is_remote:
        return "apriori"
    if search.method != "auto":
        return search.method
    return "eclat" if 1.5 * depth_first.memory_needed(job) < job.free_memory else "apriori"


def mine(job: Job, search: Search, problem: Problem) -> Found:
    miner = depth_first.mine if method_for(job, search) == "eclat" else apriori.mine
    return miner(job, problem)
