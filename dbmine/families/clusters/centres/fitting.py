"""Finds k centres: the best of several runs of Lloyd's rounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dbmine.families.clusters.centres import seeding
from dbmine.families.clusters.centres.ground import Ground
from dbmine.families.clusters.centres.links import Links
from dbmine.families.clusters.centres.lloyd import Lloyd
from dbmine.families.clusters.centres.rounds import Rounds
from dbmine.points.clusters import Clusters, Exemplars, Labels, renumber
from dbmine.points.points import Points
from dbmine.points.shortages import TooFewPointsError
from dbmine.proximity.metric import Floats, Term

_TRIAL_TOLERANCE = 1e-4
# Between these many values, threads take a run each. Below, the GIL is the limit; above, they share each round.
_SIDE_BY_SIDE = range(1 << 13, 1 << 19)


@dataclass(frozen=True)
class Partition:
    centres: Floats  # scaled, and without gaps. Of equally near ones a point has the first.
    labels: Labels  # places among the centres, of the narrowest type
    cost: float  # the sum of squared distances, over the values that the points have
    rounds: int
    is_settled: bool  # whether the centres are their points' means and modes
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, run: Rounds, labels: Labels, max_iterations: int) -> "Partition":
        return cls(run.centres, labels, run.cost, run.rounds, run.is_settled, _warnings(run, max_iterations))

    def clusters(self, points: Points, *, keeps_order: bool = False, **statistics: float) -> Clusters:
        """It renumbers the labels in place, unless it `keeps_order`."""
        k = len(self.centres)
        return self.numbered(points, np.arange(k) if keeps_order else renumber(self.labels, k), **statistics)

    def numbered(self, points: Points, former: NDArray[np.intp], **statistics: float) -> Clusters:
        """`former` has each cluster's place among the centres."""
        centres = np.where(points.raw.extent.counts > 0, points.scaling.undo(self.centres[former]), np.nan)
        model = Exemplars(self.centres, np.argsort(former))
        statistics = {"cost" if points.levels else "sse": self.cost, "iterations": self.rounds, **statistics}
        return Clusters(self.labels, model, None if self.is_settled else centres, statistics, self.warnings)


def fitted(
    points: Points,
    k: int,
    *,
    init: str | Floats = "kmeans++",
    restarts: int = 10,
    max_iterations: int = 1000,
    tolerance: float = 0.0,
    seed: int = 0,
    gamma: float = 1.0,
    links: Links | None = None,
) -> Partition:
    """k-means of `points.scaled`, where an unlike category costs `gamma`. `init` may be scaled centres.

    Several runs are compared at a loose tolerance, and the best goes on to the one that is asked for.
    """
    points.require_rows(k, f"k := {k}")
    job, rows = points.job, points.scaled
    ground = Ground(rows, [len(texts) for texts in points.levels], gamma, points.raw.has_gaps)
    job.require(8 * k * (len(ground.shares) + 4) * int(ground.starts[-1]), f"the tallies of {k:,} clusters", "lower k")
    if not isinstance(init, str) or init == "cao" or k == 1:
        restarts = 1

    begin: Callable[[Ground, Floats], Lloyd] = Lloyd
    if links:
        from dbmine.families.clusters.centres.constraints import Units  # which takes scipy in

        begin = Units(links, points, k).begin

    def run(ground: Ground, number: int, least: float) -> Lloyd:
        chance = np.random.default_rng([seed, number])
        start = seeding.METHODS[init](ground, k, chance) if isinstance(init, str) else ground.filled(init)
        if len(start) < k:
            raise TooFewPointsError(len(start), k)
        return begin(ground, start).run(max_iterations, least)

    job.report("moving the centres")
    last = least_move(points, tolerance)
    if restarts == 1:
        best = run(ground, 0, last)
    else:
        is_side_by_side = rows.array is not None and not links and rows.count * rows.width in _SIDE_BY_SIDE
        loose, trials = (
            least_move(points, max(tolerance, _TRIAL_TOLERANCE)),
            _serial(ground) if is_side_by_side else ground,
        )

        def trial(number: int) -> tuple[float, Callable[[Ground], Lloyd]]:
            job.report(f"run {number + 1} of {restarts}")
            lloyd = run(trials, number, loose)
            return lloyd.cost, lloyd.sequel()

        found = job.map(trial, range(restarts)) if is_side_by_side else [*map(trial, range(restarts))]
        lowest = min(cost for cost, _ in found)
        best = next(sequel for cost, sequel in found if cost <= lowest * (1 + 1e-12))(ground)
        best.run(max_iterations, last)
    return Partition.of(best, best.labels(), max_iterations)


def least_move(points: Points, tolerance: float) -> float:
    return tolerance * float(np.mean(_spreads(points) ** 2)) if tolerance and points.space.numbers else 0.0


def weigh_categories(points: Points, gamma: float | None) -> float:
    """Has the points' metric count an unlike category as `gamma`, by default as Huang suggests, and returns that."""
    if gamma is None:
        spreads = _spreads(points)
        gamma = float(spreads.mean()) / 2 if spreads.any() else 1.0
    weights = np.where(points.metric.terms == Term.MISMATCH, gamma, 1.0) * (points.metric.weights > 0)
    points.metric = replace(points.metric, weights=weights)
    return gamma


def _spreads(points: Points) -> Floats:
    """The standard deviation of each scaled number."""
    return (points.raw.deviations[1] / points.scaling.spreads)[: len(points.space.numbers)]


def _serial(ground: Ground) -> Ground:
    serial = replace(ground, is_serial=True)
    _ = serial.usual  # which takes all threads to find
    return serial


def _warnings(run: Rounds, max_iterations: int) -> tuple[str, ...]:
    if run.is_settled or run.rounds < max_iterations:
        return ()
    return (f"no convergence: rows still changed clusters in iteration {max_iterations:,}; raise max_iterations",)
