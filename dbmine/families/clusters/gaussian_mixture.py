from typing import TYPE_CHECKING, Annotated, Literal

from dbmine.core.parameters import Prefix, Range, Seed, Source
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.families.clusters.centres.options import MixtureInit, Start
from dbmine.points.clusters import SHAPES, Clusters, K, Output, clustered
from dbmine.points.options import Scale, Selection

if TYPE_CHECKING:
    from dbmine.points.points import Points

MEMBERSHIPS = Shape(cluster="INTEGER", probability="DOUBLE")


@table_function(shapes=[*SHAPES, MEMBERSHIPS])
def gaussian_mixture(
    source: Source,
    k: K,
    *,
    covariance: Annotated[
        Literal["full", "diagonal", "spherical", "tied"],
        "Each cluster has its own matrix, its own variances, or one variance; or all share one matrix.",
    ] = "full",
    init: MixtureInit = "kmeans",
    restarts: Annotated[int, Range(1, 10_000), "How many starts are tried. The most likely fit is kept."] = 1,
    max_iterations: Annotated[int, Range(1), "The most rounds of a run."] = 300,
    tolerance: Annotated[
        float, Range(0), "Stops once a round changes the log-likelihood by less than this for each row."
    ] = 1e-4,
    regularization: Annotated[
        float, Range(1e-12, 1), "Adds this share of a column's variance to its variance in each cluster."
    ] = 1e-6,
    scale: Scale = None,
    output: Output = "rows",
    selection: Selection,
    seed: Seed = 0,
    prefix: Prefix = "",
) -> Plan:
    """Fit k Gaussians by expectation maximisation, and give each row the most probable one.

    The first Gaussians are those of the clusters of k-means, or of the rows nearest to each given centre. A row with
    gaps counts by the density of the values that it has, which makes the fit that of maximum likelihood where values
    are missing at random. Of equally probable clusters the one that was seeded first wins. A constant column is left
    out. `regularization` keeps the likelihood finite where a cluster collapses onto duplicates or collinear columns,
    and a model warns of that. Only the start and `spherical` depend on `scale`.

    A round costs rows x k x columns, and for `full` and `tied` times the columns again. The rows need not fit in
    memory.

    Returns:
        Every row of the source, in order, with `cluster` and its `probability`. `centers` has the Gaussians' means.
        With a model, `predict` gives the `probabilities` of all clusters. Its `statistics` has `log_likelihood` in the
        data's units, `aic`, `bic`, the number of free `parameters`, and `iterations`.

    Example:
        FROM dbmine.gaussian_mixture('customers', 3, exclude := ['customer_id', 'complaints'])
    """
    space = selection.numeric(source, "kprototypes or cobweb").scaled(scale)
    start = Start(init, space, k)

    def clusterer(points: "Points") -> Clusters:
        from dbmine.families.clusters.mixtures.fitting import Mixing

        return Mixing(k, covariance, start, restarts, max_iterations, tolerance, regularization, seed).clusters(points)

    return clustered(space, clusterer, output, prefix, MEMBERSHIPS)
