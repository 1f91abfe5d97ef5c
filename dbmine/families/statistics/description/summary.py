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
from dbmine.families.statistics.description.cells import Cells
from dbmine.tallies.distribution import Distribution, Numbers, per_column

T = TypeVar("T")
_INFINITE_TICKS = 2**63 - 1
_FENCE = Decimal("1.5")


@dataclass
class Frequencies:
    """Of all values that are present, in the units in which they were fed."""

    distinct_count: int = 0
    mode: Any = None
    mode_count: int = 0

    def add(self, values: Numbers, counts: Numbers) -> None:
        """Blocks must come in ascending order, so that the least value wins a tie."""
        self.distinct_count += len(values)
        top = counts.argmax()
        if counts[top] > self.mode_count:
            self.mode, self.mode_count = values[top].item(), int(counts[top])

    def add_infinity(self, infinity: float, count: int) -> None:
        if count:
            self.add(np.array([infinity]), np.array([count]))


@dataclass
class Summary:
    """In the units in which the column was fed."""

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
    summary = Summary(outliers=distribution.below + distribution.above)
    summary.frequencies.add_infinity(-math.inf, distribution.below)
    if distribution.count:
        _add_finite(summary, distribution)
    summary.frequencies.add_infinity(math.inf, distribution.above)
    ends = [-math.inf] * bool(distribution.below) + [summary.min, summary.max] * bool(distribution.count)
    if ends := ends + [math.inf] * bool(distribution.above):
        summary.min, summary.max = ends[0], ends[-1]
    return summary


def _add_finite(summary: Summary, distribution: Distribution) -> None:
    n = distribution.count
    blocks = distribution.tallies()  # first, as ranks cost nothing once the values are sorted
    places = [divmod(quarter * (n - 1), 4) for quarter in (1, 2, 3)]
    ranks = [0, n - 1, *(rank + step for rank, part in places for step in (0, part > 0))]
    summary.min, summary.max, *around = distribution.at(ranks).tolist()
    # On the values as they are written, so that one on a fence is inside it, and integers keep all their digits.
    written = [Decimal(repr(value)) for value in around]
    q1, _, q3 = summary.quartiles = [
        low + (high - low) * part / 4 for low, high, (_, part) in zip(written[::2], written[1::2], places, strict=True)
    ]
    lower, upper = q1 - _FENCE * (q3 - q1), q3 + _FENCE * (q3 - q1)
    is_whole = isinstance(summary.min, int)
    inside = (math.ceil(lower), math.floor(upper)) if is_whole else (float(lower), float(upper))
    sums = _PowerSums(around[2], max(-summary.min, summary.max))
    for values, counts in blocks:
        summary.frequencies.add(values, counts)
        summary.outliers += int(counts[(values < inside[0]) | (values > inside[1])].sum())
        sums.add(values, counts)
    summary.mean, summary.stddev, summary.skewness = sums.moments(n)


class _PowerSums:
    """Of the deviations from a median. That is within a standard deviation of the mean, so little cancels."""

    def __init__(self, median: float, magnitude: float) -> None:
        self._median = median
        # Floats are scaled by a power of two, which is exact, so that cubes neither overflow nor vanish.
        self._scale = 1.0 if isinstance(median, int) else 2.0 ** -max(math.frexp(magnitude)[1], -1000)
        self._sums: list[list[float]] = []

    def add(self, values: Numbers, counts: Numbers) -> None:
        if values.dtype.kind == "f":
            deviations = values * self._scale - self._median * self._scale
        else:  # a distance may overflow its own type, but it wraps to the right unsigned number
            distances = np.maximum(values, self._median) - np.minimum(values, self._median)
            deviations = distances.view(f"u{values.itemsize}") * np.where(values < self._median, -1.0, 1.0)
        terms = deviations * counts
        self._sums.append([terms.sum(), *(np.multiply(terms, deviations, out=terms).sum() for _ in range(2))])

    def moments(self, n: int) -> tuple[Decimal, Decimal | None, float | None]:
        """The mean, the sample standard deviation and the adjusted skewness."""
        first, second, third = (Decimal(math.fsum(terms)) for terms in zip(*self._sums, strict=True))
        shift, scale = first / n, Decimal(self._scale)
        squares, cubes = second - first * shift, third - 3 * shift * second + 2 * first * shift**2
        spread = (squares / (n - 1)).sqrt() if n > 1 else None
        skewness = float(cubes / spread**3 * n / (n - 1) / (n - 2)) if spread and n > 2 else None
        return Decimal(self._median) + shift / scale, spread and spread / scale, skewness


def _finite_ticks(arrays: Iterable[pa.Array], infinite: list[int]) -> Iterator[pa.Array]:
    """Takes out the dates -infinity and infinity, and counts them."""
    for array in arrays:
        for side, ticks in enumerate((-_INFINITE_TICKS, _INFINITE_TICKS)):
            is_infinite = pc.equal(array, ticks)
            if is_infinite.true_count:
                infinite[side] += is_infinite.true_count
                array = array.filter(pc.invert(is_infinite), null_selection_behavior="emit_null")
        yield array
