"""The searches for a subset of least loss: of `k` columns, or of any number."""

import math

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.families.preparation.selection.design import Design, tallied_design
from dbmine.families.preparation.selection.subsets import PERFECT, TIE, Subset
from dbmine.kernels import blas
from dbmine.kernels.compiling import Ints
from dbmine.tallies.features import Features

# Branch and bound gives up after a few seconds' worth of multiplications. Counting them keeps the outcome repeatable.
_MOST_WORK = 1e10
_WORK_OF_A_VISIT = 150_000

Ranked = list[tuple[int, float, float]]  # a column, with a loss and a misfit


def selected(job: Job, features: Features, method: str, k: int | None, keeps_counters: bool) -> pa.Table | Deferred:
    with blas.single_threaded():
        design = tallied_design(job, features, keeps_counters, each_alone=method == "best")
    if not design:
        return NO_ROWS
    k = k and min(k, len(design.columns))
    if method == "best":
        ranked = _each_alone(Subset(job, design), k)
    else:
        search = {"forward": _forward, "backward": _backward, "stepwise": _stepwise}.get(method, _branch_and_bound)
        chosen = search(job, design, k)
        ranked = _one_by_one(Subset(job, design), chosen)
    if not ranked:
        return NO_ROWS
    columns, losses, misfits = zip(*ranked, strict=True)
    return pa.table(
        {
            "column_name": [design.columns[column].name for column in columns],
            "rank": np.arange(1, len(ranked) + 1, dtype=np.int32),
            "score": -np.expm1(np.minimum(losses, 700)),
            "r_squared": np.where(np.array(misfits) < PERFECT + TIE, 1, np.maximum(-np.expm1(misfits), 0)),
        }
    )


def _each_alone(empty: Subset, k: int | None) -> Ranked:
    misfits = empty.misfits_after(np.flatnonzero(~empty.has))
    losses = misfits + empty.costs
    order = np.argsort(np.round(losses / TIE), kind="stable")
    return [(column, losses[column], misfits[column]) for column in order[: k or (losses < -TIE).sum()]]


def _one_by_one(subset: Subset, columns: Ints) -> Ranked:
    ranked = []
    while len(columns):
        column, _ = subset.best_of(columns)
        subset.toggle([column])
        ranked.append((column, subset.loss, subset.misfit))
        columns = columns[columns != column]
    return ranked


def _forward(job: Job, design: Design, k: int | None) -> Ints:
    subset = Subset(job, design)
    while _grow(subset, k):
        pass
    return subset.columns


def _grow(subset: Subset, k: int | None) -> bool:
    if subset.has.all() or subset.has.sum() == k:
        return False
    column, loss = subset.best_of(np.flatnonzero(~subset.has))
    if is_taken := bool(k) or loss < subset.loss - TIE:
        subset.toggle([column])
    return is_taken


def _stepwise(job: Job, design: Design, k: int | None) -> Ints:
    """A column is dropped only for a subset that beats all others seen of its size, so the search ends."""
    subset, records = Subset(job, design), {0: 0.0}
    while _grow(subset, k):
        size = len(subset.columns)
        records[size] = min(subset.loss, records.get(size, math.inf))
        while size > 1:
            column, loss = subset.best_of(subset.columns[::-1])
            size -= 1
            if loss >= min(records[size], math.inf if k else subset.loss) - TIE:
                break
            subset.toggle([column])
            records[size] = loss
    return subset.columns


def _backward(job: Job, design: Design, k: int | None) -> Ints:
    subset = _everything(job, design)
    while len(subset.columns) > (k or 0):
        column, loss = subset.best_of(subset.columns[::-1])
        if not k and loss > subset.loss + TIE:
            break
        subset.toggle([column])
    return subset.columns


def _everything(job: Job, design: Design) -> Subset:
    if design.bounds[-1] >= design.rows - 1:
        raise DbmineError(
            f"all columns together have {design.bounds[-1]:,} terms, which fit any target of {design.rows:,} rows; "
            "use method := 'stepwise', or choose fewer columns"
        )
    subset = Subset(job, design)
    subset.toggle(range(len(design.columns)))
    return subset


def _branch_and_bound(job: Job, design: Design, k: int | None) -> Ints:
    """Drops columns from the whole set, and leaves a branch once its misfit and unavoidable costs are too high."""
    job.require(design.matrix.nbytes * (len(design.columns) + 2), "branch and bound", "choose fewer columns")
    whole, first = _everything(job, design), Subset(job, design)
    first.toggle(_stepwise(job, design, k))
    best, least, work = first.columns, first.loss, 0.0

    def visit(subset: Subset, free: Ints) -> None:
        """Search the subsets of `subset` that lack none but `free` columns."""
        nonlocal best, least, work
        size, costs = len(subset.columns), subset.costs
        if k in (None, size) and subset.loss < least - TIE:
            best, least = subset.columns, subset.loss
        if size == k or not len(free):
            return
        work += _WORK_OF_A_VISIT + design.matrix.size + (subset.sizes[free] ** 3).sum() / 3
        if work > _MOST_WORK:
            raise DbmineError(
                f"too many subsets of the {len(design.columns)} columns come near the best for branch and bound "
                "to finish; use method := 'stepwise', or choose fewer columns"
            )
        # Branch i drops free[i] and keeps all before it. The most useful columns head the largest branches.
        misfits = subset.misfits_after(free)
        order = np.argsort(-np.round(misfits / TIE), kind="stable")
        free, misfits = free[order], misfits[order]
        bounds = misfits + costs[subset.has].sum() - np.cumsum(costs[free][::-1])[::-1]
        for at in reversed(np.flatnonzero(bounds < least).tolist()):
            rest = free[at + 1 :]
            lacking = k - (size - 1 - len(rest)) if k else 0
            if lacking >= 0 and bounds[at] + np.sort(costs[rest])[:lacking].sum() < least - TIE:
                smaller = subset.copy()
                work += smaller.toggle(free[at:] if k and not lacking else [free[at]])
                visit(smaller, rest)

    visit(whole, whole.columns)
    return best
