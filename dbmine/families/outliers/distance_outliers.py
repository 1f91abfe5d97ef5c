from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Range, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.options import Proximity, Selection
from dbmine.points.outliers import VERDICTS, Screening, Verdict

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=[VERDICTS])
def distance_outliers(
    source: Source,
    fraction: Annotated[
        float | None, Range(0, 1, above=True), "At least this share of all rows lies beyond `distance` of an outlier."
    ] = None,
    distance: Annotated[float | None, Range(0), "Rows at most this far apart are neighbours."] = None,
    *,
    proximity: Proximity,
    selection: Selection,
    screening: Screening,
) -> Plan:
    """Find rows from which most others are far: Knorr and Ng's DB(fraction, distance) outliers.

    `fraction` sets how many neighbours a row needs, which is at least 1. Without it a row needs 5, or a tenth
    of the rows if that is less. Without `distance`, numbers become z-scores, and it is the distance within
    which 99% of the rows have enough neighbours, or Tukey's upper fence of those distances if that is greater.
    Where more than 5 are needed, 1,000 of the rows settle that default. The counts are always exact.

    The score is the number of neighbours that a row lacks, so that outliers have at least 1, plus
    d / (d + `distance`), where d is how far its fifth nearest row is, or the last one that it needs if that is
    nearer. A row that shares no column with any other gets NULLs, as does a group with too few rows to judge by.

    Without `fraction` and `distance`, a row with a gross number is flagged whatever its score: one that lies over 20
    widths beyond the middle 90% of its column, or differs from a constant column of `fit_on`.

    Memory grows as n. The time grows as n log n with few columns, and up to n² with many.

    Returns:
        The source with `outlier_score`, `is_outlier`, and for outliers a `reason`, which compares the row with
        the nearest ones.

    Example:
        FROM dbmine.distance_outliers('customers', 0.995, 8, columns := ['months', 'spend'])
    """

    def detect(points: "Points", history: "Points") -> Verdict:
        from dbmine.families.outliers.neighbourhoods.remoteness import remote_points

        return remote_points(points, history, fraction, distance)

    space = proximity.space(source, selection, reach=None if distance is None else ("distance", distance))
    return screening.plan(space, detect, 1 if screening.fit_on and distance is not None else 2)
