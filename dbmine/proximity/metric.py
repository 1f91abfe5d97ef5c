"""A measure of distance between points, which are rows of doubles. A category is its code, and NaN is missing."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

# A distance is within a reach even if rounding has made it greater by this share.
REACH_SLACK = 1e-12


class Term(enum.IntEnum):
    """How two values of a column differ. Stored models hold these numbers."""

    DIFFERENCE = 0
    MISMATCH = 1  # by 1, unless they are equal
    PRESENCE = 2  # by 1 if just one is 0; if both are, the column does not count


class Total(enum.IntEnum):
    """How the columns' terms make a distance. Stored models hold these numbers."""

    POWER_SUM = 0  # Minkowski's
    GREATEST = 1
    MEAN = 2  # Gower's
    COSINE = 3
    TANIMOTO = 4


TOTALS: Mapping[str, Total] = {
    **dict.fromkeys(("euclidean", "manhattan", "minkowski"), Total.POWER_SUM),
    **dict.fromkeys(("matching", "jaccard", "mixed"), Total.MEAN),
    "chebyshev": Total.GREATEST,
    "cosine": Total.COSINE,
    "tanimoto": Total.TANIMOTO,
}


@dataclass(frozen=True, eq=False)
class Metric:
    """Points are compared on the columns that both have, and a power sum is scaled up to the weight of all.

    Two points that share no column are infinitely far apart.
    """

    total: Total
    power: float  # 1 but for a power sum
    terms: NDArray[np.int8]
    weights: Floats
    has_gaps: bool = True  # false is a promise, which makes it quicker

    @property
    def is_euclidean(self) -> bool:
        """Whether it is the plain kind: of numbers alone, unweighted and without gaps."""
        is_plain = not (self.has_gaps or self.terms.any() or (self.weights != 1).any())
        return is_plain and (self.total, self.power) == (Total.POWER_SUM, 2)

    @property
    def triangle_power(self) -> float:
        """Where there are no gaps, distances to this power obey the triangle inequality."""
        return 0.5 if self.total >= Total.COSINE or (self.terms == Term.PRESENCE).any() else 1.0

    def between(self, points: Floats, others: Floats) -> Floats:
        """A row for each point, and a column for each of the others. It is quickest if these are the many."""
        out = np.empty((len(points), len(others)))
        self.fill(points, targets(others), 0, out)
        return out

    def fill(self, points: Floats, targets: Floats, first: int, out: Floats) -> None:
        """The same for the `targets` from `first` on, as many as `out` has columns. All three are C-contiguous."""
        from dbmine.kernels.proximity.distances import fill_distances

        fill_distances(
            points, targets, first, self.terms, self.weights, int(self.total), self.power, self.has_gaps, out
        )

    def parts(self, points: Floats, others: Floats) -> Floats:
        """How much each column adds to the distance from each point to the other in its row."""
        gaps = np.abs(points - others)
        unlike = np.where(self.terms == Term.PRESENCE, (points == 0) != (others == 0), gaps > 0)
        parts = np.where(self.terms == Term.DIFFERENCE, gaps**self.power, unlike) * self.weights
        return np.where(np.isnan(gaps), 0, parts)

    def middle(self, points: Floats) -> Floats:
        """Each column's mean, or its mode where values are only alike or not. It is NaN if no point has a value."""

        def middle(values: Floats, term: int) -> float:
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            if not len(distinct):
                return np.nan
            return float(distinct @ counts / counts.sum() if term == Term.DIFFERENCE else distinct[counts.argmax()])

        return np.array(list(map(middle, points.T, self.terms)))


def targets(points: Floats) -> Floats:
    """The points as `Metric.fill` measures to them."""
    return np.ascontiguousarray(points.T)
