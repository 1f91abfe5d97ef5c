from dataclasses import replace
from typing import TYPE_CHECKING

from dbmine.core.errors import needs_rows
from dbmine.core.jobs import Job
from dbmine.core.parameters import Prefix, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.families.clusters.centres.links import CannotLink, Id, Links, MustLink
from dbmine.families.clusters.centres.options import Init, MaxIterations, Restarts, Start, Tolerance
from dbmine.families.clusters.centres.warehouse.plan import VERDICT, in_warehouse
from dbmine.points.clusters import SHAPES, Clusters, K, Output, clustered
from dbmine.points.options import Scale, Selection

if TYPE_CHECKING:
    from dbmine.families.clusters.centres.warehouse.fitting import Fitting
    from dbmine.families.clusters.centres.warehouse.passes import Passes
    from dbmine.points.points import Points


@table_function(shapes=(*SHAPES, VERDICT), pushes_down=True)
def kmeans(
    source: Source,
    k: K,
    *,
    init: Init = "kmeans++",
    restarts: Restarts = 10,
    max_iterations: MaxIterations = 1000,
    tolerance: Tolerance = 0.0,
    id: Id = None,
    must_link: MustLink = None,
    cannot_link: CannotLink = None,
    scale: Scale = None,
    output: Output = "rows",
    selection: Selection,
    seed: Seed = 0,
    prefix: Prefix = "",
) -> Plan:
    """Divide the rows into k clusters, each around the mean of its numbers.

    Each row goes to its nearest centre and each centre to its rows' mean, until no row moves. Of equally near centres
    the one that was seeded first wins. A cluster that falls empty takes the row furthest from its centre. A row with
    gaps is placed by the values that it has, and counts towards their means. A model warns if `max_iterations` was
    reached. Restarts are compared at a tolerance of 0.0001, and the best one goes on.

    `must_link` and `cannot_link` are always met, or the call is refused (COP-KMeans). `must_link` is transitive. A
    model keeps the centres alone, so `predict` knows no links.

    An iteration costs at most rows x columns x k, and exact bounds spare most of that. The rows need not fit in memory.

    In a warehouse an iteration is one scan, so on many rows set a `tolerance`, such as 0.0001. From given centres the
    answer is the same. Other starts are sought among some 40 x k rows (at least 200), which are drawn by their values
    and leave the warehouse; the worse half of the restarts is dropped after every second scan, and clusters are
    numbered from the largest down. `diameter` is NULL there, and links are refused.

    Returns:
        Every row of the source, in order, with `cluster`, from 0 in the order of first rows. For `centers`: `cluster`,
        `count`, `diameter`, the centre in the data's units, and a `description`. A model's `statistics` has `sse`, on
        the scale that was used and over the values that the rows have, and `iterations`.

    Example:
        FROM dbmine.kmeans('customers', 3, exclude := ['customer_id'])
    """
    space = selection.numeric(source, "kprototypes", source.pick([id] if id else None)).scaled(scale)
    start, links = Start(init, space, k), Links.of(source, id, must_link, cannot_link)
    space = replace(space, tag=links.tag) if links else space

    def clusterer(points: "Points") -> Clusters:
        from dbmine.families.clusters.centres.fitting import fitted

        limits = {"restarts": restarts, "max_iterations": max_iterations, "seed": seed}
        found = fitted(points, k, init=start.among(points), tolerance=tolerance, links=links, **limits)
        return found.clusters(points, keeps_order=start.is_given)

    def fitter(job: Job, passes: "Passes") -> "Fitting":
        from dbmine.families.clusters.centres.warehouse.fitting import Fitting

        return Fitting(job, passes, k, start, restarts, max_iterations, tolerance, seed)

    if source.is_remote:
        if links:
            raise needs_rows("must_link or cannot_link")
        return in_warehouse(space, k, fitter, output, prefix)
    return clustered(space, clusterer, output, prefix)
