"""The ways to bring numeric columns to a common scale."""

import math

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import Plan, Query, Shape
from dbmine.core.tables import Column, Table
from dbmine.core.templates import macro
from dbmine.tallies import numbers
from dbmine.tallies.distribution import per_distribution
from dbmine.tallies.numbers import number_names, numbers_run
from dbmine.tallies.ranked import Ranked
from dbmine.transforms.transform import Parameters, Transform

ROBUST_FIT = Shape(position="INTEGER", center="DOUBLE", scale="DOUBLE")
_APPLY = "transforms/scaling.sql"
_TOO_WIDE = "has values too large to work with; scale it down"
_HUGE = 1e290  # a smaller centre can be taken from any value without overflow
_MOMENTS = {
    "zscore": ("mean", "variance", "minimum"),
    "mad": ("mean", "minimum", "maximum"),
    "minmax": ("minimum", "maximum"),
    "decimal": ("minimum", "maximum"),
}


def linear_scaling(
    function: str, columns: tuple[Column, ...], method: str, lower: float = 0.0, upper: float = 1.0
) -> Transform:
    """(x - center) / scale, stretched from 0..1 to `lower`..`upper`. A column without spread has the scale 1."""

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        names = number_names(fitted)
        if method == "robust":
            return numbers_run(table, groups, fitted, lambda job: _quartile_fit(job, fitted), ROBUST_FIT)
        context = {"source": table, "groups": groups, "columns": fitted, "names": names, "method": method}
        refusals = {"function": function, "limits": numbers, "too_wide": _TOO_WIDE}
        return Query("transforms/scaling_fit.sql", context | refusals | {"wanted": _MOMENTS[method]})

    def apply(parameter: Parameters) -> dict[str, str]:
        scaled = macro(_APPLY, "scaled")
        return {
            column.name: scaled(column, parameter("center", position), parameter("scale", position), lower, upper)
            for position, column in enumerate(columns, 1)
        }

    return Transform(columns, apply, fit, ("center", "scale"), essential="center", neutral={"center": 0, "scale": 1})


def logarithm(function: str, columns: tuple[Column, ...], shift: int) -> Transform:
    logged = macro(_APPLY, "logged")
    return Transform(columns, lambda _: {column.name: logged(function, column, shift) for column in columns})


def unit_rows(function: str, columns: tuple[Column, ...], method: str, is_remote: bool) -> Transform:
    by_norm = macro(_APPLY, "by_norm")
    shared = {"__dbmine_norm": macro(_APPLY, "plain_norm" if is_remote else "norm")(function, columns, method, numbers)}
    return Transform(columns, lambda _: {column.name: by_norm(column) for column in columns}, shared=shared)


def _quartile_fit(job: Job, fitted: tuple[Column, ...]) -> pa.Table:
    names = number_names(fitted)

    def one(name: str, distribution: Ranked) -> tuple[float | None, float | None]:
        if not distribution.count:
            return None, None
        first, median, third = distribution.quantiles([0.25, 0.5, 0.75]).tolist()
        ends = distribution.quantiles([0, 1]).tolist() if abs(median) > _HUGE else []
        if math.isinf(third - first) or any(math.isinf(end - median) for end in ends):
            raise DbmineError(f'column "{fitted[names.index(name)].name}" {_TOO_WIDE}')
        return median, third - first or 1.0

    centers, scales = zip(*per_distribution(job, "numbers", names, one), strict=True)
    columns = {"center": pa.array(centers, pa.float64()), "scale": pa.array(scales, pa.float64())}
    return pa.table({"position": pa.array(range(1, len(names) + 1), pa.int32()), **columns})
