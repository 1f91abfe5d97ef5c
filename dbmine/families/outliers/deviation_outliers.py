from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Categorical, Range, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.options import Scale, Selection
from dbmine.points.outliers import VERDICTS, Screening, Verdict
from dbmine.points.space import is_feature

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=[VERDICTS])
def deviation_outliers(
    source: Source,
    *,
    threshold: Annotated[
        float | None, Range(0), "Flags every smoothing factor above this multiple of the rest's dissimilarity."
    ] = None,
    scale: Scale = None,
    categorical: Categorical = None,
    selection: Selection,
    screening: Screening,
) -> Plan:
    """Flag the rows without which the rest are much more alike, by the sequential exception technique.

    The dissimilarity of a set is the sum of its columns' variances. A category's is half its Gini impurity, which
    `zscore` scales to 1 as well. The smoothing factor of a row is the size of a set times the dissimilarity that the
    row adds to it.

    The rows join a set in sequence, from the most typical on, so no result depends on their order or on chance. The
    first of the last quarter whose smoothing factor exceeds `threshold` times the set's dissimilarity is an exception,
    and so are all after it. If the rest has less than half of a column's variance, it gives what is typical, and
    `zscore` its scale, for another sequence, up to ten. So no exception hides another.

    A row's score is its smoothing factor against the rest, and is flagged by the same rule. By default `threshold` is
    8 over the root of the number of columns, which for one column is three standard deviations, and at most 3% of the
    rows, or five, are flagged.

    Without `threshold`, a row with a gross number is flagged whatever its score: one that lies over 20 widths beyond
    the middle 90% of its column, or differs from a constant column of `fit_on`.

    Missing values add nothing. A row without any value gets NULLs, as does a group with fewer than three rows to judge
    by. Time grows in line with the rows.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.deviation_outliers('customers', exclude := ['customer_id'])
    """

    def detect(points: "Points", history: "Points") -> Verdict:
        from dbmine.families.outliers.detecting.exceptions import verdict

        return verdict(points, history, threshold)

    space = selection.chosen(source, is_feature, forced=source.pick(categorical))
    return screening.plan(space.scaled(scale), detect, 3)
