"""Samples, parts and folds of exact sizes, which follow the rows' content and the seed.

Every row draws a lot: a hash of its values, the seed, and how many equal rows came before it. Within a stratum,
the lowest lots go to the first part, and so on. Only hashes are sorted, never rows.
"""

import functools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import Query, Shape
from dbmine.core.tables import Column, Table
from dbmine.core.templates import macro
from dbmine.transforms.positions import FEED, RESULT, by_position, column_reader

Hashes: TypeAlias = NDArray[np.uint64]
Counts: TypeAlias = NDArray[np.int64]

DRAWN = Shape(label="INTEGER")
LABEL = f"{RESULT}.label"  # SQL for what a row drew
BYTES_PER_ROW = 64
_BLOCK = 1 << 15


class Lots:
    """The rows of one group, ready to be divided. Each method gives a number for every row."""

    def __init__(self, contents: Hashes, strata: Hashes | None, seed: int) -> None:
        self.count = len(contents)
        self._seed = seed
        self._lots = _told_apart(mixed(contents, seed))
        self._sizes = np.array([self.count])
        if strata is not None:
            numbers, self._sizes = numbered(strata, seed)
            self._lots = stratified(self._lots, numbers, len(self._sizes))

    def parts(self, sizes: Sequence[int]) -> Counts:
        """1, 2... for as many rows as `sizes` says, and 0 for the rest."""
        left, quotas = self._sizes, []
        for size in sizes:
            quotas.append(apportioned(size, left))
            left = left - quotas[-1]
        table = np.column_stack([left, *quotas]).ravel()
        filled = np.flatnonzero(table)
        return self._cut(table[filled], filled % (len(sizes) + 1))

    def folds(self, count: int) -> Counts:
        """Folds from 0, whose sizes differ by at most one, in total and in each stratum."""
        used = np.minimum(self._sizes, count)
        stratum = np.repeat(np.arange(len(used)), used)
        turn = np.arange(len(stratum)) - (np.cumsum(used) - used)[stratum]
        # As cards are dealt: each stratum starts at the fold where the last one stopped.
        first = np.cumsum(self._sizes) - self._sizes
        return self._cut((self._sizes[stratum] - turn + count - 1) // count, (first[stratum] + turn) % count)

    def with_replacement(self, size: int) -> Counts:
        """How often each row comes up in `size` independent draws."""
        chance, quotas = np.random.default_rng(self._seed), apportioned(size, self._sizes)
        ends, firsts = np.cumsum(quotas), np.cumsum(self._sizes) - self._sizes
        by_rank = self._blank()
        for start in range(0, size, _BLOCK):
            stratum = np.searchsorted(ends, np.arange(start, min(start + _BLOCK, size)), side="right")
            np.add.at(by_rank, firsts[stratum] + chance.integers(self._sizes[stratum]), 1)
        return self._by_row(by_rank)

    def _blank(self) -> Counts:
        return np.zeros(self.count, np.int64)

    def _by_row(self, by_rank: Counts) -> Counts:
        copies = np.empty_like(by_rank)
        copies[np.argsort(self._lots)] = by_rank
        return copies

    def _cut(self, lengths: Counts, labels: Counts) -> Counts:
        """Give each stretch of the ascending lots its label."""
        cutoffs = np.sort(self._lots)[np.cumsum(lengths) - 1]
        return labels[np.searchsorted(cutoffs, self._lots)]


def stratified(lots: Hashes, strata: Counts, count: int) -> Hashes:
    """With its stratum in the top bits, one sort of the lots orders every stratum. They are changed in place."""
    bits = max((count - 1).bit_length(), 1)
    lots >>= np.uint64(bits)
    lots |= strata.view(np.uint64) << np.uint64(64 - bits)
    return lots


def redrawn(ascending: Hashes, earlier: Counts | int = 0) -> Hashes:
    """A new lot for each copy of a repeated one, of which so many came `earlier`."""
    copies = np.arange(len(ascending)) - np.searchsorted(ascending, ascending) + earlier
    return mixed(ascending + copies.astype(np.uint64), 0)


def share_of(count: int, fraction: float) -> int:
    """The nearest whole number to this fraction of `count`, taken as it was written. A half rounds up."""
    return int(Fraction(str(fraction)) * count + Fraction(1, 2))


def drawn(
    source: Table,
    divide: Callable[[Lots], Counts],
    *,
    seed: int,
    strata: tuple[Column, ...],
    groups: tuple[Column, ...],
    units: tuple[Column, ...] = (),
    added: dict[str, str] | None = None,
    repeats: bool = False,
) -> Query:
    """`source` with the `added` expressions over `LABEL`, or else the rows with a label above 0.

    With `repeats`, a row comes as often as its label says. Rows that are equal in `units` draw one lot between them.
    """
    hashed = macro("transforms/hashes.sql", "hashed")
    fed = {"content": hashed(units or [column for column in source.columns if column not in groups])}
    fed |= {name: hashed(columns) for name, columns in (("stratum", strata), ("cohort", groups)) if columns}
    label = functools.partial(unit_labels if units else row_labels, divide, seed)
    algorithm = functools.partial(_draw, label, bool(strata), bool(groups))
    kept = None if added else f"{LABEL} > 0"
    return by_position(source, fed, algorithm, DRAWN, added or {}, kept, LABEL if repeats else None)


def _draw(label: Callable[[Hashes, Hashes | None], Counts], has_strata: bool, grouped: bool, job: Job) -> pa.Table:
    rows = job.rows(FEED)
    job.require(rows.count * BYTES_PER_ROW, f"drawing lots for {rows.count:,} rows", "filter the source")
    labels = np.zeros(rows.count, np.int32)
    if rows.count:
        read = column_reader(rows)
        contents, strata = read("content"), read("stratum") if has_strata else None
        for members in _members(read("cohort")) if grouped else [slice(None)]:
            job.report("drawing lots")
            labels[members] = label(contents[members], None if strata is None else strata[members])
    return pa.table({"label": labels})


def row_labels(divide: Callable[[Lots], Counts], seed: int, contents: Hashes, strata: Hashes | None) -> Counts:
    return divide(Lots(contents, strata, seed))


def unit_labels(
    divide: Callable[[Lots], Counts], seed: int, keys: Hashes, strata: Hashes | None, copies: Counts | None = None
) -> Counts:
    """With `copies`, each entry stands for so many rows."""
    units, unit_of_row = _distinct(keys)
    if strata is not None:  # a unit belongs to the stratum that most of its rows have
        stratum_of_row, sizes = numbered(strata, seed)
        cells, cell_of_row = _distinct((unit_of_row * len(sizes) + stratum_of_row).view(np.uint64))
        pairs, counts = cells.view(np.int64), np.bincount(cell_of_row, copies)
        unit, stratum = np.divmod(pairs[np.lexsort((pairs, -counts, pairs // len(sizes)))], len(sizes))
        strata = stratum[np.flatnonzero(np.diff(unit, prepend=-1))].astype(np.uint64)
    return divide(Lots(units, strata, seed))[unit_of_row]


def refuse_shortage(lots: Lots, argument: str, wanted: int, noun: str, remedy: str) -> None:
    if wanted > lots.count:
        raise DbmineError(f"{argument} is {wanted:,}, but there are only {lots.count:,} {noun}; {remedy}")


def _distinct(hashes: Hashes) -> tuple[Hashes, Counts]:
    encoded = pa.array(hashes).dictionary_encode()
    return encoded.dictionary.to_numpy(), encoded.indices.to_numpy().astype(np.int64)


def numbered(hashes: Hashes, seed: int) -> tuple[Counts, Counts]:
    """A number from 0 for each hash, in an order that the seed shuffles, and how often each number occurs."""
    different, places = _distinct(hashes)
    numbers = np.argsort(np.argsort(mixed(different, seed)))[places]
    return numbers, np.bincount(numbers)


def _members(hashes: Hashes) -> list[Counts]:
    """The places of each different hash, ascending."""
    numbers, sizes = numbered(hashes, 0)
    order = np.argsort(numbers.astype(np.min_scalar_type(len(sizes))), kind="stable")
    return np.split(order, np.cumsum(sizes)[:-1])


def mixed(hashes: Hashes, salt: int) -> Hashes:
    """One to one, by SplitMix64's finaliser. In blocks, which stay in the cache."""
    result = hashes + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for start in range(0, len(result), _BLOCK):
        block = result[start : start + _BLOCK]
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            block ^= block >> np.uint64(shift)
            block *= np.uint64(factor)
    return result


def _told_apart(lots: Hashes) -> Hashes:
    """Draw again for each copy of a row, so that equal rows are as independent as any others."""
    import pyarrow.compute as pc

    ordered = np.sort(lots)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated):
        places = np.flatnonzero(pc.is_in(lots, pa.array(repeated)).to_numpy(zero_copy_only=False))
        places = places[np.argsort(lots[places], kind="stable")]
        lots[places] = redrawn(lots[places])
    return lots


def apportioned(total: int, sizes: Counts) -> Counts:
    """`total` in proportion to `sizes`, by largest remainders. Of equal ones, the first wins."""
    quotas, remainders = np.divmod(sizes * total, max(int(sizes.sum()), 1))
    quotas[np.argsort(-remainders, kind="stable")[: total - quotas.sum()]] += 1
    return quotas
