"""How the regressions are fitted: all solve normal equations made of sums of products, once or at each Newton step."""

from typing import Annotated

from dbmine.core.parameters import Range

L2 = Annotated[
    float,
    Range(0),
    """Adds this times the squared slopes to the deviance, which for least squares is the sum of squared residuals. The
    intercept is free, and columns are not scaled. A penalised model has no standard errors or p-values.""",
]
