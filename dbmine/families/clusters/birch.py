from typing import TYPE_CHECKING, Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Prefix, Range, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.points.clusters import SHAPES, OutputOrTree, around_centre, clustered, tabulated
from dbmine.points.options import OrderBy, Scale, Selection

if TYPE_CHECKING:
    from dbmine.families.clusters.incremental.birch import Birch

_PLACE = {"node": "BIGINT", "parent": "BIGINT", "depth": "INTEGER", "count": "BIGINT"}
TREE = Shape(**_PLACE, radius="DOUBLE", cluster="INTEGER", numbers="DOUBLE[]")


@table_function(shapes=[*SHAPES, TREE])
def birch(
    source: Source,
    k: Annotated[int | None, Range(1), "How many clusters."] = None,
    *,
    threshold: Annotated[
        float | None,
        Range(0),
        "The greatest radius of a subcluster. By default it starts at 0. Giving it leaves the numbers unscaled.",
    ] = None,
    branching: Annotated[int, Range(3, 1000), "The most entries of a node."] = 50,
    max_subclusters: Annotated[
        int | None,
        Range(2),
        "The size of the tree. By default 1,000 or ten times `k`, or with `threshold` as many as memory holds.",
    ] = None,
    order_by: OrderBy = None,
    output: OutputOrTree = "rows",
    scale: Scale = None,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Cluster any number of rows in two passes, through a small tree that sums them up (BIRCH).

    Each row descends to the nearest subcluster, the first of equals, and joins it if their radius (the root of the
    mean squared distance to the centroid) stays within `threshold`. When the tree outgrows `max_subclusters`, it is
    rebuilt with a larger threshold. Ward's method then joins the subclusters, weighted by their rows, into `k`
    clusters, and each row gets the cluster of the nearest subcluster. The result depends on the order of the rows.

    Without `k`, the subclusters are the clusters if you give `threshold`. If you give neither, `k` is the number from
    2 to 30 after which the height of Ward's merges rises by the greatest factor.

    Time is linear in the rows, and at worst quadratic in the subclusters. The rows need not fit in memory.

    Returns:
        The source with `cluster`, or what `output` says. `tree` has a row for each clustering feature, level by
        level: `node`, `parent`, `depth`, `count`, `radius`, a subcluster's `cluster`, and the centroid in the data's
        units. A model's `statistics` has `subclusters`, `rebuilds` and the last `threshold`.

    Example:
        FROM dbmine.birch('customers', 3, order_by := ['customer_id'])
    """
    if k and max_subclusters and max_subclusters < k:
        raise DbmineError(f"max_subclusters is {max_subclusters}, which is less than k; raise it")
    order = source.pick(order_by)
    space = selection.numeric(source, "cobweb", selection.besides(order)).ordered(order)
    space = space.scaled(scale or ("zscore" if threshold is None else "none"))

    def method() -> "Birch":
        from dbmine.families.clusters.incremental.birch import Birch

        return Birch(k, threshold, branching, max_subclusters)

    if output == "tree":
        outputs = around_centre(space, prefix, [*_PLACE, "radius", "cluster"], [])
        return tabulated(space, lambda points: method().tree(points), TREE, outputs)
    return clustered(space, lambda points: method().clusters(points), output, prefix)
