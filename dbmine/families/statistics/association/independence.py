"""The rows of `chi_square`, from contingency tables."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from dbmine.core.jobs import Job
from dbmine.core.tables import Column, Kind
from dbmine.families.statistics.association.crosstabs import Crosstab, Ints, Levels

_CELL_BYTES = 120


class Measures(NamedTuple):
    """All that a test needs of a table."""

    n: float = 0
    height: float = 1  # the number of x's values
    width: float = 1
    statistic: float = np.nan  # Pearson's
    least_x: float = np.nan  # the rows of x's rarest value
    least_y: float = np.nan


def measured(job: Job, table: Crosstab) -> Measures:
    job.report("testing pairs")
    if not len(table.counts):
        return Measures()
    x_totals, y_totals = np.bincount(table.x, table.counts), np.bincount(table.y, table.counts)
    n = x_totals.sum()
    partners = y_totals[table.y]
    expected = x_totals[table.x] * partners / n
    # An empty cell adds its expected count. Their sum comes from whole numbers, without listing them.
    of_empty = (x_totals * (n - np.bincount(table.x, partners))).sum() / n
    statistic = ((table.counts - expected) ** 2 / expected).sum() + of_empty
    x_totals, y_totals = x_totals[x_totals > 0], y_totals[y_totals > 0]
    return Measures(n, len(x_totals), len(y_totals), statistic, x_totals.min(), y_totals.min())


def tallied_measures(records: Sequence[Mapping[str, Any]], pairs: Sequence[tuple[int, int]]) -> list[Measures]:
    """From a warehouse's rows of tallies/pair_measures.sql."""
    found = {(own["i"], own["j"]): Measures(*(own[name] for name in Measures._fields)) for own in records if own["n"]}
    return [found.get(pair, Measures()) for pair in pairs]


def tests(
    columns: Sequence[Column], pairs: Sequence[tuple[int, int]], tables: Sequence[Measures], yates: bool
) -> pa.Table:
    n, height, width, plain, least_x, least_y = np.array(tables, np.float64).T
    df = (height - 1) * (width - 1)
    statistic = plain.copy()
    if yates:
        # All four cells are equally far from what is expected, by a whole number of n-ths.
        total, x, y = (column[df == 1] for column in (n, least_x, least_y))
        inverse_expected = total**3 / (x * (total - x) * y * (total - y))
        distance = np.round(np.sqrt(plain[df == 1] / inverse_expected) * total) / total
        statistic[df == 1] = np.maximum(distance - 0.5, 0) ** 2 * inverse_expected
    measures = {
        "statistic": statistic,
        "p_value": special.chdtrc(np.maximum(df, 1), statistic),
        "cramers_v": np.minimum(np.sqrt(plain / np.where(df > 0, n * (np.minimum(height, width) - 1), np.nan)), 1),
        "min_expected": least_x * least_y / n,
    }
    names = {"x": [columns[i].name for i, _ in pairs], "y": [columns[j].name for _, j in pairs]}
    counts = {"n": n.astype(np.int64), "df": df.astype(np.int64)}
    return pa.table(names | counts | {name: pa.array(values, from_pandas=True) for name, values in measures.items()})


def cells(
    job: Job,
    columns: Sequence[Column],
    pairs: Sequence[tuple[int, int]],
    levels: Sequence[Levels],
    tables: Sequence[Crosstab],
) -> pa.Table:
    orders = [_ascending(column, own) for column, own in zip(columns, levels, strict=True)]
    parts, nbytes = [], 0.0
    for (i, j), table in zip(pairs, tables, strict=True):
        job.report("listing cells")
        xs, ys = orders[i][np.isin(orders[i], table.x)], orders[j][np.isin(orders[j], table.y)]
        x, y, size = columns[i].name, columns[j].name, len(xs) * len(ys)
        texts = len(x) + len(y) + sum(levels[own].values.nbytes / len(levels[own].values) for own in (i, j))
        nbytes += size * (_CELL_BYTES + 2 * texts)
        job.require(nbytes, f'the cells up to the {size:,} of "{x}" by "{y}"', "choose one pair with x and y")
        observed, expected, variance = (matrix.ravel() for matrix in _dense(table, xs, ys))
        part = {
            "x": pa.repeat(x, size),
            "y": pa.repeat(y, size),
            "x_value": levels[i].values.take(np.repeat(xs, len(ys))).cast(pa.string()),
            "y_value": levels[j].values.take(np.tile(ys, len(xs))).cast(pa.string()),
            "observed": observed.astype(np.int64),
            "expected": expected,
            "residual": (observed - expected) / np.sqrt(expected),
            "adjusted_residual": pa.array(
                (observed - expected) / np.sqrt(np.where(variance > 0, variance, np.nan)), from_pandas=True
            ),
        }
        parts.append(pa.table(part))
    return pa.concat_tables(parts).combine_chunks()


def _dense(table: Crosstab, xs: Ints, ys: Ints) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the codes `xs` by `ys`: the observed counts, the expected ones, and the variance of their difference."""

    def places(codes: Ints, order: Ints) -> Ints:
        sorter = np.argsort(order)
        return sorter[np.searchsorted(order, codes, sorter=sorter)]

    observed = np.zeros((len(xs), len(ys)))
    observed[places(table.x, xs), places(table.y, ys)] = table.counts
    x_totals, y_totals, n = observed.sum(axis=1, keepdims=True), observed.sum(axis=0), max(observed.sum(), 1)
    expected = x_totals * y_totals / n
    return observed, expected, expected * (1 - x_totals / n) * (1 - y_totals / n)


def _ascending(column: Column, levels: Levels) -> Ints:
    """The codes in the order of their values: numbers by size, and all else by its text."""
    keys = {"text": levels.values}
    if column.kind is Kind.NUMERIC and not column.is_temporal:
        keys = {"number": levels.values.cast(pa.float64())} | keys
    order: Ints = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy().astype(np.int64)
    return order
