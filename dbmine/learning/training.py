"""The run that fits a learner for each group, and gives the models as rows."""

import functools
from collections.abc import Callable, Sequence

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Algorithm, Query, Run, Shape
from dbmine.core.tables import refuse_clashes
from dbmine.kernels import blas
from dbmine.learning.dataset import Dataset
from dbmine.learning.problem import ROWS, Problem, Tally
from dbmine.models import format
from dbmine.models.form import Fitted


def rows_run(problem: Problem, algorithm: Algorithm, shape: Shape) -> Run:
    """A run that is fed `training` for all groups at once. Its result is the groups and the columns of `shape`."""
    refuse_clashes(problem.groups, shape.columns, "rename it")
    context, feeds = {"problem": problem, "tallies": {}}, {ROWS: problem.fed}
    return Run(
        "learning/training.sql", context, problem.source, problem.reads, feeds, algorithm, shape, problem.groups,
        per_group=False,
    )  # fmt: skip


def training_run(problem: Problem, fit: Callable[[Dataset], Fitted], opening: Sequence[Tally] | None) -> Run:
    """With an `opening`, SQL makes those tallies and a census, and the rows are only the reserve.

    In a warehouse nothing is fed: the algorithm asks for the census, and then for what else the learner needs.
    """
    refuse_clashes(problem.groups, format.COLUMNS, "rename it")
    tallies = [] if opening is None or problem.source.is_remote else [*_census(problem), *opening]
    queries = {t.name: Query(f"tallies/{t.name}.sql", {**problem.context, **t.context}) for t in tallies}
    context = {"problem": problem, "format": format.FORMAT, "tallies": queries}
    rows = {ROWS: problem.fed}
    return Run(
        "learning/model.sql",
        context,
        problem.source,
        problem.reads,
        {tally.name: tally.columns for tally in tallies} or rows,
        functools.partial(_train, problem, fit, opening),
        format.WRITTEN,
        problem.groups,
        scans=len(tallies) + 1,
        reserve=rows if tallies else {},
        per_group=False,
    )


def _census(problem: Problem) -> list[Tally]:
    ends = [f"{end}_{name}" for name in problem.counters for end in ("least", "greatest")]
    census = Tally("census", ("label", "is_usable", "row_count", "weight", *ends), {"counters": list(problem.counters)})
    levels = Tally("level_census", ("name", "level", "label", "row_count", "weight"))
    return [census, levels] if problem.features.categories else [census]


def _train(problem: Problem, fit: Callable[[Dataset], Fitted], opening: Sequence[Tally] | None, job: Job) -> pa.Table:
    from dbmine.learning.encoding import encoded
    from dbmine.learning.remote_census import remote_datasets
    from dbmine.learning.tallied import tallied

    def trained(data: Dataset, fed: int) -> format.Trained:
        fitted = fit(data)
        used = data.count - fitted.dropped
        return format.Trained(fitted, data.class_counts[: len(data.schema.classes)], used, fed - used)

    with blas.single_threaded():
        if job.is_remote:
            return format.written([trained(*group) for group in remote_datasets(job, problem, opening or ())])
        if opening is not None and not job.rows(ROWS).count:
            return format.written([trained(*tallied(job, problem, [tally.name for tally in opening]))])
        with encoded(job, problem, job.rows(ROWS)) as rows:
            groups = job.each_group(len(rows.fed))
            return format.written([trained(rows.dataset(group), int(rows.fed[group])) for group in groups])
