from typing import TYPE_CHECKING, Any

from dbmine.core.parameters import Categorical, Prefix, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.families.clusters.centres.options import Gamma, Init, MaxIterations, Restarts, Start, Tolerance
from dbmine.families.clusters.centres.spaces import prototypes_space
from dbmine.points.clusters import SHAPES, Clusters, K, Output, clustered
from dbmine.points.options import Scale, Selection

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=SHAPES)
def kprototypes(
    source: Source,
    k: K,
    *,
    gamma: Gamma = None,
    init: Init = "kmeans++",
    restarts: Restarts = 10,
    max_iterations: MaxIterations = 1000,
    tolerance: Tolerance = 0.0,
    categorical: Categorical = None,
    scale: Scale = None,
    output: Output = "rows",
    selection: Selection,
    seed: Seed = 0,
    prefix: Prefix = "",
) -> Plan:
    """Divide rows of numbers and categories into k clusters, each around its means and modes.

    A row's cost at a centre is the squared distance of their numbers, plus `gamma` for each category in which they
    differ. All else is as in `kmeans` and `kmodes`: the stopping rule, ties, gaps, empty clusters and the time taken.

    Returns:
        What `kmeans` does. `diameter` is the root of the greatest cost between two members. A model's `statistics` has
        `cost`, `iterations` and `gamma`.

    Example:
        FROM dbmine.kprototypes('customers', 3, exclude := ['customer_id'])
    """
    space = prototypes_space(source, selection, categorical).scaled(scale)
    start = Start(init, space, k)

    def clusterer(points: "Points") -> Clusters:
        from dbmine.families.clusters.centres.fitting import fitted, weigh_categories

        limits: dict[str, Any] = {"restarts": restarts, "max_iterations": max_iterations, "seed": seed}
        weight = weigh_categories(points, gamma)
        found = fitted(points, k, init=start.among(points), tolerance=tolerance, gamma=weight, **limits)
        return found.clusters(points, keeps_order=start.is_given, gamma=weight)

    return clustered(space, clusterer, output, prefix)
