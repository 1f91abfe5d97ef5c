"""Runs the Eclat kernel on baskets in memory, and keeps its buffers within the budget."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.jobs import Job
from dbmine.families.patterns.mining.problem import FEWER_ITEMSETS, Found, Problem, basket_lists, rarest_first
from dbmine.kernels import eclat, lists
from dbmine.kernels.compiling import Codes, Ints

_KINDS = {"all": eclat.ALL, "closed": eclat.CLOSED, "maximal": eclat.MAXIMAL}
_USE_APRIORI = "use method := 'apriori'"
_GROWTH = 4


def memory_needed(job: Job) -> int:
    """As fed, by basket, by item and by basket again, with 64-bit offsets."""
    baskets = job.rows("baskets")
    return 5 * baskets.nbytes + 24 * baskets.count


def mine(job: Job, problem: Problem) -> Found:
    job.require(memory_needed(job), "the baskets", _USE_APRIORI)
    job.report("indexing baskets")
    baskets, code_of, commonest = _index(job.rows("baskets").table(), problem)
    shared = eclat.Shared(np.zeros(1, np.int64), np.zeros(1, np.int64), job.stop)
    goal = eclat.Goal(
        _KINDS[problem.kind], problem.min_count, problem.max_length, problem.top or 0, float(problem.limit)
    )
    workers = 1 if len(baskets.items) < 2000 and len(code_of) < 16 else job.threads
    held = sum(part.nbytes for part in baskets if isinstance(part, np.ndarray))
    itemsets = [0.0] * workers

    def work(worker: int) -> list[tuple[Codes, Ints]]:
        # Pages that are never written cost nothing, so start large enough that few tasks run twice.
        scratch = output = max(min(4096 * len(baskets.items), (job.free_memory - held) // workers // 16, 1 << 26), 4096)
        parts: list[tuple[Codes, Ints]] = []
        ticket = -1
        try:
            while True:
                kept = sum(stream.nbytes + starts.nbytes for stream, starts in parts)
                # What is written is later joined into one stream, so it counts twice.
                per_worker = 1.5 * scratch + 3 * output + 2 * kept + 8 * goal.top + 24 * len(code_of)
                job.require(held + workers * per_worker, "the search", FEWER_ITEMSETS)
                buffers = eclat.Buffers(
                    np.empty(scratch // 8, np.uint64),
                    np.empty((scratch // 48, 3), np.int64),
                    np.empty(output // 4, np.int32),
                    np.empty(output // 16, np.int64),
                )
                status, ticket, (families, written, found) = eclat.search(baskets, goal, shared, buffers, ticket)
                parts.append((buffers.stream[:written], buffers.starts[:families]))
                itemsets[worker] += np.inf if status == eclat.TOO_MANY else found
                problem.check_size(sum(itemsets))
                if status == eclat.DONE:
                    return parts
                scratch *= _GROWTH if status == eclat.NEEDS_SCRATCH else 1
                output *= _GROWTH if status == eclat.NEEDS_OUTPUT and written < output // 8 else 1
        except BaseException:
            shared.bound[0] = np.iinfo(np.int64).max  # no itemset scores this, so the other workers end too
            raise

    job.report("searching", lambda: int(shared.tickets[0]) / (len(code_of) + workers))
    return Found.joined([part for parts in job.map(work, range(workers)) for part in parts], code_of, commonest)


def _index(fed: pa.Table, problem: Problem) -> tuple[eclat.Baskets, Codes, int]:
    anchored = pc.sum(fed["anchored"]).as_py()
    if anchored < len(fed):
        fed = fed.sort_by([("anchored", "descending")])
    offsets, codes = basket_lists(fed["codes"].combine_chunks(), problem.code_count)
    counts = anchored_counts = _histogram(codes[: offsets[anchored]], problem.code_count)
    if anchored < len(fed):
        counts = counts + _histogram(codes[offsets[anchored] :], problem.code_count)
    code_of, rank_of = rarest_first(anchored_counts, problem.min_count)

    item_offsets = np.cumsum(np.append(counts[code_of], 0))
    holders = np.empty(item_offsets[-1], np.int32)
    lists.transpose(offsets, codes, rank_of, item_offsets, holders)
    # Transposing back sorts each basket, and leaves out its infrequent items.
    lengths = _histogram(holders, len(fed) + 1)
    offsets, items = np.cumsum(lengths), codes[: len(holders)]
    lists.transpose(item_offsets, holders, np.arange(len(fed), dtype=np.int32), offsets, items)
    baskets = eclat.Baskets(offsets, items, item_offsets, holders, anchored, int(lengths.max()))
    return baskets, code_of, int(counts.max(initial=0))


def _histogram(codes: Codes, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    lists.tally(codes, counts)
    return counts
