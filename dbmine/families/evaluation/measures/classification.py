"""Measures of predicted classes, all from the diagonal and the margins of a confusion matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ClassTotals:
    """Per class, the weight of the rows that have it, that are predicted to, and both."""

    actual: NDArray[np.float64]
    predicted: NDArray[np.float64]
    right: NDArray[np.float64]

    @classmethod
    def of_codes(
        cls, actual: NDArray[Any], predicted: NDArray[Any], class_count: int, weights: NDArray[Any] | None = None
    ) -> "ClassTotals":
        """From rows or cells, whose classes are numbered from 0."""
        is_right = actual == predicted
        parts = (actual, weights), (predicted, weights), (actual, is_right if weights is None else is_right * weights)
        return cls(*(np.bincount(codes, amounts, class_count).astype(float) for codes, amounts in parts))


def class_measures(totals: ClassTotals) -> dict[str, NDArray[np.float64]]:
    """Each class against the rest. In these arrays, undefined is NaN."""
    others = totals.actual.sum() - totals.actual
    with np.errstate(invalid="ignore"):
        return {
            "precision": totals.right / totals.predicted,
            "recall": totals.right / totals.actual,
            "specificity": (others - (totals.predicted - totals.right)).clip(0, others) / others,
            "f1": 2 * totals.right / (totals.actual + totals.predicted),
        }


def classification_measures(totals: ClassTotals, positive: int | None) -> dict[str, float | None]:
    """Without a positive class, the measures of a class are averaged over the classes that occur and define them."""
    measures: dict[str, float | None] = dict.fromkeys(("accuracy", "error_rate", "kappa"))
    if total := float(totals.actual.sum()):
        error_rate = float((totals.actual - totals.right).sum()) / total
        chance_error = float((totals.predicted / total * (total - totals.actual)).sum()) / total
        measures["accuracy"] = float(totals.right.sum()) / total
        measures["error_rate"] = error_rate
        measures["kappa"] = 1 - error_rate / chance_error if chance_error else None
    chosen = totals.actual + totals.predicted > 0 if positive is None else np.arange(len(totals.actual)) == positive
    for name, values in class_measures(totals).items():
        defined = values[chosen & ~np.isnan(values)]
        measures[name] = float(defined.sum()) / len(defined) if len(defined) else None
    return measures
