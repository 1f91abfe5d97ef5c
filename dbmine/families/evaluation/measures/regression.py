"""Measures of predicted numbers, all from five sums."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ErrorSums:
    """Weighted sums over the rows. A deviation is the actual value less a rough centre, so that offsets cost no digits.

    The centre lies within the actual values, so a constant column has no deviations at all.
    """

    weight: float
    absolute_errors: float
    squared_errors: float
    deviations: float
    squared_deviations: float

    @classmethod
    def of_rows(
        cls,
        actual: NDArray[np.float64],
        predicted: NDArray[np.float64],
        weights: NDArray[np.float64] | None = None,
        center: float | None = None,
    ) -> "ErrorSums":
        """No value may be missing. Sums about one `center` can be added up."""
        weights = np.ones(len(actual)) if weights is None else weights
        if not (total := float(weights.sum())):
            return cls(0, 0, 0, 0, 0)
        center = rough_center(actual, weights) if center is None else center
        errors, deviations = actual - predicted, actual - center
        terms = np.abs(errors), errors * errors, deviations, deviations * deviations
        return cls(total, *(float((weights * term).sum()) for term in terms))


def rough_center(actual: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    counted = actual[weights > 0]
    return float(min(max((weights * actual).sum() / weights.sum(), counted.min()), counted.max()))


def regression_measures(sums: ErrorSums) -> dict[str, float | None]:
    if not sums.weight:
        return dict.fromkeys(("mae", "mse", "rmse", "r2"))
    mse = sums.squared_errors / sums.weight
    spread = sums.squared_deviations - sums.deviations / sums.weight * sums.deviations
    return {
        "mae": sums.absolute_errors / sums.weight,
        "mse": mse,
        "rmse": math.sqrt(mse),
        "r2": 1 - sums.squared_errors / spread if spread > 0 else None,
    }
