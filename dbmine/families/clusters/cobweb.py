from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Categorical, Prefix, Range, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.points.clusters import SHAPES, OutputOrTree, clustered, tabulated
from dbmine.points.options import OrderBy, Scale, Selection
from dbmine.points.space import is_feature

if TYPE_CHECKING:
    from dbmine.families.clusters.incremental.cobweb import Cobweb

TREE = Shape(node="BIGINT", parent="BIGINT", depth="INTEGER", count="BIGINT", cluster="INTEGER", description="VARCHAR")


@table_function(shapes=[*SHAPES, TREE])
def cobweb(
    source: Source,
    *,
    depth: Annotated[int, Range(1), "The level of the tree whose concepts are the clusters."] = 1,
    acuity: Annotated[
        float | None,
        Range(1e-100),
        "The least standard deviation of a scaled number in a concept. By default a quarter of its column's.",
    ] = None,
    cutoff: Annotated[
        float, Range(0), "A leaf takes a row in unless the category utility of keeping them apart is above this."
    ] = 0.0,
    order_by: OrderBy = None,
    categorical: Categorical = None,
    output: OutputOrTree = "rows",
    scale: Scale = None,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Grow a tree of concepts from categories and numbers, row by row, and find the number of clusters (COBWEB).

    At each node a row joins the best child, founds a new one, merges the two best, or splits the best into its
    children: whichever gives the highest category utility, and of equals the first in that order. Numbers count as in
    CLASSIT, by 1 over their standard deviation. A column is judged on the rows that have it. The result depends on
    the order of the rows, and is poorest if like rows come together.

    `cluster` is the concept at `depth` to which the finished tree sorts the row, as `predict` does: at each level the
    child whose values the row fits best, whatever its size. That fit also decides between equally good hosts. So equal
    rows share a cluster, and its size may differ from the `count` of rows that formed the concept.

    A row costs columns x children x the tree's height. The tree may have two concepts for each row, and must fit in
    memory.

    Returns:
        Every row of the source, in order, with `cluster`, or what `output` says. `tree` has a row for each concept,
        level by level: `node`, `parent`, `depth`, `count`, the `cluster` that it lies in, and a `description` of what
        sets it apart from its parent. A model's `statistics` has the whole tree's `concepts` and `height`.

    Example:
        FROM dbmine.cobweb('customers', order_by := ['customer_id'])
    """
    order = source.pick(order_by)
    space = selection.chosen(source, is_feature, selection.besides(order), source.pick(categorical))
    space = space.ordered(order).scaled(scale)

    def method() -> "Cobweb":
        from dbmine.families.clusters.incremental.cobweb import Cobweb

        return Cobweb(depth, acuity, cutoff)

    if output == "tree":
        outputs = {prefix + name: f'result."{name}"' for name in TREE.columns}
        return tabulated(space, lambda points: method().tree(points), TREE, outputs)
    return clustered(space, lambda points: method().clusters(points), output, prefix)
