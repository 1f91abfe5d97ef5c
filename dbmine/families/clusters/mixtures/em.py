"""Dempster, Laird and Rubin, "Maximum likelihood from incomplete data via the EM algorithm", 1977.

Missing values are unknowns like the components: Ghahramani and Jordan, "Supervised learning from incomplete data via
an EM approach", 1994.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.kernels.mixtures.moments import add_moments
from dbmine.kernels.probabilities import most_probable
from dbmine.models.forms.exemplars import certainly
from dbmine.models.scoring import TIE_STEPS
from dbmine.points.clusters import Labels
from dbmine.proximity.gaussians import Gaussians
from dbmine.proximity.matrix import Blocks, Ints, Matrix
from dbmine.proximity.metric import Floats

_SHARES_AT_ONCE = 1 << 17  # which stay in the cache
_FEWEST_ROWS = 64
_DEAD = 1e-9  # a component with fewer rows than this keeps its mean and covariance
_COPIES = 12  # of the covariances, beside two for each share of a pass


@dataclass(frozen=True)
class Outcome:
    gaussians: Gaussians
    likelihood: float  # before the last step, for each row
    iterations: int
    has_converged: bool


@dataclass(frozen=True, eq=False)
class Estimation:
    points: Matrix
    axes: Ints  # the columns that are used
    covariance: str
    regularization: float

    @property
    def is_diagonal(self) -> bool:
        return self.covariance in ("diagonal", "spherical")

    @functools.cached_property
    def variances(self) -> Floats:
        variances: Floats = self.points.deviations[1][self.axes] ** 2
        return np.where(variances > 1e-280, variances, 1)

    def free_parameters(self, k: int) -> int:
        width = len(self.axes)
        triangle = width * (width + 1) // 2
        spread = {"full": k * triangle, "tied": triangle, "diagonal": k * width, "spherical": k}[self.covariance]
        return k - 1 + k * width + spread

    def require_memory(self, k: int) -> None:
        job, width = self.points.job, len(self.axes)
        nbytes = 8 * k * width * (1 if self.is_diagonal else width) * (_COPIES + 2 * max(job.threads, 8))
        job.require(nbytes, f"{k:,} Gaussians in {width:,} dimensions", "lower k, or use covariance := 'diagonal'")

    def start(self, centres: Floats, labels: Labels) -> Gaussians:
        """Of the rows that each centre has. A gap is as uncertain as its column."""
        k, variances = len(centres), self.variances
        centres = np.where(np.isnan(centres), self.points.extent.means, centres).take(self.axes, axis=1)
        covariances = np.tile(variances[None] if self.is_diagonal else np.diag(variances), (k, 1, 1))

        def shares(start: int, rows: Floats) -> tuple[Floats, float]:
            return certainly(labels[start : start + len(rows)], k), 0

        return self._step(Gaussians(np.full(k, 1 / k), centres, covariances), shares)[0]

    def run(self, gaussians: Gaussians, max_iterations: int, tolerance: float) -> Outcome:
        likelihood, iterations, change = -np.inf, 0, np.inf
        while iterations < max_iterations and change >= tolerance:
            iterations += 1
            self.points.job.report(f"expectation maximisation, round {iterations}")
            gaussians, latest = self._step(gaussians)
            likelihood, change = latest, abs(latest - likelihood)
        return Outcome(gaussians, likelihood, iterations, change < tolerance)

    def assign(self, gaussians: Gaussians) -> tuple[Labels, Floats, float]:
        """Each row's most probable component, its probability, and the log-likelihood of all."""
        k, count = len(gaussians.weights), self.points.count
        labels, probabilities = np.empty(count, np.min_scalar_type(-k)), np.empty(count)

        def work(blocks: Blocks) -> float:
            total = 0.0
            for start, rows in self._pieces(blocks, k):
                shares, likelihood = gaussians.responsibilities(rows)
                own = slice(start, start + len(rows))
                labels[own], probabilities[own] = most_probable(shares, TIE_STEPS, -1), shares.max(axis=0)
                total += likelihood
            return total

        return labels, probabilities, sum(self.points.shares(work))

    def _step(
        self, former: Gaussians, given: Callable[[int, Floats], tuple[Floats, float]] | None = None
    ) -> tuple[Gaussians, float]:
        """One pass, with the responsibilities of `former` unless they are `given`."""
        precisions = former.precisions if self._scatter is None else np.ones_like(former.means)[:, None]

        def work(blocks: Blocks) -> tuple[Floats, Floats, Floats, float]:
            totals, firsts, seconds = (np.zeros(like.shape) for like in (former.weights, former.means, precisions))
            total = 0.0
            for start, rows in self._pieces(blocks, len(totals)):
                shares, likelihood = given(start, rows) if given else former.responsibilities(rows)
                add_moments(rows, shares, former.means, precisions, totals, firsts, seconds)
                total += likelihood
            return totals, firsts, seconds, total

        totals, firsts, seconds, likelihood = (
            np.sum(parts, axis=0) for parts in zip(*self.points.shares(work), strict=True)
        )
        return self._maximised(former, totals, firsts, seconds), likelihood / self.points.count

    def _maximised(self, former: Gaussians, totals: Floats, firsts: Floats, seconds: Floats) -> Gaussians:
        is_dead, sizes = totals < _DEAD, np.maximum(totals, _DEAD)
        weights, moves = sizes / sizes.sum(), np.where(is_dead[:, None], 0, firsts / sizes[:, None])
        seconds, ridge = seconds / sizes[:, None, None], self.regularization * self.variances
        if self.is_diagonal:
            covariances = np.maximum(seconds - moves[:, None] ** 2, 0) + ridge
        elif self._scatter is not None:
            offsets = former.means - self.points.extent.means[self.axes] + moves
            within = self._scatter - (offsets.T * weights * ~is_dead) @ offsets + np.diag(ridge)
            covariances = np.tile(within, (len(totals), 1, 1))
        else:
            covariances = seconds + np.tril(seconds, -1).transpose(0, 2, 1) - moves[:, None] * moves[:, :, None]
            covariances += np.diag(ridge)
        covariances[is_dead] = former.covariances[is_dead]
        if self.covariance == "spherical":
            covariances[:] = covariances.mean(axis=2, keepdims=True)
        elif self.covariance == "tied":
            covariances[:] = np.tensordot(weights, covariances, 1)
        gaussians = Gaussians(weights, former.means + moves, covariances)
        if not gaussians.is_sound:
            raise DbmineError(
                f"a covariance is singular at regularization := {self.regularization:g}, as columns are collinear "
                "within a cluster; raise regularization"
            )
        return gaussians

    @functools.cached_property
    def _scatter(self) -> Floats | None:
        """The covariance of all rows, if the tied one is that less the covariance of the means. Gaps prevent it."""
        if self.covariance != "tied" or (self.points.extent.counts[self.axes] < self.points.count).any():
            return None
        means = self.points.extent.means[self.axes]

        def work(blocks: Blocks) -> Floats:
            centred = (rows - means for _, rows in self._pieces(blocks, 1))
            return sum((rows.T @ rows for rows in centred), np.zeros((len(means), len(means))))

        scatter: Floats = np.sum(self.points.shares(work), axis=0) / self.points.count
        return scatter

    def _pieces(self, blocks: Blocks, k: int) -> Iterator[tuple[int, Floats]]:
        size = max(_SHARES_AT_ONCE // k, _FEWEST_ROWS)
        for start, block in blocks:
            used = block if len(self.axes) == self.points.width else block.take(self.axes, axis=1)
            for first in range(0, len(block), size):
                if not self.points.job.stop[0]:
                    yield start + first, used[first : first + size]
