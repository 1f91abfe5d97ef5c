from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Categorical, Range, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.options import Selection
from dbmine.points.outliers import VERDICTS, Screening, Verdict
from dbmine.points.space import is_feature

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=[VERDICTS])
def isolation_forest(
    source: Source,
    *,
    trees: Annotated[int, Range(1, 100_000), "How many trees."] = 100,
    sample_size: Annotated[int, Range(2), "How many rows each tree grows on, if there are so many."] = 256,
    threshold: Annotated[float | None, Range(0, 1), "Flags every score above this."] = None,
    seed: Seed = 0,
    categorical: Categorical = None,
    selection: Selection,
    screening: Screening,
) -> Plan:
    """Flag the rows that random splits set apart soonest.

    Each tree splits a sample by a random column at a random value, down to the height log2 of the sample's size. The
    score is 2 to the power of minus a row's mean path length, over that of an average row: near 1 for an outlier, and
    0.5 or less for most rows. Scores above 0.6 are flagged; without `threshold`, the cut-off rises where that would
    be over 3% of the rows and more than five.

    A category's levels are ranked from the commonest on, ties in their order, and split as numbers. A level that
    `fit_on` lacks is isolated by the first split on its column. A row with a gap goes down both branches, in the shares
    of the sample. A row without any value gets NULLs, as does a group with fewer than three rows to judge by.

    The trees see neither a constant column nor how far beyond the sample a value lies. So without `threshold`, a row
    with a gross number is flagged whatever its score: one that lies over 20 widths beyond the middle 90% of its column,
    or differs from a constant column of `fit_on`.

    Samples follow the rows' content, not their order. Time grows in line with the rows and the trees.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.isolation_forest('customers', exclude := ['customer_id'])
    """

    def detect(points: "Points", history: "Points") -> Verdict:
        from dbmine.families.outliers.detecting.forest import Forest

        return Forest(history, trees, sample_size, seed).verdict(points, threshold)

    space = selection.chosen(source, is_feature, forced=source.pick(categorical))
    return screening.plan(space.scaled("minmax"), detect, 3)  # the trees need no scale, and this one costs nothing
