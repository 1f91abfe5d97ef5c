"""Plans that start from co-moments, which come from SQL, from fed rows or from a warehouse."""

import functools
import itertools
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Deferred, Run, Shape
from dbmine.core.tables import Column, Table
from dbmine.kernels import blas
from dbmine.tallies.comoments import CoMoments, Floats, floats, of_parts
from dbmine.tallies.numbers import number_names, numbers_run, require_squares
from dbmine.tallies.remote_comoments import remote_comoments, remote_run

# SQL needs eight aggregates a pair. Beyond this many columns, feeding the rows to BLAS is several times faster.
_WIDEST_IN_SQL = 2
_SUMS = ("n", "center_x", "center_y", "sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")


def comoments_run(
    source: Table,
    groups: tuple[Column, ...],
    columns: tuple[Column, ...],
    derive: Callable[[Job, CoMoments, int], pa.Table | Deferred],
    shape: Shape,
    pairs_squares: bool = True,
) -> Run:
    """A run whose result is the group columns and what `derive` makes of a group's co-moments and number of rows.

    Without `pairs_squares`, only the diagonals and `filled_products` can be relied on, which takes less work.
    """
    names, width = number_names(columns), len(columns)
    pairs = list(itertools.combinations_with_replacement(range(1, width + 1), 2)) if width <= _WIDEST_IN_SQL else []

    def largest(job: Job, name: str) -> float:
        if job.is_remote:
            return float(remote_comoments(job, width).largest[names.index(name)])
        fed = job.rows("comoments" if pairs else "numbers")
        arrays = map(floats, fed.column(f"largest_{name}" if pairs else name) if fed.count else ())
        return max((np.abs(values[np.isfinite(values)]).max(initial=0) for values in arrays), default=0)

    def algorithm(job: Job) -> pa.Table | Deferred:
        with blas.single_threaded(), np.errstate(all="ignore"):
            if job.is_remote:
                found = remote_comoments(job, width)
                moments, rows = found.moments, found.rows
            elif pairs:
                moments, rows = _of_tally(job, width)
            else:
                fed = job.rows("numbers")
                moments, rows = (
                    of_parts(
                        job, lambda: ([*map(floats, batch.columns)] for batch in fed.batches()), width, pairs_squares
                    ),
                    fed.count,
                )
        for name, column, squares in zip(names, columns, moments.squares.diagonal(), strict=True):
            require_squares(column, squares, functools.partial(largest, job, name))
        return derive(job, moments, rows)

    if source.is_remote:
        return remote_run(source, groups, columns, algorithm, shape)
    if not pairs:
        return numbers_run(source, groups, columns, algorithm, shape)
    sums = [f"{name}_{i}_{j}" for i, j in pairs for name in _SUMS]
    feeds = {"comoments": ("group_id", "row_count", *sums, *(f"largest_{name}" for name in names))}
    context = {"names": names, "pairs": pairs}
    return Run("engine/comoments.sql", context, source, columns, feeds, algorithm, shape, groups, scans=2)


def _of_tally(job: Job, width: int) -> tuple[CoMoments, int]:
    fed = job.rows("comoments")
    tally = fed.table().to_pylist()[0] if fed.count else {}

    def matrix(of_first: str, of_second: str) -> Floats:
        def entry(i: int, j: int) -> float:
            return tally.get(f"{of_first}_{i}_{j}" if i <= j else f"{of_second}_{j}_{i}") or 0

        return np.array([[entry(i, j) for j in range(1, width + 1)] for i in range(1, width + 1)], np.float64)

    sums = matrix("sum_x", "sum_y"), matrix("sum_xx", "sum_yy"), matrix("sum_xy", "sum_xy")
    return CoMoments.from_sums(matrix("n", "n"), matrix("center_x", "center_y"), *sums), tally.get("row_count", 0)
