"""A clusterer is one function from points to `Clusters`. Its rows, centres and model are all made of that."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Range
from dbmine.core.plans import Deferred, Plan, Shape
from dbmine.core.tables import Column, refuse_clashes
from dbmine.core.templates import macro
from dbmine.kernels import blas
from dbmine.models import format
from dbmine.models.form import Fitted, Floats, Form
from dbmine.models.schema import Schema
from dbmine.points import plans
from dbmine.points.space import Space
from dbmine.tallies.features import Features

if TYPE_CHECKING:
    from dbmine.points.points import Points

Labels: TypeAlias = NDArray[np.signedinteger]

ROWS = Shape(cluster="INTEGER")
CENTRES = Shape(
    cluster="INTEGER",
    count="BIGINT",
    diameter="DOUBLE",
    numbers="DOUBLE[]",
    categories="VARCHAR[]",
    description="VARCHAR",
)
SHAPES = (ROWS, CENTRES, format.WRITTEN)
_OUTPUTS = "`rows` adds `cluster` to the source, `centers` sums each cluster up, and `model` is for `predict`."
Output = Annotated[Literal["rows", "centers", "model"], _OUTPUTS]
OutputOrTree = Annotated[Literal["rows", "centers", "model", "tree"], f"{_OUTPUTS} `tree` is the whole hierarchy."]
K = Annotated[int, Range(1), "How many clusters."]

_TARGET = Column("cluster", "INTEGER")
_LABELS_AT_ONCE = 1 << 20
_SMALLER_MODEL = "use kmeans or birch for a model"


@dataclass(frozen=True)
class Exemplars:
    """Scaled points with their clusters. A new row joins the nearest, or is noise if none is within `reach`."""

    points: Floats
    labels: Labels
    reach: float = np.inf

    @classmethod
    def of_all(cls, points: "Points", labels: Labels) -> "Exemplars":
        """A point with few values would be near to too many rows, so it takes its cluster's middle for the rest.

        The points that lacked the fewest come first, and so win ties.
        """
        rows, metric = points.scaled.whole(_SMALLER_MODEL), points.metric
        if not points.raw.has_gaps:
            return cls(rows, labels)
        points.job.require(4 * rows.nbytes, "the model", _SMALLER_MODEL)
        filled, gaps, overall = rows.copy(), np.isnan(rows).sum(axis=1), metric.middle(rows)
        order = np.argsort(labels, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            for usual in (metric.middle(rows[members]), overall) if gaps[members].any() else ():
                filled[members] = np.where(np.isnan(filled[members]), usual, filled[members])
        order = np.argsort(gaps, kind="stable")
        return cls(filled[order], labels[order])


@dataclass(frozen=True)
class Clusters:
    labels: Labels  # of each point, from 0, with -1 for noise; of the narrowest type where points may be many
    # What a model keeps, or makes its own form of. By default all points are exemplars.
    model: Exemplars | Callable[[Schema], Form] | None = None
    centres: Floats | None = None  # in the data's units, if they are not the members' means and modes
    statistics: Mapping[str, float | None] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    added: Mapping[str, Any] = field(default_factory=dict)  # an array for each further column of the rows' shape
    has_noise: bool = False  # whether a form of its own has the class -1, even if no point has
    descriptions: Sequence[str] | None = None  # if the method has its own

    def counts(self) -> NDArray[np.int64]:
        """The size of each cluster."""
        counts = np.zeros(max(int(self.labels.max()) + 1, 0 if self.centres is None else len(self.centres)), np.int64)
        for start in range(0, len(self.labels), _LABELS_AT_ONCE):
            own = self.labels[start : start + _LABELS_AT_ONCE]
            counts += np.bincount(own[own >= 0], minlength=len(counts))
        return counts


def renumber(labels: Labels, count: int) -> NDArray[np.intp]:
    """Numbers `count` clusters in the order of their first points, in place. Returns each one's former number."""
    firsts = np.full(count + 1, len(labels))
    for start in range(0, len(labels), _LABELS_AT_ONCE >> 6):
        own = labels[start : start + (_LABELS_AT_ONCE >> 6)]
        np.minimum.at(firsts, own, np.arange(start, start + len(own)))
        if count < len(own) and firsts[:-1].max(initial=0) < len(labels):
            break
    former = np.argsort(firsts[:-1], kind="stable")
    numbers = np.append(np.argsort(former), -1).astype(labels.dtype)
    for start in range(0, len(labels), _LABELS_AT_ONCE):
        labels[start : start + _LABELS_AT_ONCE] = numbers[labels[start : start + _LABELS_AT_ONCE]]
    return former


Clusterer: TypeAlias = Callable[["Points"], Clusters]


def clustered(space: Space, clusterer: Clusterer, output: str, prefix: str, rows: Shape = ROWS) -> Plan:
    """The plan of one of the `Output`s. The clusterer is called for each group that has points."""
    if output == "model":
        algorithm = functools.partial(_models, space, clusterer)
        return plans.points_plan(space, algorithm, format.WRITTEN, "points/model.sql", model_context(space))
    if output == "centers":
        return tabulated(space, functools.partial(_centres, clusterer), CENTRES, centre_columns(space, prefix))
    return plans.beside_rows(space, functools.partial(_rows, space, clusterer, rows), rows, prefix)


def model_context(space: Space) -> dict[str, object]:
    refuse_clashes(space.groups, format.COLUMNS, "rename it")
    return {"features": features_of(space), "format": format.FORMAT}


def centre_columns(space: Space, prefix: str) -> dict[str, str]:
    return around_centre(space, prefix, ["cluster", "count", "diameter"], ["description"])


def features_of(space: Space) -> Features:
    return Features(_TARGET, True, space.columns, space.numbers, space.categories)


def tabulated(
    space: Space, answer: Callable[["Points"], pa.Table], shape: Shape, outputs: Mapping[str, str] | None = None
) -> Plan:
    """The group columns, and the rows that `answer` makes of each group's points."""

    def algorithm(job: Job) -> pa.Table | Deferred:
        from dbmine.points.answers import by_group
        from dbmine.points.loading import loaded

        with blas.single_threaded():
            return by_group(loaded(job, space), answer)

    return plans.as_table(space, algorithm, shape, outputs)


def _rows(space: Space, clusterer: Clusterer, shape: Shape, job: Job) -> Deferred:
    from dbmine.points.answers import by_row
    from dbmine.points.loading import loaded

    def answer(points: "Points", _: "Points") -> pa.Table:
        clusters = clusterer(points)
        return pa.table({"cluster": clusters.labels, **clusters.added})

    with blas.single_threaded():
        return by_row(loaded(job, space), list(shape.columns), answer)


def _centres(clusterer: Clusterer, points: "Points") -> pa.Table:
    from dbmine.points.summary import summary

    clusters = clusterer(points)
    table = summary(points, clusters.labels, clusters.counts(), clusters.centres)
    if clusters.descriptions is None:
        return table
    own = pa.array(clusters.descriptions, pa.string()).take(table["cluster"])
    return table.drop_columns("description").append_column("description", own)


def around_centre(space: Space, prefix: str, first: Sequence[str], last: Sequence[str]) -> dict[str, str]:
    """These columns of a result, and between them its `numbers` and `categories` under the source's names."""
    refuse_clashes((*space.groups, *space.columns), [prefix + name for name in (*first, *last)], "set prefix")
    from_number, instant_type = (macro("fragments/values.sql", name) for name in ("from_number", "instant_type"))

    def centre(column: Column) -> str:
        if column in space.categories:
            return f"CAST(result.categories[{space.categories.index(column) + 1}] AS {column.type})"
        number = f"result.numbers[{space.numbers.index(column) + 1}]"
        return from_number(number, instant_type(column)) if column.is_temporal else number

    centres = {column.name: centre(column) for column in space.columns}
    before, after = ({prefix + name: f'result."{name}"' for name in names} for names in (first, last))
    return before | centres | after


def _models(space: Space, clusterer: Clusterer, job: Job) -> pa.Table:
    from dbmine.points.loading import loaded

    def model(points: "Points", size: int) -> format.Trained:
        require_points(points)
        clusters = clusterer(points)
        return trained(points, size, clusters, clusters.counts())

    with blas.single_threaded():
        return format.written([model(group.points, group.size) for group in loaded(job, space).groups()])


def require_points(points: "Points") -> None:
    if not points.count:
        raise DbmineError(f"no row of {points.space.source.label} has a value in the columns that are used")


def trained(points: "Points", size: int, clusters: Clusters, counts: NDArray[np.int64]) -> format.Trained:
    """The model of a group that has `size` rows, and clusters of these `counts`."""
    from dbmine.models.forms.exemplars import Nearest

    model = clusters.model or Exemplars.of_all(points, clusters.labels)
    noise = points.count - int(counts.sum())
    has_noise = noise or clusters.has_noise or (isinstance(model, Exemplars) and model.reach < np.inf)
    classes = tuple(map(str, range(-bool(has_noise), len(counts))))
    schema = Schema(features_of(points.space), classes, points.levels)
    if isinstance(model, Exemplars):
        points.job.require(4 * model.points.nbytes, "the model", _SMALLER_MODEL)
        places = model.labels.astype(np.int64) + bool(has_noise)
        form: Form = Nearest(schema, points.scaling, points.metric, model.points, places, model.reach)
    else:
        form = model(schema)
    fitted = Fitted(form, {"clusters": len(counts), **clusters.statistics}, clusters.warnings)
    return format.Trained(fitted, np.append([noise] * bool(has_noise), counts), points.count, size - points.count)
