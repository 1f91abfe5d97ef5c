"""The rows of `chi_square`, from contingency tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from dbmine.core.jobs import Job
from dbmine.core.tables import Column, Kind
from dbmine.families.statistics.association.crosstabs import Crosstab, Ints, Levels

_CELL_BYTES = 120


def tests(
    job: Job, columns: Sequence[Column], pairs: Sequence[tuple[int, int]], tables: Sequence[Crosstab], yates: bool
) -> pa.Table:
    def one(table: Crosstab) -> tuple[float, ...]:
        job.report("testing pairs")
        return _measured(table) if len(table.counts) else (0, 1, 1, np.nan, np.nan)

    n, height, width, plain, min_expected = np.array([one(table) for table in tables]).T
    df = (height - 1) * (width - 1)
    statistic = plain.copy()
    if yates:
        for pair in np.flatnonzero(df == 1).tolist():
            observed, expected, _ = _dense(tables[pair], np.unique(tables[pair].x), np.unique(tables[pair].y))
            statistic[pair] = (np.maximum(abs(observed - expected) - 0.5, 0) ** 2 / expected).sum()
    measures = {
        "statistic": statistic,
        "p_value": special.chdtrc(np.maximum(df, 1), statistic),
        "cramers_v": np.minimum(np.sqrt(plain / np.where(df > 0, n * (np.minimum(height, width) - 1), np.nan)), 1),
        "min_expected": min_expected,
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


def _measured(table: Crosstab) -> tuple[float, ...]:
    """The number of rows, of x's values and of y's, Pearson's statistic, and the least expected count."""
    x_totals, y_totals = np.bincount(table.x, table.counts), np.bincount(table.y, table.counts)
    n = x_totals.sum()
    partners = y_totals[table.y]
    expected = x_totals[table.x] * partners / n
    # An empty cell adds its expected count. Their sum comes from whole numbers, without listing them.
    of_empty = (x_totals * (n - np.bincount(table.x, partners))).sum() / n
    statistic = ((table.counts - expected) ** 2 / expected).sum() + of_empty
    x_totals, y_totals = x_totals[x_totals > 0], y_totals[y_totals > 0]
    return n, len(x_totals), len(y_totals), statistic, x_totals.min() * y_totals.min() / n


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
