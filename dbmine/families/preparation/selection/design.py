"""Tallies the sums of products of all terms, after which no search reads a row.

SQL would need an aggregate for each pair of numbers and a grouping for each pair of categories, which is far slower.
"""

import math
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job, Rows
from dbmine.core.tables import Column
from dbmine.kernels.compiling import Codes, Floats, Ints
from dbmine.kernels.sweeps import tally_levels, tally_number
from dbmine.tallies.classes import LABEL, classes_of, levels_of
from dbmine.tallies.comoments import floats
from dbmine.tallies.distribution import Distribution
from dbmine.tallies.features import Features
from dbmine.tallies.ordered import unit_of

_MOST_LEVELS = 2000
_FEWEST_IDENTIFIED = 10  # among fewer values, being unique says little
_BLOCK_CELLS = 1 << 18
_FEWEST_BLOCK_ROWS = 1024
_MATRICES = 4


@dataclass(frozen=True)
class Design:
    rows: int
    columns: list[Column]  # those that vary and are no identifiers
    bounds: Ints  # where each one's terms begin, and then the target's
    matrix: Floats  # the terms' correlations, with the target scaled to a total variance of 1


@dataclass(frozen=True)
class _Number:
    """Has a term for its values if they vary, and one for whether they are missing if some are."""

    name: str
    center: float
    unit: float
    varies: bool
    has_gaps: bool

    def terms(self, values: Floats) -> list[Floats]:
        shifted = values / self.unit - self.center / self.unit
        if not self.has_gaps:
            return [shifted] * self.varies
        is_gap = ~np.isfinite(values)
        shifted[is_gap] = 0
        return [shifted] * self.varies + [is_gap.astype(np.float64)]


@dataclass(frozen=True)
class _Category:
    name: str
    levels: pa.Array  # with NULL, if it occurs


def tallied_design(job: Job, features: Features, keeps_counters: bool, each_alone: bool) -> Design | None:
    """None if the target or all the columns are constant.

    With `each_alone`, the matrix relates a column only to itself and to the target; its other entries mean nothing.
    """
    rows = job.rows("features")
    if rows.count < 2:
        return None
    job.report("surveying columns")
    numbers = {
        column: number
        for column, name in zip(features.numbers, features.number_names, strict=True)
        if (number := _number(job, rows, name, column.is_integer and not keeps_counters))
    }
    surveyed = job.map(lambda name: levels_of(rows, name, _MOST_LEVELS), features.category_names)
    categories = {
        column: category
        for column, name, levels in zip(features.categories, features.category_names, surveyed, strict=True)
        if (category := _category(job, rows, name, column, levels))
    }
    columns = [column for column in features.columns if column in numbers or column in categories]
    target = features.target
    if features.has_classes and len(classes := classes_of(rows, target.name)) > 1:
        categories[target] = _Category(LABEL, classes)
    elif not features.has_classes and (number := _number(job, rows, LABEL, drops_counter=False)):
        numbers[target] = number
    else:
        return None
    if not columns:
        return None

    sizes = {column: number.varies + number.has_gaps for column, number in numbers.items()}
    sizes |= {column: len(category.levels) for column, category in categories.items()}
    width = sum(sizes.values())
    job.require(8 * _MATRICES * width**2, f"relating {width:,} numbers and levels", "choose fewer columns")
    tally = _products_with_target if each_alone else _centered_products
    products = tally(job, rows, list(numbers.values()), list(categories.values()), width)
    ends = dict(zip(sizes, np.cumsum(list(sizes.values())), strict=True))
    # A column's first level follows from its others.
    terms = [range(ends[column] - sizes[column] + (column in categories), ends[column]) for column in columns]
    order = np.concatenate([*terms, range(ends[target] - sizes[target], ends[target])])
    bounds = np.cumsum([0, *map(len, terms)])
    variances = products.diagonal()[order]
    variances[bounds[-1] :] = variances[bounds[-1] :].sum()
    matrix = products[np.ix_(order, order)]
    matrix /= np.outer(np.sqrt(variances), np.sqrt(variances))
    return Design(rows.count, columns, bounds, matrix)


def _number(job: Job, rows: Rows, name: str, drops_counter: bool) -> _Number | None:
    count, low, high, center = 0, math.inf, -math.inf, 0.0
    for values in map(floats, rows.column(name)):
        if not (is_finite := np.isfinite(values)).all():
            values = values[is_finite]
        if len(values):
            if not count:
                sample = np.sort(values[:: len(values) // 100 + 1])
                center = float(sample[len(sample) // 2])
            count, low, high = count + len(values), min(low, float(values.min())), max(high, float(values.max()))
    if not count or (low == high and count == rows.count):
        return None
    if drops_counter and _FEWEST_IDENTIFIED <= count <= high - low + 1 <= 2 * count:
        with closing(Distribution(job, rows.column(name), rows.count)) as distribution:
            if all(counts.max() == 1 for _, counts in distribution.tallies()):
                return None
    return _Number(name, center, unit_of(low, high), low < high, count < rows.count)


def _category(job: Job, rows: Rows, name: str, column: Column, levels: pa.Array | None) -> _Category | None:
    count = rows.count - sum(array.null_count for array in rows.column(name))
    distinct = _distinct_count(job, rows, name) if levels is None else len(levels)
    if (count >= _FEWEST_IDENTIFIED and 2 * distinct > count) or distinct == rows.count:
        return None
    if levels is None:
        raise DbmineError(
            f'column "{column.name}" has {distinct:,} levels, and {_MOST_LEVELS:,} can be weighed; '
            "merge its rare ones, or name it in exclude"
        )
    levels = pa.concat_arrays([levels, pa.nulls(int(count < rows.count), levels.type)])
    return _Category(name, levels) if len(levels) > 1 else None


def _distinct_count(job: Job, rows: Rows, name: str) -> int:
    batches = (pa.record_batch({"x": array.cast(pa.large_string())}) for array in rows.column(name))
    with job.tallies() as tallies:
        tallies.load("texts", pa.RecordBatchReader.from_batches(pa.schema({"x": pa.large_string()}), batches))
        return int(tallies.fetch("preparation/distinct_count.sql", {})[0][0].as_py())


def _centered_products(job: Job, rows: Rows, numbers: list[_Number], categories: list[_Category], width: int) -> Floats:
    """Of the numbers' terms, and then of an indicator for each level."""
    firsts = np.cumsum([0, *(len(category.levels) for category in categories)], dtype=np.int32)
    dense = width - firsts[-1] + 1  # after a term of ones, which yields the sums
    products, sums, pairs = np.zeros((dense, dense)), np.zeros((firsts[-1], dense)), np.zeros((firsts[-1], firsts[-1]))
    step, passed = max(_BLOCK_CELLS // dense, _FEWEST_BLOCK_ROWS), [0]
    for batch in rows.batches():
        codes = _codes(job, batch, categories) + firsts[:-1]
        columns = [floats(batch[number.name]) for number in numbers]
        for start in range(0, len(batch), step):
            job.report("tallying products", lambda: passed[0] / rows.count)
            levels = codes[start : start + step]
            terms = (
                number.terms(values[start : start + step]) for number, values in zip(numbers, columns, strict=True)
            )
            block = np.array([np.ones(len(levels)), *(term for own in terms for term in own)])
            products += block @ block.T
            tally_levels(levels, np.ascontiguousarray(block.T), sums, pairs)
        passed[0] += len(batch)
    pairs += np.tril(pairs, -1).T
    whole = np.block([[products, sums.T], [sums, pairs]])
    centered: Floats = whole[1:, 1:]
    centered -= np.outer(whole[0, 1:], whole[0, 1:] / rows.count)
    return centered


def _products_with_target(
    job: Job, rows: Rows, numbers: list[_Number], categories: list[_Category], width: int
) -> Floats:
    """Those of `_centered_products` that lie within a column, or between it and the target."""
    labels = next((category for category in categories if category.name == LABEL), None)
    size = len(labels.levels) if labels else 1
    of_numbers = np.zeros((len(numbers), 2, size + 2))
    of_categories = [np.zeros((len(category.levels), size + 2)) for category in categories]

    def add(batch: pa.RecordBatch) -> None:
        classes = _codes(job, batch, [labels])[:, 0] if labels else np.zeros(len(batch), np.int32)
        target = np.zeros(len(batch)) if labels else numbers[-1].terms(floats(batch[LABEL]))[0]

        def add_share(first: int) -> None:
            share = slice(first, None, job.threads)
            for number, totals in zip(numbers[share], of_numbers[share], strict=True):
                tally_number(floats(batch[number.name]), number.center, number.unit, classes, target, totals)
            for category, totals in zip(categories[share], of_categories[share], strict=True):
                levels = (
                    classes if category is labels else pc.index_in(batch[category.name], category.levels).to_numpy()
                )
                counts = np.bincount(levels * size + classes, minlength=len(totals) * size).reshape(-1, size)
                totals[:, :size] += counts
                totals[:, -2] += counts.sum(axis=1)
                if not labels:
                    totals[:, -1] += np.bincount(levels, target, len(totals))

        job.map(add_share, range(job.threads))

    passed = [0]
    for batch in rows.batches():
        job.report("tallying products", lambda: passed[0] / rows.count)
        add(batch)
        passed[0] += len(batch)
    is_term = np.array([(number.varies, number.has_gaps) for number in numbers], np.bool_).reshape(-1, 2)
    totals = np.concatenate([of_numbers[is_term], *of_categories])
    end, crossed = (width, totals[:, :size]) if labels else (is_term.sum(), totals[:, -1:])
    products, sums = np.diag(totals[:, -2]), totals[:, :size].sum(axis=1)
    products[:, end - size : end], products[end - size : end] = crossed, crossed.T
    products -= np.outer(sums, sums / rows.count)
    return products


def _codes(job: Job, batch: pa.RecordBatch, categories: list[_Category]) -> Codes:
    codes = np.empty((len(batch), len(categories)), np.int32)
    found = job.map(lambda category: pc.index_in(batch[category.name], category.levels).to_numpy(), categories)
    for at, own in enumerate(found):
        codes[:, at] = own
    return codes
