"""A mixture of Gaussians as a measure: how likely each is to have made a point."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats


@dataclass(frozen=True, eq=False)
class Gaussians:
    weights: Floats  # above 0
    means: Floats
    covariances: Floats  # for each a positive definite matrix, or only its diagonal as a single row

    @property
    def is_diagonal(self) -> bool:
        return bool(self.covariances.shape[1] == 1)

    @property
    def variances(self) -> Floats:
        return self.covariances[:, 0] if self.is_diagonal else self.covariances.diagonal(axis1=1, axis2=2)

    @property
    def is_sound(self) -> bool:
        """Whether the covariances are positive definite."""
        try:
            with np.errstate(all="ignore"):
                return bool(np.isfinite(self.precisions).all() and np.isfinite(self.peaks).all())
        except np.linalg.LinAlgError:
            return False

    @functools.cached_property
    def whiteners(self) -> Floats:
        """What turns each one's centred points into standard normal ones."""
        if self.is_diagonal:
            return 1 / np.sqrt(self.covariances)
        deviations = np.sqrt(self.variances)[:, None]  # in whose units no column's scale matters
        factors = np.linalg.cholesky(self.covariances / deviations / deviations.transpose(0, 2, 1))
        whiteners: Floats = np.tril(np.linalg.inv(factors)) / deviations
        return whiteners

    @functools.cached_property
    def precisions(self) -> Floats:
        return self.whiteners**2 if self.is_diagonal else self.whiteners.transpose(0, 2, 1) @ self.whiteners

    @property
    def steepness(self) -> Floats:
        """For each column, 1 over its standard deviation given the columns before it."""
        return self.whiteners[:, 0] if self.is_diagonal else self.whiteners.diagonal(axis1=1, axis2=2)

    @functools.cached_property
    def peaks(self) -> Floats:
        """The logarithm of each one's weight times its density at its mean."""
        peaks: Floats = np.log(self.weights) + np.log(self.steepness / math.sqrt(2 * math.pi)).sum(axis=1)
        return peaks

    def responsibilities(self, points: Floats) -> tuple[Floats, float]:
        """A row for each Gaussian, and the log-likelihood. A point with gaps goes by its marginal density."""
        from dbmine.kernels.mixtures.expectation import responsibilities

        shares = np.empty((len(self.weights), len(points)))
        return shares, responsibilities(points, self.means, self._padded, self.precisions, self.peaks, shares)

    def take(self, places: Ints) -> "Gaussians":
        return Gaussians(self.weights[places], self.means[places], self.covariances[places])

    @functools.cached_property
    def _padded(self) -> Floats:
        from dbmine.kernels.mixtures.expectation import STRIDE

        extra = -self.means.shape[1] % STRIDE
        return np.pad(self.whiteners, [(0, 0), (0, 0 if self.is_diagonal else extra), (0, extra)])
