"""Transforms that replace a number by something of its bin: a label, an index, or a smoother value."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Labels, Range
from dbmine.core.plans import Plan, Query, Run, Shape
from dbmine.core.tables import Column, Kind, Table
from dbmine.core.templates import macro
from dbmine.tallies import numbers
from dbmine.tallies.numbers import number_names
from dbmine.transforms.transform import Parameters, Transform

Method = Literal["width", "frequency", "kmeans", "entropy", "chimerge"]
Bins = Annotated[int | None, Range(1, 1000), "The most bins to make. By default 5, and for `entropy` no limit."]
Target = Annotated[str | None, Labels, "The column of classes that guides `entropy` and `chimerge`."]
Significance = Annotated[
    float | None, Range(0, 1, above=True), "For `chimerge`: the level at which neighbours differ. By default, 0.05."
]

# `steps` has one entry more than `cuts`. `is_fitted` is NULL where there was no finite value.
LABELLED = Shape(position="INTEGER", is_fitted="BOOLEAN", cuts="DOUBLE[]", steps="VARCHAR[]")
SMOOTHED = Shape(position="INTEGER", is_fitted="BOOLEAN", cuts="DOUBLE[]", steps="DOUBLE[]")
BINS = Shape(
    column_name="VARCHAR", bin="INTEGER", label="VARCHAR", lower="DOUBLE", upper="DOUBLE", count="BIGINT", mean="DOUBLE"
)
_APPLY = "transforms/binning.sql"
_DEFAULT_BINS = 5
# A tree of comparisons is quicker to run than a filter of the list of cuts, but slower to plan.
_MOST_COMPARISONS = 1500
_LIKELY_STEPS = 32  # where the data decide their number


@dataclass(frozen=True)
class Binning:
    method: Method
    bins: int | None  # the most that there may be; only `entropy` does without
    target: str | None
    significance: float

    @classmethod
    def checked(cls, method: Method, bins: int | None, target: str | None, significance: float | None) -> "Binning":
        is_supervised = method in ("entropy", "chimerge")
        if is_supervised and target is None:
            raise DbmineError(f"'{method}' needs target := the column of classes")
        if target is not None and not is_supervised:
            raise DbmineError(
                f"target goes with 'entropy' or 'chimerge', not '{method}'; exclude leaves a column as it is"
            )
        if significance is not None and method != "chimerge":
            raise DbmineError(f"significance goes with 'chimerge', not '{method}'")
        return cls(method, bins if method == "entropy" else bins or _DEFAULT_BINS, target, significance or 0.05)

    def reserved(self, source: Table) -> list[Column]:
        """The target, if the source has it: rows to which `fit_on` is applied need not."""
        return [column] if self.target and (column := source.find(self.target)) else []


def intervals(columns: tuple[Column, ...], binning: Binning, as_index: bool, is_remote: bool = False) -> Transform:
    def expression(column: Column, index: str, steps: str) -> str:
        return macro(_APPLY, "indexed")(column, index) if as_index else macro(_APPLY, "labelled")(column, index, steps)

    return _step_function(columns, binning, "labels", LABELLED, binning.bins, expression, is_remote)


def bin_smoothing(columns: tuple[Column, ...], binning: Binning, method: str) -> Transform:
    steps = binning.bins and binning.bins * (2 if method == "boundary" else 1)
    return _step_function(columns, binning, method, SMOOTHED, steps, macro(_APPLY, "smoothed"))


def line_smoothing(function: str, columns: tuple[Column, ...], against: Column) -> Transform:
    """Each value moves to the least-squares line of its column against another."""
    parameters = ("mean", "slope", "center")

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        context = {"source": table, "groups": groups, "columns": fitted, "names": number_names(fitted)[:-1]}
        return Query("transforms/line_fit.sql", context | {"function": function, "limits": numbers})

    def apply(parameter: Parameters) -> dict[str, str]:
        on_line = macro(_APPLY, "on_line")
        return {
            column.name: on_line(column, against, *(parameter(name, position) for name in parameters))
            for position, column in enumerate(columns, 1)
        }

    return Transform((*columns, against), apply, fit, parameters, essential="mean", partner=against)


def bins_run(
    table: Table,
    groups: tuple[Column, ...],
    columns: tuple[Column, ...],
    binning: Binning,
    wanted: str,
    shape: Shape,
    applied: tuple[Column, ...] = (),
) -> Run:
    """Fits the bins. `wanted` is `labels`, `bins`, or what smooths: `mean`, `median` or `boundary`.

    `applied` are the columns that will be compared with the cuts, if not `columns` themselves.
    """
    names = number_names(columns)
    target = table.column(binning.target) if binning.target else None
    if target and target.kind not in (Kind.CATEGORICAL, Kind.NUMERIC):
        raise DbmineError(f'the target "{target.name}" is {target.type}, but classes are needed')
    ends_suffice = binning.method == "width" and wanted == "labels"

    def algorithm(job: Job) -> pa.Table:
        from dbmine.transforms import bin_fitting

        if ends_suffice:
            return bin_fitting.labels_from_ends(job, columns, applied or columns, binning)
        return bin_fitting.fitted(job, columns, applied or columns, binning, wanted)

    feeds: dict[str, tuple[str, ...]] = {"numbers": ("group_id", *names, *(["label"] if target else []))}
    if ends_suffice:
        feeds = {"ends": ("group_id", "name", "minimum", "maximum")}
    context = {"columns": columns, "target": target, "names": names, "wanted": ["minimum", "maximum"]}
    reads = tuple(dict.fromkeys([*columns, *filter(None, [target])]))
    return Run("transforms/binning_fit.sql", context, table, reads, feeds, algorithm, shape, groups, tallied=("ends",))


def _step_function(
    columns: tuple[Column, ...],
    binning: Binning,
    wanted: str,
    shape: Shape,
    most_steps: int | None,
    expression: Callable[[Column, str, str], str],
    is_remote: bool = False,
) -> Transform:
    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        return bins_run(table, groups, fitted, binning, wanted, shape, columns)

    def apply(parameter: Parameters) -> dict[str, str]:
        leaves = most_steps or _LIKELY_STEPS
        leaves = leaves if leaves * len(columns) <= _MOST_COMPARISONS else 1
        step_of = functools.partial(macro(_APPLY, "step_of"), leaves=leaves, has_more=leaves != most_steps)
        if is_remote:
            step_of = functools.partial(macro(_APPLY, "searched_step"))
        return {
            column.name: expression(column, step_of(column, parameter("cuts", at)), parameter("steps", at))
            for at, column in enumerate(columns, 1)
        }

    return Transform(columns, apply, fit, ("is_fitted", "cuts", "steps"), essential="is_fitted")
