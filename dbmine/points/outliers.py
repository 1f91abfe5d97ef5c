"""An outlier method is one function from points and their history to a `Verdict`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.options import Options
from dbmine.core.parameters import Prefix, Range
from dbmine.core.plans import Deferred, Plan, Shape
from dbmine.core.tables import Table
from dbmine.kernels import blas
from dbmine.points import plans
from dbmine.points.space import Space
from dbmine.proximity.metric import Floats

if TYPE_CHECKING:
    from dbmine.points.loading import Loaded
    from dbmine.points.points import Points

VERDICTS = Shape(outlier_score="DOUBLE", is_outlier="BOOLEAN", reason="VARCHAR")
_NAMED_COLUMNS = 3
_LEAST_PART = 0.15  # of the greatest, for a further column to be named
_REASONS_AT_ONCE = 4096
_FEW_SHARE, _FEW_ROWS = 0.03, 5
_ROUNDING = 1e-12


class ThinHistoryError(DbmineError):
    """There is too little to judge by. Where there are groups, such a one gets NULLs instead."""


@dataclass(frozen=True)
class Verdict:
    scores: Floats  # of each point; higher is odder, and NaN is unknown
    is_outlier: NDArray[np.bool_]  # by the method's own cut-off
    reasons: Callable[[NDArray[np.int64]], Sequence[str]]  # for these points, whether they are outliers or not


# From the points to judge, and those to judge them by. Without `fit_on` the two are the same object.
Detector: TypeAlias = Callable[["Points", "Points"], Verdict]


def few(count: int) -> int:
    """How many of so many rows a default cut-off may flag."""
    return max(int(count * _FEW_SHARE), _FEW_ROWS)


def exceeds(scores: Floats, cutoff: float) -> NDArray[np.bool_]:
    """A score on the cut-off does not, whichever way it was rounded."""
    return scores > cutoff + abs(cutoff) * _ROUNDING


def beyond(
    points: "Points", history: "Points", score: Callable[["Points"], Floats], cutoff: float, *, rises: bool
) -> tuple[Floats, NDArray[np.bool_]]:
    """The points' scores, and which exceed a cut-off. One that `rises` does so until only `few` of the history do."""
    count = points.count + history.count * (rises and points is not history)
    points.job.require(20 * count, f"scoring {count:,} rows", "score fewer at once")
    points.job.report("scoring rows")
    scores = score(points)
    if rises:
        past = scores if points is history else score(history)
        if len(high := past[past > cutoff]) > (allowed := few(history.count)):
            cutoff = np.partition(high, -allowed - 1)[-allowed - 1]
    return scores, exceeds(scores, cutoff)


@dataclass(frozen=True)
class Screening(Options):
    top: Annotated[
        int | None, Range(1), "Flags this many rows of each group, whatever the cut-off. Of equals, the earlier."
    ] = None
    fit_on: Annotated[Table | None, "Judges the rows against those of this source, and not against each other."] = None
    prefix: Prefix = ""

    def plan(self, space: Space, detector: Detector, fewest: int = 1) -> Plan:
        """A history of less than `fewest` points is treated as a `ThinHistoryError` is."""

        def answer(points: "Points", history: "Points") -> pa.Table:
            try:
                if history.count >= fewest or not space.groups:
                    history.require_rows(fewest, "fit_on" if self.fit_on else "this method")
                    return self._table(points.job, detector(points, history))
            except ThinHistoryError:
                if not space.groups:
                    raise
            return pa.table({name: pa.nulls(points.count) for name in VERDICTS.columns})

        def algorithm(job: Job) -> Deferred:
            from dbmine.points.answers import by_row
            from dbmine.points.loading import loaded

            rows = loaded(job, space, has_history=self.fit_on is not None)
            if self.fit_on and rows.sizes[:, 0].any() and not rows.sizes[:, 1].any():
                raise DbmineError(f"fit_on, {self.fit_on.label}, has no rows")
            if self.fit_on and not space.groups and _lacks_history(rows):
                raise DbmineError(f"no row of fit_on, {self.fit_on.label}, has a value in the columns that are used")
            with blas.single_threaded():
                return by_row(rows, list(VERDICTS.columns), answer)

        return plans.beside_rows(space, algorithm, VERDICTS, self.prefix, self.fit_on)

    def _table(self, job: Job, verdict: Verdict) -> pa.Table:
        scores, is_outlier = verdict.scores, verdict.is_outlier
        is_unknown = np.isnan(scores)
        if self.top:
            is_outlier = _highest(np.where(is_unknown, -np.inf, scores), min(self.top, len(scores)))
        flagged = np.flatnonzero(is_outlier := is_outlier & ~is_unknown)
        job.require(32 * len(scores) + 400 * len(flagged), f"the reasons of {len(flagged):,} outliers", "set top")
        texts: list[str] = []
        for start in range(0, len(flagged), _REASONS_AT_ONCE):
            job.report("giving reasons")
            texts += verdict.reasons(flagged[start : start + _REASONS_AT_ONCE])
        reasons = pa.array(texts, pa.string()).take(pa.array(is_outlier.cumsum() - 1, mask=~is_outlier))
        columns = [pa.array(scores, mask=is_unknown), pa.array(is_outlier, mask=is_unknown), reasons]
        return pa.table(columns, list(VERDICTS.columns))


def _lacks_history(rows: "Loaded") -> bool:
    history = rows.matrix.part(size := int(rows.sizes[0, 0]), rows.matrix.count)
    return size > 0 and all(np.isnan(block).all() for _, block in history.blocks())


def _highest(scores: Floats, count: int) -> NDArray[np.bool_]:
    least = np.partition(scores, -count)[-count]
    chosen: NDArray[np.bool_] = scores > least
    chosen[np.flatnonzero(scores == least)[: count - int(chosen.sum())]] = True
    return chosen


def strongest(parts: Floats, fact: Callable[[int, int], str]) -> list[str]:
    """Reasons, from how much each column adds to each row's score, and what there is to say of a row and a column."""
    orders = np.argsort(-parts, axis=1, kind="stable")[:, :_NAMED_COLUMNS].tolist()
    return [
        ", ".join(fact(row, at) for at in axes if part[at] > max(_LEAST_PART * part[axes[0]], 0))
        or "no column stands out"
        for row, (part, axes) in enumerate(zip(parts.tolist(), orders, strict=True))
    ]


def contrasts(points: "Points", history: "Points", rows: NDArray[np.int64], usual: Floats) -> list[str]:
    """The columns in which each of these points most departs from its row of `usual`, which is in the data's units.

    Each reads like "income = 250000 against 41300, plan = basic against premium".
    """
    values = points.raw.take(rows)

    def contrast(row: int, axis: int) -> str:
        return f"{points.fact(axis, values[row, axis])} against {history.shown(axis, usual[row, axis], rounded=True)}"

    return strongest(history.metric.parts(points.scaling.apply(values), points.scaling.apply(usual)), contrast)
