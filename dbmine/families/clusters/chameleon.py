from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Prefix, Range, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.clusters import SHAPES, Clusters, K, Output, clustered
from dbmine.points.options import Proximity, Selection
from dbmine.points.pairwise import refuse_distances

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=SHAPES)
def chameleon(
    source: Source,
    k: K,
    *,
    neighbors: Annotated[
        int | None, Range(1), "How many nearest rows each is bound to. By default 20, or fewer in a small table."
    ] = None,
    alpha: Annotated[float, Range(0, 100), "Above 1, closeness counts for more than interconnectivity."] = 2.0,
    piece_size: Annotated[
        int | None, Range(1), "The most rows of a piece: by default 0.5% of all, and at most a quarter over k."
    ] = None,
    seed: Seed = 0,
    output: Output = "rows",
    proximity: Proximity,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Clusters of any shape and density, from a graph of nearest neighbours (Chameleon).

    The graph is bisected at its lightest cuts until the pieces are small. Then the pair with the greatest relative
    interconnectivity times relative closeness to the power `alpha` is merged, for as long as that leaves `k` proper
    clusters. A stray one is not proper: it touches others, is sparser than the average row, and has under a fifth of
    the rows over `k`. It joins the cluster that it is bound to most, so no row is noise. If the graph falls into more
    than `k` parts, they are joined by single linkage of their densest rows.

    Equal rows are one vertex, and ties go by their values, so the order of the rows does not matter. Beyond the search
    for neighbours, time and memory are about linear in the rows. A model gives a row the cluster of the nearest.

    Returns:
        The source and `cluster`.

    Example:
        FROM dbmine.chameleon('customers', 4, exclude := ['customer_id'])
    """

    def cluster(points: "Points") -> Clusters:
        from dbmine.families.clusters.graphs.chameleon import chameleon

        return chameleon(points, k, neighbors, alpha, piece_size, seed)

    refuse_distances(source, selection)
    return clustered(proximity.space(source, selection), cluster, output, prefix)
