from typing import TYPE_CHECKING, Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Range, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.points.options import Selection
from dbmine.points.outliers import VERDICTS, Screening, Verdict

if TYPE_CHECKING:
    from dbmine.points.points import Points


@table_function(shapes=[VERDICTS])
def statistical_outliers(
    source: Source,
    method: Annotated[
        Literal["iqr", "zscore", "grubbs", "mahalanobis"], "The first three judge each column alone."
    ] = "iqr",
    *,
    threshold: Annotated[
        float | None, Range(0), "Flags every score above this: 1.5 is the plain rule of `iqr`, and 3 that of `zscore`."
    ] = None,
    alpha: Annotated[
        float | None, Range(0, 0.5, above=True), "Flags all that fails `grubbs` or `mahalanobis` at this level."
    ] = None,
    selection: Selection,
    screening: Screening,
) -> Plan:
    """Flag the rows whose numbers lie far from the rest.

    `threshold` or `alpha` gives the textbook's rule. Without them, the cut-off rises where that would flag over 3% of
    the rows and more than five. A score on the cut-off is not flagged. Where each column is judged alone, a row has
    the greatest of its values' scores.

    `iqr` counts interquartile ranges beyond the exact quartiles, and cuts at 1.5. Its default spares skewed and mostly
    constant columns first. The columns share an allowance of 2% of the rows (at least three, and one each). A column
    that flags more takes its eighths, 16ths or 32nds for its quartiles, and goes further only while these are equal.
    It stops, and the cut-off need not rise, where a wider range flags the very same values.

    `zscore` counts standard deviations (of the population) from the mean, and cuts at 3.

    `grubbs` removes a column's most extreme value for as long as Grubbs's two-sided test rejects it, by default at
    0.05 and for at most 3% of the values. The score is the distance from the mean of the rest, as a multiple of the
    least that the test rejects, so it cuts at 1.

    `mahalanobis` is the distance from the mean under the sample covariance, and cuts where chi-square has 0.001 left.
    Collinear columns count once, and a new row that breaks their relation scores very high. With gaps, the covariance
    is estimated by EM, and a row scores the distance that is as improbable as that of the values it has.

    The defaults of the last three also flag, whatever its score, a row with a gross number: one that lies over 20
    widths beyond the middle 90% of its column.

    Missing values are passed over. A row without any gets NULLs, as does a group that is too small to judge by. A value
    that differs from a constant column of `fit_on` scores infinity, but for `mahalanobis`. `iqr` and `grubbs` sort each
    column, on disk if need be.

    Returns:
        The source with `outlier_score`, `is_outlier` and, for outliers, `reason`.

    Example:
        FROM dbmine.statistical_outliers('customers', exclude := ['customer_id'])
    """
    if alpha is not None and method in ("iqr", "zscore"):
        raise DbmineError(f"alpha is for the methods 'grubbs' and 'mahalanobis'; '{method}' takes threshold")
    if threshold is not None and method == "grubbs":
        raise DbmineError("the method 'grubbs' takes alpha, and no threshold")
    if threshold is not None and alpha is not None:
        raise DbmineError("threshold and alpha both set the cut-off; drop one")
    space = selection.numeric(source, "isolation_forest").scaled("zscore")

    def detect(points: "Points", history: "Points") -> Verdict:
        from dbmine.families.outliers.detecting import bands, boxes, gross, grubbs, mahalanobis

        if method == "mahalanobis":
            verdict = mahalanobis.verdict(points, history, threshold, alpha)
        elif method == "grubbs":
            verdict = grubbs.rule(history, alpha).verdict(points, history)
        else:
            verdict = (boxes.rule if method == "iqr" else bands.z_rule)(history, threshold).verdict(points, history)
        can_mask = method != "iqr" and threshold is None and alpha is None
        return gross.with_gross(verdict, points, history) if can_mask else verdict

    return screening.plan(space, detect, {"grubbs": 3, "mahalanobis": len(space.axes) + 2}.get(method, 2))
