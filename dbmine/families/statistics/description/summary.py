"""The statistics of one column: of numbers from their exact distribution, and of text from its tally."""

import contextlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.jobs import Job
from dbmine.core.records import fed_records
from dbmine.families.statistics.description.cells import INFINITE_TICKS, Cells
from dbmine.tallies.distribution import Distribution, Numbers, per_column

T = TypeVar("T")
_FENCE = Decimal("1.5")


@dataclass
class Frequencies:
    """Of all values that are present, in the units in which they were fed."""

    distinct_count: int = 0
    mode: Any = None
    mode_count: int = 0

    def add(self, values: Numbers, counts: Numbers) -> None:
        """Blocks must come in ascending order, so that the least value wins a tie."""
        top = counts.argmax()
        self.add_counted(len(values), values[top].item(), int(counts[top]))

    def add_counted(self, distinct_count: int, mode: Any, mode_count: int) -> None:
        self.distinct_count += distinct_count
        if mode_count > self.mode_count:
            self.mode, self.mode_count = mode, mode_count

    def add_infinity(self, infinity: float, count: int) -> None:
        if count:
            self.add_counted(1, infinity, count)


@dataclass
class Summary:
    """In the units in which the column was fed."""

    count: int = 0  # infinities included
    infinite: int = 0
    frequencies: Frequencies = field(default_factory=Frequencies)
    outliers: int = 0
    min: Any = None
    max: Any = None
    quartiles: Sequence[Decimal | None] = (None, None, None)
    mean: Decimal | None = None
    stddev: Decimal | None = None
    skewness: float | None = None


def per_number(job: Job, cells: Sequence[Cells], work: Callable[[Cells, Distribution], T]) -> dict[Cells, T]:
    """`work` on each numeric column of the feed `numbers`, in parallel."""
    rows, numeric = job.rows("numbers"), [one for one in cells if one.is_number]

    def distributed(one: Cells) -> T:
        infinite = [0, 0]
        arrays = _finite_ticks(rows.column(one.name), infinite) if one.form == "ticks" else rows.column(one.name)
        with contextlib.closing(Distribution(job, arrays, rows.count)) as distribution:
            distribution.below += infinite[0]
            distribution.above += infinite[1]
            return work(one, distribution)

    return dict(zip(numeric, per_column(job, rows, numeric, distributed), strict=True))


def text_summaries(job: Job, cells: Sequence[Cells]) -> dict[Cells, dict[str, Any]]:
    """From the feed `ties`, for each column that was counted as text and has a value."""
    ties = defaultdict(list)
    for record in fed_records(job, "ties"):
        ties[record["name"]].append(record)

    def summary(records: list[dict[str, Any]], order: Callable[[str], Any]) -> dict[str, Any]:
        ends = [(record[end], record["frequency"]) for record in records for end in ("low", "high")]
        ends.sort(key=lambda end: order(end[0]))
        mode, mode_count = max(ends, key=lambda end: end[1])
        return {
            "count": sum(record["frequency"] * record["size"] for record in records),
            "distinct_count": sum(record["size"] for record in records),
            "mode": mode,
            "mode_count": mode_count,
            "min_text": ends[0][0],
            "max_text": ends[-1][0],
        }

    return {one: summary(ties[one.name], Decimal if one.is_number else str) for one in cells if one.name in ties}


def summarize(distribution: Distribution) -> Summary:
    def add_finite(summary: Summary) -> None:
        blocks = distribution.tallies()  # first, as ranks cost nothing once the values are sorted
        outline = Outline(distribution.count, distribution.at(outline_ranks(distribution.count)).tolist())
        for values, counts in blocks:
            outline.add(summary, values, counts)
        outline.fill(summary)

    return summary_of(add_finite, distribution.count, distribution.below, distribution.above)


def summary_of(add_finite: Callable[[Summary], None], finite: int, below: int, above: int) -> Summary:
    """Of so many finite values, -inf and inf."""
    summary = Summary(finite + below + above, below + above, outliers=below + above)
    summary.frequencies.add_infinity(-math.inf, below)
    if finite:
        add_finite(summary)
    summary.frequencies.add_infinity(math.inf, above)
    if ends := [-math.inf] * bool(below) + [summary.min, summary.max] * bool(finite) + [math.inf] * bool(above):
        summary.min, summary.max = ends[0], ends[-1]
    return summary


def quartile_places(n: int) -> list[tuple[int, int]]:
    """Each quartile's rank from 0, and how many quarters of the way to the next one it lies."""
    return [divmod(quarter * (n - 1), 4) for quarter in (1, 2, 3)]


def outline_ranks(n: int) -> list[int]:
    """The first, the last, and the two around each quartile."""
    return [0, n - 1, *(rank + step for rank, part in quartile_places(n) for step in (0, part > 0))]


class Outline:
    """What the order of `n` finite values tells, which is where their outliers begin and their sums are centred."""

    def __init__(self, n: int, values: Sequence[Any]) -> None:
        """`values` are those at `outline_ranks`."""
        self._n, places = n, quartile_places(n)
        self.min, self.max, *around = values
        # On the values as they are written, so that one on a fence is inside it, and integers keep all their digits.
        written = [Decimal(repr(value)) for value in around]
        q1, _, q3 = self._quartiles = [
            low + (high - low) * part / 4
            for low, high, (_, part) in zip(written[::2], written[1::2], places, strict=True)
        ]
        lower, upper = q1 - _FENCE * (q3 - q1), q3 + _FENCE * (q3 - q1)
        is_whole = isinstance(self.min, int)
        self.inside = (math.ceil(lower), math.floor(upper)) if is_whole else (float(lower), float(upper))
        self.sums = _PowerSums(around[2], max(-self.min, self.max))

    def add(self, summary: Summary, values: Numbers, counts: Numbers) -> None:
        """Blocks of different values must come in ascending order."""
        summary.frequencies.add(values, counts)
        summary.outliers += int(counts[(values < self.inside[0]) | (values > self.inside[1])].sum())
        self.sums.add(values, counts)

    def fill(self, summary: Summary) -> None:
        """Once `sums` has had all values."""
        summary.min, summary.max, summary.quartiles = self.min, self.max, self._quartiles
        summary.mean, summary.stddev, summary.skewness = self.sums.moments(self._n)


class _PowerSums:
    """Of the deviations from a median. That is within a standard deviation of the mean, so little cancels."""

    def __init__(self, median: float, magnitude: float) -> None:
        self.median = median
        # Floats are scaled by a power of two, which is exact, so that cubes neither overflow nor vanish.
        self.scale = 1.0 if isinstance(median, int) else 2.0 ** -max(math.frexp(magnitude)[1], -1000)
        self._sums: list[list[float]] = []

    def add(self, values: Numbers, counts: Numbers) -> None:
        if values.dtype.kind == "f":
            deviations = values * self.scale - self.median * self.scale
        else:  # a distance may overflow its own type, but it wraps to the right unsigned number
            distances = np.maximum(values, self.median) - np.minimum(values, self.median)
            deviations = distances.view(f"u{values.itemsize}") * np.where(values < self.median, -1.0, 1.0)
        terms = deviations * counts
        self.add_sums([terms.sum(), *(np.multiply(terms, deviations, out=terms).sum() for _ in range(2))])

    def add_sums(self, sums: list[float]) -> None:
        """Of the first three powers of some scaled deviations."""
        self._sums.append(sums)

    def moments(self, n: int) -> tuple[Decimal, Decimal | None, float | None]:
        """The mean, the sample standard deviation and the adjusted skewness."""
        first, second, third = (Decimal(math.fsum(terms)) for terms in zip(*self._sums, strict=True))
        shift, scale = first / n, Decimal(self.scale)
        squares, cubes = second - first * shift, third - 3 * shift * second + 2 * first * shift**2
        spread = (squares / (n - 1)).sqrt() if n > 1 else None
        skewness = float(cubes / spread**3 * n / (n - 1) / (n - 2)) if spread and n > 2 else None
        return Decimal(self.median) + shift / scale, spread and spread / scale, skewness


def _finite_ticks(arrays: Iterable[pa.Array], infinite: list[int]) -> Iterator[pa.Array]:
    """Takes out the dates -infinity and infinity, and counts them."""
    for array in arrays:
        for side, ticks in enumerate((-INFINITE_TICKS, INFINITE_TICKS)):
            is_infinite = pc.equal(array, ticks)
            if is_infinite.true_count:
                infinite[side] += is_infinite.true_count
                array = array.filter(pc.invert(is_infinite), null_selection_behavior="emit_null")
        yield array
