"""The best of a few runs of EM, each from the clusters of k-means or of given centres."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import numpy as np

from dbmine.core.errors import listing
from dbmine.families.clusters.centres import fitting as kmeans
from dbmine.families.clusters.centres.options import Start
from dbmine.families.clusters.mixtures.em import Estimation, Outcome
from dbmine.models.forms.mixture import Mixture
from dbmine.points.clusters import Clusters, renumber
from dbmine.points.points import Points
from dbmine.proximity.gaussians import Gaussians
from dbmine.proximity.matrix import Ints

_FIRST_TRIALS = 10  # runs of k-means for the first start. Later starts have one each, so that they differ.
_KMEANS_TOLERANCE = 1e-4
_SHOWN = 5


@dataclass(frozen=True)
class Mixing:
    k: int
    covariance: str
    start: Start
    restarts: int
    max_iterations: int
    tolerance: float
    regularization: float
    seed: int

    def clusters(self, points: Points) -> Clusters:
        axes = _varying_axes(points)
        estimation = Estimation(points.scaled, axes, self.covariance, self.regularization)
        points.require_rows(self.k, f"k := {self.k}")
        estimation.require_memory(self.k)
        outcomes = (
            estimation.run(self._start(points, estimation, number), self.max_iterations, self.tolerance)
            for number in range(1 if self.start.is_given else self.restarts)
        )
        best = max(outcomes, key=lambda outcome: round(outcome.likelihood, 9))
        labels, probabilities, likelihood = estimation.assign(best.gaussians)
        gaussians = best.gaussians if self.start.is_given else best.gaussians.take(renumber(labels, self.k))
        likelihood -= float(points.raw.extent.counts[axes] @ np.log(points.scaling.spreads[axes]))
        free = estimation.free_parameters(self.k)
        statistics = {
            "log_likelihood": likelihood,
            "aic": 2 * free - 2 * likelihood,
            "bic": free * log(points.count) - 2 * likelihood,
            "parameters": free,
            "iterations": best.iterations,
        }
        centres = np.tile(points.scaled.extent.means, (self.k, 1))
        centres[:, axes] = gaussians.means
        return Clusters(
            labels,
            lambda schema: Mixture(schema, points.scaling, axes, gaussians),
            points.scaling.undo(centres),
            statistics,
            list(self._warnings(points, estimation, best, gaussians)),
            {"probability": probabilities},
        )

    def _start(self, points: Points, estimation: Estimation, number: int) -> Gaussians:
        found = kmeans.fitted(
            points,
            self.k,
            init=self.start.among(points) if self.start.is_given else "kmeans++",
            restarts=1 if number else _FIRST_TRIALS,
            max_iterations=0 if self.start.is_given else 300,
            tolerance=_KMEANS_TOLERANCE,
            seed=self.seed + (number << 64),
        )
        return estimation.start(found.centres, found.labels)

    def _warnings(self, points: Points, estimation: Estimation, best: Outcome, gaussians: Gaussians) -> Iterator[str]:
        columns = points.space.numbers
        if unused := [column.name for axis, column in enumerate(columns) if axis not in estimation.axes]:
            yield f"left out, for lack of two distinct values: {listing(unused)}"
        if not best.has_converged:
            yield f"no convergence: the likelihood still rose in iteration {best.iterations:,}; raise max_iterations"
        # Given the columns before it, a column has little more variance than was added.
        is_flat = gaussians.steepness**2 * (10 * self.regularization * estimation.variances) >= 1
        is_empty = gaussians.weights * points.count < 1e-3
        for cluster in np.flatnonzero(is_empty)[:_SHOWN]:
            yield f"cluster {cluster} has no rows; lower k, or change init"
        for cluster in np.flatnonzero(is_flat.any(axis=1) & ~is_empty)[:_SHOWN]:
            names = listing(columns[axis].name for axis in estimation.axes[is_flat[cluster]])
            yield f"cluster {cluster} is constant or collinear in {names}, so the likelihood depends on regularization"


def _varying_axes(points: Points) -> Ints:
    """A column without spread would only add an arbitrary constant to the likelihood."""
    counts, _, least, greatest = points.raw.extent
    return np.flatnonzero(greatest > least if (greatest > least).any() else counts > 0)
