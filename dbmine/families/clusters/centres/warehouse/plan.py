"""The three outputs of kmeans, for a source in a warehouse."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa

from dbmine.core.errors import needs_rows
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred, Lazy, Plan, Run, Select, Shape
from dbmine.core.records import table_of
from dbmine.core.tables import refuse_clashes
from dbmine.kernels import blas
from dbmine.models import format
from dbmine.models.nearest_sql import MOST_VALUES
from dbmine.models.staging import Staged, by_model, model_table
from dbmine.points.clusters import CENTRES, centre_columns, model_context, require_points, trained
from dbmine.points.space import Space

if TYPE_CHECKING:
    from dbmine.families.clusters.centres.warehouse.fitting import Fitting
    from dbmine.families.clusters.centres.warehouse.passes import Passes

VERDICT = Shape(verdict="VARCHAR")
_MOST_CLUSTERS = 1000  # each is a column of a statement

Fitter: TypeAlias = Callable[[Job, "Passes"], "Fitting"]


def in_warehouse(space: Space, k: int, fitter: Fitter, output: str, prefix: str) -> Plan:
    if k > _MOST_CLUSTERS or k * len(space.numbers) > MOST_VALUES:
        raise needs_rows(f"k above {_MOST_CLUSTERS:,}, or k x columns above {MOST_VALUES:,},")

    def run(template: str, context: Mapping[str, object], shape: Shape, answer: Callable[["Fitting"], pa.Table]) -> Run:
        algorithm, feeds = functools.partial(_answered, space, fitter, answer), {"points": ("group_id",)}
        return Run(
            template, context, space.source, space.numbers, feeds, algorithm, shape, space.groups, per_group=False
        )

    if output == "model":
        return run("points/model.sql", model_context(space), format.WRITTEN, _models)
    if output == "centers":
        outputs = centre_columns(space, prefix)
        return run("points/table.sql", {"outputs": outputs}, CENTRES, _centres)
    refuse_clashes(space.source.columns, [added := prefix + "cluster"], "set prefix")
    fit = run("points/table.sql", {"outputs": {"__dbmine_verdict": "result.verdict"}}, VERDICT, _verdicts)
    return Lazy(fit, functools.partial(_beside_rows, space, added), space.groups)


def _answered(space: Space, fitter: Fitter, answer: Callable[["Fitting"], pa.Table], job: Job) -> pa.Table | Deferred:
    from dbmine.families.clusters.centres.warehouse.passes import Passes
    from dbmine.points.survey import Survey

    with job.tallies() as warehouse, blas.single_threaded():
        survey = Survey.of(job, warehouse, space)
        return answer(fitter(job, Passes(warehouse, survey))) if survey.points else NO_ROWS


def _trained(fitting: "Fitting") -> dict[int, format.Trained]:
    survey = fitting.passes.survey
    return {
        group: trained(survey.points[group], survey.sizes[group], found.clusters, found.counts)
        for group, found in fitting.found().items()
    }


def _models(fitting: "Fitting") -> pa.Table:
    points = fitting.passes.survey.points
    for group in fitting.job.each_group(len(points)):
        require_points(points[group])
    return format.written(list(_trained(fitting).values()))


def _centres(fitting: "Fitting") -> pa.Table:
    """A last pass takes the means in the data's units, where equal values keep theirs exactly."""
    import numpy as np

    from dbmine.points.summary import centre_row

    groups, rows = fitting.found(), []
    middles = fitting.passes.make("middles", [found.run for found in groups.values()]) if groups else []
    for (group, found), records in zip(groups.items(), middles, strict=True):
        points, centres = fitting.passes.survey.points[group], found.clusters.centres
        by_place = {record["label"] - 1: np.array(record["middle"], float) for record in records}
        for cluster in np.flatnonzero(found.counts).tolist():
            row = centre_row(points, by_place[found.former[cluster]], None if centres is None else centres[cluster])
            rows.append({"group_id": group, "cluster": cluster, "count": found.counts[cluster], **row})
    return table_of(rows, Shape(group_id="INTEGER", **CENTRES.columns))


def _verdicts(fitting: "Fitting") -> pa.Table:
    rows = []
    for group, model in _trained(fitting).items():
        form, dialect = model.fitted.form, fitting.passes.survey.points[group].space.source.dialect
        rows.append({"group_id": group, "verdict": form.verdict(Staged(form.schema, dialect, form.schema))})
    return table_of(rows, Shape(group_id="INTEGER", **VERDICT.columns))


def _beside_rows(space: Space, added: str, fitted: pa.Table) -> Select:
    source, verdicts = space.source, fitted["__dbmine_verdict"].to_pylist() or ["NULL"]
    context = {"source": source, "numbers": space.numbers, "groups": space.groups, "added": added}
    native = {"__dbmine_cluster": by_model(verdicts, bool(space.groups))}
    return Select("points/warehouse/rows.sql", context, model_table(fitted, len(space.groups)), native, source.types)
