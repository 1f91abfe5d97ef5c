from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Prefix, Range, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.points.clusters import SHAPES, Clusters, Output, clustered
from dbmine.points.options import Proximity, Selection
from dbmine.points.pairwise import refuse_distances

if TYPE_CHECKING:
    from dbmine.points.points import Points

ROWS = Shape(cluster="INTEGER", is_core="BOOLEAN")


@table_function(shapes=[*SHAPES, ROWS])
def dbscan(
    source: Source,
    eps: Annotated[
        float | None, Range(0), "Rows at most this far apart are neighbours. By default it is chosen from the data."
    ] = None,
    min_points: Annotated[int, Range(1), "How many neighbours make a core row, which counts as one of its own."] = 5,
    *,
    output: Output = "rows",
    proximity: Proximity,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Find dense clusters of any shape, and the noise between them: DBSCAN.

    Core rows within `eps` of each other share a cluster. Any other row joins the cluster of the nearest core
    row within `eps`, or is noise. Of equally near core rows, the one with the lesser values wins, so the
    order of the rows decides only how the clusters are numbered.

    With `eps`, numbers keep their units unless `scale` is given. Without it they become z-scores, and `eps` is
    the knee of the sorted distances that the rows would need to be core rows. A model has it in `statistics`,
    and keeps the core rows: `predict` treats a new row like one that is not among them.

    Memory grows as n. The time grows as n log n with few columns, and up to n² with many.

    Returns:
        The source with `cluster`, which is -1 for noise, and `is_core`.

    Example:
        FROM dbmine.dbscan('customers', 2.5, columns := ['months', 'spend'])
    """

    def fit(points: "Points") -> Clusters:
        from dbmine.families.clusters.density.dbscan import find_clusters

        return find_clusters(points, eps, min_points, with_model=output == "model")

    refuse_distances(source, selection)
    space = proximity.space(source, selection, reach=None if eps is None else ("eps", eps))
    return clustered(space, fit, output, prefix, ROWS)
