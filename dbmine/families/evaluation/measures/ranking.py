"""Measures of scores that should rank the positive rows first."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class ScoreTally:
    """Different scores in descending order, and the weight of the positive and of the negative rows at each."""

    scores: NDArray[np.float64]
    positives: NDArray[np.float64]
    negatives: NDArray[np.float64]

    @classmethod
    def of_rows(
        cls, scores: NDArray[np.float64], is_positive: NDArray[np.bool_], weights: NDArray[np.float64] | None = None
    ) -> "ScoreTally":
        """No score may be NaN."""
        if not len(scores):
            return cls(scores, scores, scores)
        if weights is None:
            # Sorting values twice is several times as fast as sorting positions once.
            ordered = np.sort(scores)
            firsts = _firsts(ordered)
            distinct = ordered[firsts]
            places = distinct.searchsorted(np.sort(scores.compress(is_positive)))
            positives = np.bincount(places, minlength=len(distinct)).astype(float)
            negatives = np.diff(firsts, append=len(scores)) - positives
        else:
            order = np.argsort(scores)
            ordered, signed = scores[order], np.where(is_positive, weights, -weights)[order]
            firsts = _firsts(ordered)
            distinct = ordered[firsts]
            positives, negatives = (np.add.reduceat(np.maximum(side, 0.0), firsts) for side in (signed, -signed))
        return cls(distinct[::-1], positives[::-1], negatives[::-1])


def area_under(tallies: Iterable[ScoreTally]) -> float | None:
    """The chance that a positive row outscores a negative one, where a tie counts half. The tallies descend."""
    # A running mean, as products of very large or small weights would leave the range of a double.
    positives = negatives = mean_above = 0.0
    for tally in tallies:
        if added := float(tally.negatives.sum()):
            above = positives + tally.positives.cumsum() - tally.positives / 2
            negatives += added
            mean_above += (float((tally.negatives / added * above).sum()) - mean_above) * (added / negatives)
        positives += float(tally.positives.sum())
    return min(mean_above / positives, 1.0) if positives and negatives else None


def curve_measures(
    true_positives: NDArray[np.float64], false_positives: NDArray[np.float64], positives: float, negatives: float
) -> dict[str, NDArray[np.float64]]:
    """From the weights at or above each threshold, and in all. In these arrays, undefined is NaN."""
    with np.errstate(invalid="ignore"):
        precision = true_positives / (true_positives + false_positives)
        return {
            "fpr": false_positives / negatives,
            "tpr": true_positives / positives,
            "precision": precision,
            "lift": precision / (np.float64(positives) / (positives + negatives)),
        }


def _firsts(ordered: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
