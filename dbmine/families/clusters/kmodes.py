from typing import TYPE_CHECKING

from dbmine.core.parameters import Categorical, Prefix, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.families.clusters.centres.options import MaxIterations, ModesInit, Restarts, Start
from dbmine.families.clusters.centres.spaces import modes_space
from dbmine.points.clusters import SHAPES, Clusters, K, Output, clustered
from dbmine.points.options import Selection

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=SHAPES)
def kmodes(
    source: Source,
    k: K,
    *,
    init: ModesInit = "cao",
    restarts: Restarts = 10,
    max_iterations: MaxIterations = 1000,
    categorical: Categorical = None,
    output: Output = "rows",
    selection: Selection,
    seed: Seed = 0,
    prefix: Prefix = "",
) -> Plan:
    """Divide rows of categories into k clusters, each around its most frequent values.

    Each row goes to the centre from which it differs in the fewest columns, and then each centre to its rows' modes,
    until no row moves. Numbers are left out, unless `columns` or `categorical` names them as categories. A gap differs
    from nothing, and counts for no mode.

    Of equally near centres the one that was seeded first wins, and of equally frequent values the first in their order.
    So from the default start or a given one, the order of the rows changes nothing but the clusters' numbers. A cluster
    that falls empty takes the row furthest from its centre. An iteration costs at most rows x columns x k.

    Returns:
        What `kmeans` does, with modes for centres. `diameter` is the root of the most columns in which two members
        differ. A model's `statistics` has `cost`, the number of values that differ from their centres'.

    Example:
        FROM dbmine.kmodes('customers', 3)
    """
    space = modes_space(source, selection, categorical)
    start = Start(init, space, k)

    def clusterer(points: "Points") -> Clusters:
        from dbmine.families.clusters.centres.fitting import fitted

        found = fitted(points, k, init=start.among(points), restarts=restarts, max_iterations=max_iterations, seed=seed)
        return found.clusters(points, keeps_order=start.is_given)

    return clustered(space, clusterer, output, prefix)
