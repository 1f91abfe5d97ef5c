from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Labels, Range, Seed, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.records import table_of
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.core.templates import macro
from dbmine.families.clusters.centres.options import Gamma, Restarts
from dbmine.families.clusters.centres.spaces import modes_space, prototypes_space
from dbmine.kernels import blas
from dbmine.points.options import Scale, Selection
from dbmine.points.plans import points_plan

CHOICES = Shape(
    k="INTEGER",
    n="BIGINT",
    sse="DOUBLE",
    silhouette="DOUBLE",
    category_utility="DOUBLE",
    adjusted_rand="DOUBLE",
    is_best="BOOLEAN",
)
_TRUTH = "__dbmine_truth"


@table_function(shapes=[CHOICES])
def choose_k(
    source: Source,
    max_k: Annotated[int, Range(1), "The most clusters to try."] = 10,
    *,
    min_k: Annotated[int, Range(1), "The fewest."] = 1,
    algorithm: Annotated[Literal["kmeans", "kmodes", "kprototypes"], "The clusterer."] = "kmeans",
    truth: Annotated[str | None, Labels, "A column of known classes, for `adjusted_rand`. It is no feature."] = None,
    silhouette_sample: Annotated[int | None, Range(2), "Takes the silhouettes among this many random rows."] = None,
    restarts: Restarts = 10,
    gamma: Gamma = None,
    categorical: Categorical = None,
    scale: Scale = None,
    selection: Selection,
    seed: Seed = 0,
) -> Plan:
    """Cluster the rows with each k, and measure how well it suits them.

    Each clustering is the one that the algorithm gives with the same options. The measures are those of
    `cluster_quality`, in the algorithm's own distance. The best k has the highest silhouette, and is the least of
    equals. A silhouette below about 0.25 says that the rows form no real clusters. k stops at the number of distinct
    points.

    A silhouette compares all pairs of rows, so from about 50,000 rows on, give `silhouette_sample`.

    Returns:
        A row for each `k`, ascending, with `n`, `sse`, `silhouette` (NULL for one cluster), `category_utility`,
        `adjusted_rand` and `is_best`.

    Example:
        FROM dbmine.choose_k('customers', max_k := 5, exclude := ['customer_id'])
    """
    if min_k > max_k:
        raise DbmineError(f"min_k is {min_k:,}, which is above max_k, {max_k:,}")
    if gamma and algorithm != "kprototypes":
        raise DbmineError("gamma is for algorithm := 'kprototypes'")
    known = source.pick([truth] if truth else None)
    if algorithm == "kmeans":
        if categorical:
            raise DbmineError("categorical is for algorithm := 'kmodes' or 'kprototypes'")
        space = selection.numeric(source, "algorithm := 'kprototypes'", known)
    else:
        space = (modes_space if algorithm == "kmodes" else prototypes_space)(source, selection, categorical, *known)
    space = space.scaled(scale)
    refuse_clashes(space.groups, CHOICES.columns, "rename it")

    def answer(job: Job) -> pa.Table:
        from dbmine.families.clusters.centres.choosing import Choosing

        ks, fed = range(min_k, max_k + 1), _TRUTH if known else None
        with blas.single_threaded():
            records = Choosing(space, algorithm, ks, fed, silhouette_sample, restarts, gamma, seed).records(job)
        return table_of(records, Shape(**CHOICES.columns, group_id="INTEGER"))

    also = {_TRUTH: macro("fragments/values.sql", "fed_category")(*known)} if known else {}
    outputs = {name: f'result."{name}"' for name in CHOICES.columns}
    return points_plan(space, answer, CHOICES, "points/table.sql", {"outputs": outputs}, also=also)
