"""A mixture of Gaussians as a measure: how likely each is to have made a point."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_WIDE = 6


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
        correlations = self.covariances / deviations / deviations.transpose(0, 2, 1)
        factors = np.linalg.cholesky(correlations[:1] if self._is_tied else correlations)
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

        if self._whitened and not np.isnan(points).any():
            shares, likelihood = self._whitened.responsibilities((points - self.means[0]) @ self.whiteners[0].T)
            return shares, likelihood + len(points) * float(np.log(self.steepness[0]).sum())
        shares = np.empty((len(self.weights), len(points)))
        return shares, responsibilities(points, self.means, self._padded, self.precisions, self.peaks, shares)

    def take(self, places: Ints) -> "Gaussians":
        return Gaussians(self.weights[places], self.means[places], self.covariances[places])

    @property
    def _is_tied(self) -> bool:
        return bool((self.covariances == self.covariances[0]).all())

    @functools.cached_property
    def _whitened(self) -> "Gaussians | None":
        """If all share a matrix: the same in the space where that is the identity, to which points go only once."""
        if self.is_diagonal or self.means.shape[1] < _WIDE or not self._is_tied:
            return None
        means = (self.means - self.means[0]) @ self.whiteners[0].T
        return Gaussians(self.weights, means, np.ones_like(means)[:, None])

    @functools.cached_property
    def _padded(self) -> Floats:
        from dbmine.kernels.mixtures.expectation import STRIDE

        extra = -self.means.shape[1] % STRIDE
        return np.pad(self.whiteners, [(0, 0), (0, 0 if self.is_diagonal else extra), (0, 0)])
