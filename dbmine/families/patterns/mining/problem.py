"""What a miner is asked for, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.kernels import eclat, lists
from dbmine.kernels.compiling import Codes, Flags, Ints

FEWER_ITEMSETS = "raise min_support or min_count, or set max_length"
UNLIMITED = 1 << (eclat.LENGTH_BITS - 1)


class Items:
    """The items that may be frequent. An item's code is its place in their sort order."""

    def __init__(self, job: Job) -> None:
        rows = job.rows("items")
        job.require(3 * rows.nbytes, f"{rows.count:,} items", "raise min_support or min_count")
        self.count = rows.count
        self._table = rows.table().sort_by("code") if rows.count else None

    @cached_property
    def labels(self) -> pa.Array:
        assert self._table
        return self._table["label"].combine_chunks()

    def flags(self, name: str) -> Flags:
        return np.array(self._table[name]) if self._table else np.zeros(0, np.bool_)

    def lists(self, offsets: Ints, codes: Codes) -> pa.Array:
        """Lists of codes as lists of the items themselves."""
        return pa.ListArray.from_arrays(offsets.astype(np.int32), pc.take(self.labels, codes, boundscheck=False))


@dataclass(frozen=True)
class Problem:
    """Find the itemsets that `min_count` anchored baskets hold, with their counts in all baskets."""

    code_count: int
    min_count: int
    max_length: int
    kind: str
    top: int | None
    limit: int
    refusal: str  # the message for more than `limit` itemsets

    def check_size(self, itemsets: float) -> None:
        if itemsets > self.limit and not self.top:
            raise DbmineError(self.refusal)


@dataclass(frozen=True)
class Found:
    """Families of itemsets in the layout of `kernels.eclat`, in no set order."""

    stream: Codes
    starts: Ints
    code_of: Codes  # from the stream's item numbers to codes
    commonest: int  # the highest count of any one item

    @classmethod
    def joined(cls, parts: Sequence[tuple[Codes, Ints]], code_of: Codes, commonest: int) -> "Found":
        shifts = np.cumsum([0, *(len(stream) for stream, _ in parts)])
        streams = [np.zeros(0, np.int32), *(stream for stream, _ in parts)]
        starts = [
            np.zeros(0, np.int64),
            *(part[1] + shift for part, shift in zip(parts, shifts, strict=False)),
        ]
        return cls(np.concatenate(streams), np.concatenate(starts), code_of, commonest)


def basket_count(job: Job) -> int:
    if job.is_remote:
        return sum(int(sizes[0].as_py()) for sizes in job.rows("sizes").column("baskets") if len(sizes))
    return job.rows("baskets").count


def basket_lists(baskets: pa.Array, code_count: int) -> tuple[Ints, Codes]:
    """Fed baskets as offsets and codes, each code once in a basket."""
    offsets = np.zeros(len(baskets) + 1, np.int64)
    np.cumsum(baskets.value_lengths().fill_null(0).to_numpy(), out=offsets[1:])
    codes = np.array(baskets.flatten(), np.int32)
    if len(codes) and not 0 <= codes.min() <= codes.max() < code_count:
        raise DbmineError("the source gave other rows when it was read again")
    return offsets, codes[: lists.drop_repeats(offsets, codes, code_count)]


def rarest_first(counts: Ints, min_count: int) -> tuple[Codes, Codes]:
    """The codes of the frequent items by rank, and each code's rank or -1."""
    frequent = np.flatnonzero(counts >= min_count)
    code_of = frequent[np.argsort(counts[frequent], kind="stable")].astype(np.int32)
    rank_of = np.full(len(counts), -1, np.int32)
    rank_of[code_of] = np.arange(len(code_of))
    return code_of, rank_of


def first_rows(sizes: Sequence[int], top: int | None) -> list[int]:
    """The sizes of batches, cut down to `top` rows in all."""
    return np.diff(np.minimum(np.cumsum([0, *sizes]), top)).tolist() if top else list(sizes)
