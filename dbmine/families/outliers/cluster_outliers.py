from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Categorical, Range, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.options import Scale, Selection
from dbmine.points.outliers import VERDICTS, Screening, Verdict
from dbmine.points.space import is_feature

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=[VERDICTS])
def cluster_outliers(
    source: Source,
    k: Annotated[int | None, Range(1), "How many clusters. By default 8, or the root of half the rows if less."] = None,
    *,
    threshold: Annotated[float | None, Range(0), "Flags every score above this."] = None,
    small_fraction: Annotated[float, Range(0, 0.5), "The share of the rows that small clusters hold at most."] = 0.05,
    size_ratio: Annotated[float, Range(1), "How many times larger than a small cluster the largest is at least."] = 5.0,
    seed: Seed = 0,
    scale: Scale = None,
    categorical: Categorical = None,
    selection: Selection,
    screening: Screening,
) -> Plan:
    """Flag the rows that lie far from the centre of their cluster, or in a small cluster far from the large ones.

    The clusters are those of `kmeans`, or with categories of `kprototypes`, from three starts. The smallest are small
    for as long as they keep to `small_fraction` and `size_ratio`; so is a lone row, unless `small_fraction` is 0.
    Clusters of one size are small together or not at all.

    A row's score is its distance from the nearest centre of a large cluster, over the mean distance of that cluster's
    own rows (CBLOF, unweighted). Where those are all equal, the mean over all rows serves. By default scores above 1 +
    3 over the root of the number of columns are flagged. For the rows of large clusters, that cut-off rises where it
    would make over 3% of the rows outliers, and more than five.

    Without `threshold`, a row with a gross number is flagged whatever its score: one that lies over 20 widths beyond
    the middle 90% of its column, or differs from a constant column of `fit_on`.

    A row with gaps is measured by the values that it has. One without any gets NULLs, as does a group with fewer than
    three rows, or `k` distinct ones, to judge by. Time grows in line with the rows.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.cluster_outliers('customers', exclude := ['customer_id'])
    """

    def detect(points: "Points", history: "Points") -> Verdict:
        from dbmine.families.outliers.detecting.clustered import LargeClusters

        return LargeClusters(history, k, seed, small_fraction, size_ratio).verdict(points, threshold)

    space = selection.chosen(source, is_feature, forced=source.pick(categorical))
    return screening.plan(space.scaled(scale), detect, max(k or 0, 3))
