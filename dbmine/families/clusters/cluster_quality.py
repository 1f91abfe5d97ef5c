from typing import Annotated

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Labels, Range, Seed, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.records import table_of
from dbmine.core.registry import FUNCTIONS, table_function
from dbmine.core.tables import Column, Kind, Table, folded, refuse_clashes
from dbmine.core.templates import macro
from dbmine.kernels import blas
from dbmine.points.clusters import CENTRES
from dbmine.points.options import Proximity, Selection
from dbmine.points.plans import points_plan
from dbmine.points.space import Space, is_feature

QUALITY = Shape(
    n="BIGINT",
    clusters="BIGINT",
    sse="DOUBLE",
    silhouette="DOUBLE",
    category_utility="DOUBLE",
    adjusted_rand="DOUBLE",
    n_noise="BIGINT",
    n_skipped="BIGINT",
)
_FED = ("__dbmine_label", "__dbmine_is_noise", "__dbmine_truth")


@table_function(shapes=[QUALITY])
def cluster_quality(
    source: Source,
    cluster: Annotated[str, Labels, "The column of cluster labels, of any type."],
    truth: Annotated[str | None, Labels, "A column of known classes, for `adjusted_rand`."] = None,
    *,
    silhouette: Annotated[bool, "False skips the silhouette, which alone compares all pairs of rows."] = True,
    silhouette_sample: Annotated[int | None, Range(2), "Takes the silhouette among this many random rows."] = None,
    seed: Seed = 0,
    acuity: Annotated[
        float | None,
        Range(0, above=True),
        "The least standard deviation in `category_utility`. By default a tenth of the column's.",
    ] = None,
    proximity: Proximity,
    selection: Selection,
) -> Plan:
    """Measure how good a clustering is.

    `sse` sums the squared distances from the rows to their clusters' means and modes. A distance over gaps is
    scaled up to all columns, so with gaps this is above the `sse` of a `kmeans` model. `silhouette` is the mean of
    (b - a) / max(a, b), where a is a row's mean distance to the rest of its cluster and b that to the nearest other
    cluster; a row that is alone counts 0, and a single cluster gives NULL. Give the columns, `metric` and `scale` that
    the clusterer had: `metric := 'euclidean'` takes the numbers alone, as `kmeans` does.

    `category_utility` is Fisher's, with CLASSIT's term for numbers, which count in standard deviations unless
    `scale := 'none'`. `adjusted_rand` is 1 if the clusters are the classes of `truth`, and about 0 by chance; it leaves
    out rows without a class, and needs no other column.

    The measures use `n` rows. Noise (the label -1) counts only for the scale, and in `n_noise`; `n_skipped` rows have
    no label or no value. `truth` and the columns that clusterers add are no features.

    The silhouette is exact. Its time grows with the square of the rows, and its memory only with their number. Where
    it would take over an hour, it is refused unless `silhouette_sample` is given.

    Returns:
        `n`, `clusters`, `sse`, `silhouette`, `category_utility`, `adjusted_rand`, `n_noise`, `n_skipped`: one row, or
        none for an empty source.

    Example:
        FROM dbmine.cluster_quality('customers', 'plan', truth := 'region', exclude := ['customer_id'])
    """
    if silhouette_sample and not silhouette:
        raise DbmineError("silhouette_sample is given, but silhouette is false; drop one")
    label, known = source.column(cluster), source.column(truth) if truth else None
    groups = source.pick(selection.group_by)
    refuse_clashes(groups, QUALITY.columns, "rename it")
    reserved = [label, *[known] * bool(known), *(() if selection.columns else _added(source, label))]
    left = source.choose(selection.columns, selection.exclude, is_feature, [*groups, *filter(None, reserved)])
    has_features = bool(left or not known)
    if has_features:
        space = proximity.space(source, selection, filter(None, reserved))
    else:
        space = Space(source, groups, (label,), forced=frozenset([label]))

    def algorithm(job: Job) -> pa.Table:
        from dbmine.families.clusters.quality.judging import Judging

        with blas.single_threaded():
            records = Judging(space, _FED, has_features, silhouette, silhouette_sample, seed, acuity).records(job)
        return table_of(records, Shape(**QUALITY.columns, group_id="INTEGER"))

    category = macro("fragments/values.sql", "fed_category")
    is_number = label.kind is Kind.NUMERIC and not label.is_temporal
    is_noise = f"CAST({label.sql} AS DOUBLE) = -1" if is_number else f"CAST({label.sql} AS VARCHAR) = '-1'"
    fed = (
        category(label),
        f"CASE WHEN {is_noise} THEN true END",
        category(known) if known else "CAST(NULL AS BOOLEAN)",
    )
    context = {"outputs": {name: f'result."{name}"' for name in QUALITY.columns}}
    return points_plan(space, algorithm, QUALITY, "points/table.sql", context, also=dict(zip(_FED, fed, strict=True)))


def _added(source: Table, label: Column) -> list[Column]:
    """What clusterers have added under any prefix: each `cluster`, and their other columns where they follow it."""
    shapes = (shape for function in FUNCTIONS.values() for shape in function.shapes if shape is not CENTRES)
    extras = {name for shape in shapes if next(iter(shape.columns)) == "cluster" for name in shape.columns}
    added: list[Column] = []
    expected: set[str] = set()
    for column in source.columns:
        name = folded(column.name)
        if name.endswith("cluster") and (column.is_integer or column == label):
            expected = {name.removesuffix("cluster") + extra for extra in extras}
        elif column == label and name.endswith("prediction"):
            expected = {name.removesuffix("prediction") + extra for extra in ("probabilities", "confidence", "score")}
            continue
        elif name not in expected:
            expected = set()
            continue
        added.append(column)
    return added
