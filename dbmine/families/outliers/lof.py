from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Range, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.options import Proximity, Selection
from dbmine.points.outliers import VERDICTS, Screening, Verdict

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=[VERDICTS])
def lof(
    source: Source,
    k: Annotated[int, Range(1), "How many distinct rows make a neighbourhood."] = 20,
    *,
    threshold: Annotated[float | None, Range(1), "Flags every score above this."] = None,
    proximity: Proximity,
    selection: Selection,
    screening: Screening,
) -> Plan:
    """Find rows that lie in a sparser region than their neighbours do: the local outlier factor.

    The score is the neighbours' mean density over the row's own, so about 1 is usual. A neighbourhood reaches
    to the k-th nearest distinct row at a distance above 0, and has all rows within that, ties and duplicates
    included. So no density is infinite, and the order of the rows does not matter. A row that shares no column
    with any other gets NULLs, as does a group with no more than k distinct rows to judge by.

    Without `threshold`, scores above 2 are flagged, and the cut-off rises where that would be over 3% of the rows
    and more than five. With `fit_on`, that source's own scores set it. A row with a gross number is then flagged
    whatever its score: one that lies over 20 widths beyond the middle 90% of its column, or differs from a constant
    column of `fit_on`.

    Memory grows as n k. The time grows as n log n with few columns, and up to n² with many.

    Returns:
        The source with `outlier_score`, `is_outlier`, and for outliers a `reason`, which compares the row with
        its neighbours.

    Example:
        FROM dbmine.lof('customers', exclude := ['customer_id'])
    """

    def detect(points: "Points", history: "Points") -> Verdict:
        from dbmine.families.outliers.neighbourhoods.factors import local_factors

        return local_factors(points, history, k, threshold)

    return screening.plan(proximity.space(source, selection), detect)
