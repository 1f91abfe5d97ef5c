from typing import TYPE_CHECKING, Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Prefix, Range, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.points.clusters import SHAPES, clustered, tabulated
from dbmine.points.options import Selection

if TYPE_CHECKING:
    from dbmine.families.clusters.grids.clique import Finding
    from dbmine.points.points import Points

MEMBERSHIPS = Shape(cluster="INTEGER", clusters="INTEGER[]")
SUBSPACES = Shape(
    cluster="INTEGER",
    subspace="VARCHAR[]",
    count="BIGINT",
    cells="BIGINT",
    lift="DOUBLE",
    is_assigned="BOOLEAN",
    description="VARCHAR",
    condition="VARCHAR",
)


@table_function(shapes=[*SHAPES, MEMBERSHIPS, SUBSPACES])
def grid_clusters(
    source: Source,
    *,
    bins: Annotated[int, Range(2, 1000), "How many intervals of equal width each column has."] = 10,
    density: Annotated[
        float | None,
        Range(0, 1, above=True),
        "The least share of all rows in a dense cell. By default 2 / `bins`², and at least 5 rows.",
    ] = None,
    min_dimensions: Annotated[
        int | None, Range(1), "The fewest columns of a cluster. By default 2, if there are two."
    ] = None,
    max_dimensions: Annotated[int | None, Range(1), "The most columns of a cluster."] = None,
    max_cells: Annotated[int, Range(1), "Refuses as soon as more cells than this are dense."] = 100_000,
    output: Annotated[
        Literal["rows", "centers", "model", "subspaces"],
        "`rows` adds to the source, `centers` sums each `cluster` up, `model` is for `predict`, and `subspaces` lists "
        "all clusters.",
    ] = "rows",
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Find the dense regions of a grid, in whichever sets of columns they show (CLIQUE).

    Dense cells are found level by level, as Apriori finds itemsets, and no subspace is pruned. Those of one subspace
    that share a face make a cluster, which is described by a minimal cover of maximal boxes. A row lies in no cell of
    a column that it lacks. A constant column is left out, and one of few whole numbers has an interval for each.

    A row may lie in many clusters, such as the projections of one. They are ranked by count x ln(lift), where `lift`
    is the count over that of an even spread; of equals, that with fewer columns comes first. Going down the ranks, a
    cluster takes its rows that are still free, if those are at least half of its rows and its lift is above 1. These
    are numbered first, and the others after them.

    Time is linear in the rows, and doubles with each dimension of the densest cluster. The grid takes `bins` bits for
    each value.

    Returns:
        Every row of the source, in order, with the `cluster` that took it, or -1, and the list of all `clusters` that
        it lies in. `subspaces` has a row for each of those: `cluster`, its columns as `subspace`, `count`, `cells`,
        `lift`, whether it took rows (`is_assigned`), a rounded `description`, and the exact `condition` in SQL.

    Example:
        FROM dbmine.grid_clusters('customers', bins := 6, exclude := ['customer_id', 'complaints'])
    """
    space = selection.numeric(source, "cobweb or rock")
    if min_dimensions and min_dimensions > (most := min(max_dimensions or len(space.columns), len(space.columns))):
        limit = "max_dimensions is" if most == max_dimensions else "the number of columns is"
        raise DbmineError(f"min_dimensions is {min_dimensions}, but {limit} {most}")

    def found(points: "Points") -> "Finding":
        from dbmine.families.clusters.grids.clique import Clique, Finding

        return Finding(Clique(bins, density, min_dimensions, max_dimensions, max_cells), points)

    if output == "subspaces":
        outputs = {prefix + name: f'result."{name}"' for name in SUBSPACES.columns}
        return tabulated(space, lambda points: found(points).table(), SUBSPACES, outputs)
    return clustered(
        space, lambda points: found(points).clusters(lists_all=output == "rows"), output, prefix, MEMBERSHIPS
    )
