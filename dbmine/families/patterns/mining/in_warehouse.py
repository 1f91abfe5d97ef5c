"""Apriori's counting where the baskets are in a warehouse, and stay there."""

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.families.patterns.mining.counting import Counter
from dbmine.families.patterns.mining.problem import basket_count

_TEMPLATE = "patterns/apriori/baskets.sql"
_BASKETS_PER_SHARE = 20_000  # each share's last block is partly empty


class WarehouseCounter(Counter):
    """The numbers of its baskets have gaps between shares, which cost nothing: an empty block has no row."""

    def _load_baskets(self, room: int, code_count: int) -> None:
        known, context = _known_items(self._job)
        boundary = room * _shares(self._job)
        self._spans = [(0, boundary), (boundary, 2 * boundary)]
        self._database.load("known", known)
        self._database.store("baskets", _TEMPLATE, {**context, "stride": room, "boundary": boundary})

    def _ranges(self, copies: int) -> list[dict[str, int]]:
        return [{"first": 0, "end": self._spans[1][1]}]

    def _parts(self, candidates: int) -> int:
        return 1


def anchored_count(job: Job) -> int:
    if not job.rows("items").count:
        return 0
    known, context = _known_items(job)
    with job.tallies() as database:
        counted = database.fetch(_TEMPLATE, {**context, "stride": 0, "counts_anchored": True}, known=known)
    return int(counted["n"][0].as_py())


def _known_items(job: Job) -> tuple[pa.Table, dict[str, object]]:
    items = job.rows("items").table()
    return items.select(["spelling", "code", "in_consequent", "is_searched"]), {
        "shares": _shares(job),
        "required": items["code"].filter(items["required"]).to_pylist(),
        # Where required items are not searched for, they are taken as given, and baskets without them do not matter.
        "keeps_others": np.all(items["is_searched"]),
        "counts_anchored": False,
    }


def _shares(job: Job) -> int:
    return basket_count(job) // _BASKETS_PER_SHARE + 1
