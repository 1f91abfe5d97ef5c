"""Finds the columns that say nothing that the others do not."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.families.statistics.description.cells import Cells
from dbmine.families.statistics.description.findings import Facts, Finding
from dbmine.kernels import blas
from dbmine.tallies.comoments import floats, of_parts
from dbmine.tallies.distribution import Distribution, Numbers

_FEWEST_VALUES = 10
_FEWEST_WITNESSES = 5  # of rows that would hardly agree by chance
_ROWS_PER_CATEGORY = 10  # from where a column is no key, even if all its repeats are duplicate rows
_GLANCE = 1024
_ROUNDING = 1e-12
_EXTRA_DISSENT = 0.1
_MISSING = 0x7FF8_0000_0000_0000  # the bits of NaN
Relation = tuple[Cells, Cells, str]  # a column, the one that makes it redundant, and how, with {} for that one


def redundant_columns(
    job: Job, facts: Mapping[Cells, Facts], duplicate_rows: int, min_correlation: float
) -> dict[Cells, Finding]:
    size = job.rows("numbers").count
    found = {}
    for one, known in facts.items():
        if size and not known.count:
            found[one] = Finding("redundant", size, "has no values")
        elif known.mode_count == size > 1:
            found[one] = Finding("redundant", size, "is constant", [known.mode], is_spelled=one.is_text)
    left = {one: known for one, known in facts.items() if known.distinct_count > 1 and known.count >= _FEWEST_VALUES}
    relations = list(_recoded(job, left, duplicate_rows))
    for one, *_ in relations:
        del left[one]
    for one, other, how in (*relations, *_correlated(job, left, min_correlation)):
        found[one] = Finding("redundant", size, how.format(f'"{other.column.name}"'), [other.column.name])
    return found


def _can_show_a_recoding(known: Facts, duplicate_rows: int) -> bool:
    """Any two keys match one to one, even in rows that are repeated, and so may two columns with one odd row each."""
    is_category = known.count >= _ROWS_PER_CATEGORY * known.distinct_count
    repeats = known.count - known.distinct_count - (0 if is_category else duplicate_rows)
    return min(repeats, known.count - known.mode_count) >= _FEWEST_WITNESSES


def _recoded(job: Job, facts: Mapping[Cells, Facts], duplicate_rows: int) -> Iterator[Relation]:
    """Only columns with the same counts can match, which spares nearly all pairs."""
    originals: dict[tuple[int, int, int], list[Cells]] = defaultdict(list)
    for one, known in facts.items():
        is_telling = _can_show_a_recoding(known, duplicate_rows)
        if one.is_number and not is_telling:
            continue
        alike = originals[known.count, known.distinct_count, known.mode_count]
        for other in alike:
            job.report("comparing columns")
            is_comparable = (one.form, one.unit) == (other.form, other.unit)
            if is_comparable and all(np.array_equal(a, b) for a, b in _coded(job, one, other)):
                yield one, other, "is a copy of {}"
                break
            if is_telling and _is_one_to_one(job, one, other, known):
                yield one, other, "matches {} one to one"
                break
        else:
            alike.append(one)


def _is_one_to_one(job: Job, one: Cells, other: Cells, known: Facts) -> bool:
    """Whether there are no more different pairs than either column has values."""
    a, b = (codes[:_GLANCE] for codes in next(_coded(job, one, other)))
    if not len(np.unique(a)) == len(np.unique(b)) == len(np.unique(_paired(a, b))):
        return False
    size = job.rows("numbers").count
    pairs = (pa.array(_paired(a, b)) for a, b in _coded(job, one, other))
    with contextlib.closing(Distribution(job, pairs, size)) as distribution:
        return sum(len(values) for values, _ in distribution.tallies()) == known.distinct_count + (known.count < size)


def _coded(job: Job, *columns: Cells) -> Iterator[tuple[Numbers, ...]]:
    """The columns batch by batch, as 64 bits that are equal where the values are."""

    def codes(array: pa.Array) -> Numbers:
        if pa.types.is_floating(array.type):
            values = floats(array) + 0.0
            return np.where(np.isnan(values), np.uint64(_MISSING), values.view(np.uint64))
        bits: Numbers = array.cast(pa.uint64(), safe=False).fill_null(_MISSING).to_numpy()
        return bits

    return zip(*(map(codes, job.rows("numbers").column(one.code)) for one in columns), strict=True)


def _paired(a: Numbers, b: Numbers) -> Numbers:
    """A hash of both. Equal pairs never differ in it, so a recoding is never missed."""
    for _ in range(2):
        a = (a ^ (a >> 32)) * np.uint64(0x9E3779B97F4A7C15)
    mixed: Numbers = (a ^ (a >> 32)) + b
    return mixed


def _correlated(job: Job, facts: Mapping[Cells, Facts], least: float) -> Iterator[Relation]:
    numeric = [one for one, known in facts.items() if known.median is not None]
    if len(numeric) < 2:
        return

    def parts() -> Iterator[list[Numbers]]:
        names = [one.name for one in numeric]
        for batch in job.rows("numbers").batches():
            yield [floats(array).astype(np.float64, copy=False) for array in batch.select(names).columns]

    with blas.single_threaded(), np.errstate(all="ignore"):
        moments = of_parts(job, parts, len(numeric))
        correlation = moments.correlation()
    # [i, j]: column j has a value wherever i has, and more of them or an earlier place.
    covers = moments.count == moments.count.diagonal()[:, None]
    covers &= ~covers.T | np.tri(len(numeric), k=-1, dtype=bool)
    explained: set[int] = set()
    for i, j in np.argwhere(covers & (abs(correlation) >= least - _ROUNDING)).tolist():
        one, other, r = numeric[i], numeric[j], correlation[i, j]
        if not {i, j} & explained and _holds_in_most_rows(job, facts, one, other, r):
            explained.add(i)
            is_exact = abs(r) > 1 - _ROUNDING
            yield one, other, "is a linear function of {}" if is_exact else f"correlates {r:.4f} with {{}}"


def _holds_in_most_rows(job: Job, facts: Mapping[Cells, Facts], one: Cells, other: Cells, correlation: float) -> bool:
    """One far row, such as a code for "unknown" in both, makes any two columns correlate.

    So their values must also lie on matching sides of the medians, about as often as those of normal ones would.
    """

    def sides(cells: Cells) -> Iterator[Numbers]:
        median = float(facts[cells].median or 0)
        return (np.sign(floats(array) - median) for array in job.rows("numbers").column(cells.name))

    job.report("comparing columns")
    dissent = sum(int((a * b * correlation < 0).sum()) for a, b in zip(sides(one), sides(other), strict=True))
    return bool(dissent / facts[one].count <= np.arccos(abs(correlation)) / np.pi + _EXTRA_DISSENT)
