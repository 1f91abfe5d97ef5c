from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Categorical, Prefix, Range, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import Kind
from dbmine.points.clusters import SHAPES, Clusters, K, Output, clustered
from dbmine.points.options import Selection

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=SHAPES)
def rock(
    source: Source,
    k: K,
    *,
    theta: Annotated[
        float | None,
        Range(0, 0.999, above=True),
        """The least similarity of two neighbours. By default the first of 0.5, 0.4, 0.6, 0.3 and so on to 0.9 that
        gives `k` clusters, each with a tenth of an even share of the rows; or else the one that comes nearest to that.
        A model's `statistics` has it.""",
    ] = None,
    min_size: Annotated[
        int | None, Range(1), "Smaller clusters are outliers. By default 1% of the rows, or less if k is above 10."
    ] = None,
    output: Output = "rows",
    categorical: Categorical = None,
    selection: Selection,
    prefix: Prefix = "",
) -> Plan:
    """Clusters of categorical rows that have many neighbours in common (ROCK).

    A row is the set of its values, without those it lacks. Two rows are neighbours if Jaccard's coefficient of their
    sets is at least `theta`, so each is its own, and they have a link for each common neighbour. The pair of clusters
    that has the most links for the number expected is merged, the earliest of equally good ones, for as long as that
    leaves `k` clusters of `min_size` rows. The rows of smaller clusters are outliers. If the links run out first, there
    are more than `k` clusters, and a lower `theta` gives fewer. Equal rows are never parted.

    Memory is 8 bytes times the square of the rows, and time is cubic at worst, on bits. For a large table make a model
    of a sample: it gives a row the cluster of the one that it matches best.

    Returns:
        The source and `cluster`, which is -1 for an outlier.

    Example:
        FROM dbmine.rock('customers', 3)
    """

    def cluster(points: "Points") -> Clusters:
        from dbmine.families.clusters.graphs.links import rock

        return rock(points, k, theta, min_size)

    forced = source.pick(categorical)
    space = selection.chosen(source, lambda column: column.kind is Kind.CATEGORICAL or column in forced, forced=forced)
    for column in space.numbers:
        raise DbmineError(f'column "{column.name}" is {column.type}; name it in categorical, or discretize it first')
    return clustered(replace(space, metric="matching", power=1), cluster, output, prefix)
