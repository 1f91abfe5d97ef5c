"""The run behind both functions: it reads the rows once, and validates group by group."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Labels
from dbmine.core.plans import NO_ROWS, Deferred, Run, Shape
from dbmine.core.records import table_of
from dbmine.core.tables import Table
from dbmine.families.evaluation.validation.candidates import Candidate
from dbmine.families.evaluation.validation.design import Design
from dbmine.families.evaluation.validation.predictions import Judge
from dbmine.families.evaluation.validation.reports import Row
from dbmine.families.evaluation.validation.trials import Record, validate
from dbmine.kernels import blas
from dbmine.learning.dataset import Dataset
from dbmine.learning.problem import ROWS, Problem
from dbmine.learning.training import rows_run
from dbmine.tallies.labels import positive_class

Target = Annotated[str, Labels, "The column to predict."]
Report = Callable[[Sequence[Record]], list[Row]]

SPREAD = {"metric": "VARCHAR", "mean": "DOUBLE", "stddev": "DOUBLE", "folds": "BIGINT"}
FOLD = {**dict.fromkeys(("repeat", "fold", "n_train", "n_test"), "BIGINT"), "metric": "VARCHAR", "value": "DOUBLE"}
FOOTING = {"positive": "VARCHAR", "n": "BIGINT", "n_skipped": "BIGINT", "warnings": "VARCHAR[]"}


def validation_run(
    source: Table,
    target: str,
    candidates: Sequence[Candidate],
    design: Design,
    report: Report,
    shape: Shape,
    *,
    positive: str | None,
    **choice: Any,
) -> Run:
    """`choice` has the options of `Problem.posed`."""
    learner, named = candidates[0].learner, source.pick(choice["columns"])
    if positive is not None and not learner.classifies:
        raise DbmineError(f"positive is for classifiers, and {learner.name} predicts numbers")
    reserved = [column for column in design.units if column not in named]
    problem = Problem.posed(source, target, learner.classifies, reserved=reserved, **choice)
    problem = replace(problem, keys=design.keys(source, problem))
    algorithm = functools.partial(_validate_groups, problem, design, candidates, positive, report, shape)
    reads = tuple(dict.fromkeys((*problem.reads, *design.hashed_columns(source, problem))))
    return replace(rows_run(problem, algorithm, shape), template="evaluation/validation.sql", reads=reads)


def _validate_groups(
    problem: Problem,
    design: Design,
    candidates: Sequence[Candidate],
    positive: str | None,
    report: Report,
    shape: Shape,
    job: Job,
) -> pa.Table | Deferred:
    from dbmine.learning.encoding import encoded

    with blas.single_threaded(), encoded(job, problem, job.rows(ROWS)) as rows:
        if not len(rows.fed):
            return NO_ROWS
        pieces = list(itertools.chain.from_iterable(rows.pieces.values()))
        whole = Dataset.of(job, problem, rows.vocabulary, pieces) if problem.groups and pieces else rows.dataset()
        classes = whole.schema.classes
        judge = Judge(classes, positive_class(classes, whole.class_counts.tolist(), positive), whole.is_weighted)
        label = None if judge.positive is None else classes[judge.positive]
        found: list[Row] = []
        for group in job.each_group(len(rows.fed)):
            data = rows.dataset(group) if problem.groups else whole
            footing = {"group_id": group, "positive": label, "n": data.count, "n_skipped": rows.fed[group] - data.count}
            found += [row | footing for row in report(validate(data, design, candidates, judge))]
    return table_of(found, Shape(group_id="INTEGER", **shape.columns))
