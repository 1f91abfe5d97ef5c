from typing import TYPE_CHECKING

from dbmine.core.parameters import Prefix, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.families.clusters.hierarchies.plans import SHAPES, Height, Hierarchy, Id, OptionalK
from dbmine.points.clusters import OutputOrTree
from dbmine.points.options import Proximity, Selection

if TYPE_CHECKING:
    from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
    from dbmine.points.pairs import Pairs


@table_function(shapes=SHAPES)
def divisive(
    source: Source,
    k: OptionalK = None,
    *,
    height: Height = None,
    output: OutputOrTree = "rows",
    id: Id = None,
    proximity: Proximity,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Hierarchical clusters, by splitting the widest again and again (DIANA).

    The row that is furthest from the others on average starts a splinter group. Rows follow, the keenest first, while
    one is nearer on average to that group than to the rest. Splitting stops at `k` clusters, or when no diameter is
    above `height`. Ties go to the earliest row. All pairs are held, in 8 bytes times the square of the rows. Time is
    quadratic too, and cubic at worst, if each split takes off a single row.

    Gaps, models and a source of distances are treated as in `agglomerative`.

    Returns:
        As `agglomerative`. In the tree, a node's `height` is its diameter.

    Example:
        FROM dbmine.divisive('customers', 4, exclude := ['customer_id'])
    """

    def grow(pairs: "Pairs") -> "Dendrogram":
        from dbmine.families.clusters.hierarchies.division import divide

        return divide(pairs)

    return Hierarchy(grow, k, height).plan(source, id, output, proximity, selection, prefix)
