from typing import TYPE_CHECKING, Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Prefix, Range, Seed, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.points import pairwise
from dbmine.points.clusters import SHAPES, Clusters, K, Output
from dbmine.points.options import Proximity, Selection

if TYPE_CHECKING:
    from dbmine.points.pairs import Pairs

_ROWS = Shape(cluster="INTEGER", is_medoid="BOOLEAN")
_SAMPLES, _SAMPLE_SIZE = 5, 1000


@table_function(shapes=[*SHAPES, _ROWS, pairwise.with_id(_ROWS), pairwise.MEDOIDS])
def kmedoids(
    source: Source,
    k: K,
    *,
    method: Annotated[
        Literal["pam", "clara"], "`pam` tries all rows as medoids, and `clara` those of samples."
    ] = "pam",
    samples: Annotated[int | None, Range(1), "How many `clara` draws. By default 5."] = None,
    sample_size: Annotated[int | None, Range(1), "Their rows. By default 1,000, or 40 + 2k if that is more."] = None,
    seed: Seed = 0,
    output: Output = "rows",
    proximity: Proximity,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Clusters around the k rows that leave the least sum of distances, for columns of any type (PAM, CLARA).

    `pam` adds the best medoid k times, and then makes the best swap of a medoid with another row until none lowers the
    sum. Ties go to the earliest row. Time is quadratic in the rows, and memory is 8 bytes times their square. `clara`
    does that on samples, and keeps the medoids that serve all rows best. Its cost is linear in the rows.

    Two rows that share no column count as far apart as the furthest pair. A source of distances is treated as in
    `agglomerative`.

    Returns:
        The source, `cluster` and `is_medoid`; for distances, `id` and those two. In `centers`, a centre is the medoid.

    Example:
        FROM dbmine.kmedoids('customers', 4, exclude := ['customer_id'])
    """
    if method == "pam" and (samples or sample_size):
        raise DbmineError("samples and sample_size are for method := 'clara'")
    if sample_size and sample_size < k:
        raise DbmineError(f"sample_size is {sample_size:,}, but must be at least k, which is {k:,}")

    def cluster(pairs: "Pairs") -> Clusters:
        from dbmine.families.clusters.medoids.clara import clara
        from dbmine.families.clusters.medoids.fitting import around
        from dbmine.families.clusters.medoids.pam import pam

        pairs.require_rows(k)
        if method == "pam":
            medoids = pam(pairs.job, pairs.square("use method := 'clara', which works on samples"), k)
        else:
            medoids = clara(pairs, k, samples or _SAMPLES, sample_size or max(_SAMPLE_SIZE, 40 + 2 * k), seed)
        pairs.require_distinct(k, len(medoids))
        return around(pairs, medoids)

    if pairwise.has_distances(source, selection):
        return pairwise.from_distances(source, selection, proximity, cluster, output, prefix, _ROWS)
    return pairwise.from_points(proximity.space(source, selection), cluster, output, prefix, _ROWS)
