from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Prefix, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.families.clusters.hierarchies.plans import SHAPES, Height, Hierarchy, Id, OptionalK
from dbmine.points.clusters import OutputOrTree
from dbmine.points.options import Proximity, Selection
from dbmine.points.pairwise import has_distances
from dbmine.points.space import Space

if TYPE_CHECKING:
    from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
    from dbmine.points.pairs import Pairs


@table_function(shapes=SHAPES)
def agglomerative(
    source: Source,
    k: OptionalK = None,
    *,
    linkage: Annotated[
        Literal["average", "single", "complete", "ward"],
        """How far apart two clusters are: the mean, least or greatest distance between their rows, or the root of twice
        the squared error that their merge adds.""",
    ] = "average",
    height: Height = None,
    output: OutputOrTree = "rows",
    id: Id = None,
    proximity: Proximity,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Hierarchical clusters, by merging the nearest two again and again.

    Merging stops at `k` clusters, or after the last merge at `height` or below. Of equally near pairs, the one that the
    search meets first is merged, which depends on the order of the rows alone. Time is at most quadratic in the rows.
    `average` and `complete` hold all pairs, in 8 bytes times the square of the rows; `single` and `ward` hold none.
    `ward` takes the numbers alone, with Euclid's distance.

    Two rows that share no column count as far apart as the furthest pair. `single` and `ward` join such clusters last,
    at an infinite height. A model keeps all rows, with their clusters' means and modes in the gaps, and gives a new one
    the cluster of the nearest. So `predict` may move a row with gaps that equals another cluster's in all that it has.

    A source with the columns `a`, `b` and `distance` is taken for the result of `distances`, unless `columns` is given.
    It must have each pair, once or both ways.

    Returns:
        The source and `cluster`; for distances, `id` and `cluster`, by id. `tree` has a row for each merge, from the
        lowest up, numbered as in scipy's linkage matrix: `node`, `left_node`, `right_node`, `height` and `count`. Where
        a side is a leaf, `left_id` or `right_id` has its `id`, or else its position in the source, from 0.

    Example:
        FROM dbmine.agglomerative('customers', 4, exclude := ['customer_id'])
    """

    def grow(pairs: "Pairs") -> "Dendrogram":
        from dbmine.families.clusters.hierarchies.agglomeration import agglomerate

        return agglomerate(pairs, linkage)

    hierarchy = Hierarchy(grow, k, height)
    if linkage != "ward" or has_distances(source, selection):
        return hierarchy.plan(source, id, output, proximity, selection, prefix)
    if proximity.metric not in (None, "euclidean") or proximity.p:
        raise DbmineError(f"linkage := 'ward' needs metric := 'euclidean', not '{proximity.metric or 'minkowski'}'")
    return hierarchy.plan(source, id, output, replace(proximity, metric="euclidean"), selection, prefix, _has_means)


def _has_means(space: Space) -> None:
    for column in space.categories:
        if column not in space.ordinal:
            raise DbmineError(f"linkage := 'ward' needs numbers, and \"{column.name}\" is categorical; use 'average'")
