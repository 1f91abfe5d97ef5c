"""Finds k centres for each group. All go in step, so the statements are as many as the slowest group needs."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.clusters.centres.fitting import Partition, least_move
from dbmine.families.clusters.centres.ground import Ground
from dbmine.families.clusters.centres.options import Start
from dbmine.families.clusters.centres.warehouse.candidates import Candidates, draw_size
from dbmine.families.clusters.centres.warehouse.passes import Passes, TalliedRounds
from dbmine.points.clusters import Clusters
from dbmine.points.survey import scaled
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_PASSES_PER_HEAT = 2


@dataclass(frozen=True)
class Found:
    run: TalliedRounds
    former: Ints  # each cluster's place among the run's centres
    clusters: Clusters  # without labels

    @property
    def counts(self) -> Ints:
        return self.run.counts[self.former].astype(np.int64)


@dataclass(frozen=True)
class Fitting:
    job: Job
    passes: Passes
    k: int
    start: Start
    restarts: int
    max_iterations: int
    tolerance: float
    seed: int

    def found(self) -> dict[int, Found]:
        """For each group that has points."""
        trials = self._trials()
        contests = {group: self._contest(own) for group, own in trials.items()}
        for number in itertools.count(1):
            runs = [run for group in self._groups() for run in next(contests[group], ())]
            if not runs:
                break
            self.job.report(f"pass {number}")
            for run, records in zip(runs, self.passes.make("round", runs), strict=True):
                run.receive(records)
        return {group: self._numbered(best) for group, (best,) in trials.items()}

    def _groups(self) -> Iterator[int]:
        points = self.passes.survey.points
        return (group for group in self.job.each_group(len(points)) if points[group].count)

    def _trials(self) -> dict[int, list[TalliedRounds]]:
        grounds, starts, drawn = {}, {}, {}
        for group in self._groups():
            points = self.passes.survey.points[group]
            init, grounds[group] = self.start.among(points), Ground(scaled(points), (), 1.0, points.raw.has_gaps)
            points.require_rows(self.k, f"k := {self.k}")
            if not isinstance(init, str):
                starts[group] = [init]
            elif self.k == 1:
                starts[group] = [grounds[group].filled(grounds[group].rows.extent.means[None])]
            else:
                variance = least_move(points, points.raw.width)
                drawn[group] = Candidates(group, grounds[group], variance, self.k, self.seed)
        starts |= self._seeded(drawn)
        return {
            group: [TalliedRounds(self.passes, group, grounds[group], start) for start in own]
            for group, own in starts.items()
        }

    def _seeded(self, drawn: dict[int, Candidates]) -> dict[int, list[Floats]]:
        salts = np.random.default_rng(self.seed)
        while wanting := [candidates for candidates in drawn.values() if not candidates.is_enough]:
            self.job.report("drawing candidates")
            context = {"count": draw_size(self.k) + 1, "salt": salts.integers(1 << 31), "is_alone": len(wanting) == 1}
            found = self.passes.make("candidates", wanting, {"base": [own.base for own in wanting]}, **context)
            for candidates, records in zip(wanting, found, strict=True):
                candidates.receive(records)
        method = self.start.method
        return {group: drawn[group].starts(method, self.restarts) for group in self._groups() if group in drawn}

    def _contest(self, trials: list[TalliedRounds]) -> Iterator[list[TalliedRounds]]:
        """The runs that need each pass. As each costs a warehouse dear, the worse half of `trials` keeps leaving it."""
        least = least_move(self.passes.survey.points[trials[0].group], self.tolerance)
        steps = {trial: trial.steps(self.max_iterations, least) for trial in trials}
        for number in itertools.count(1):
            moving = [trial for trial in trials if next(steps[trial], None)]
            if moving:
                yield moving
            elif len(trials) == 1:
                return
            if number % _PASSES_PER_HEAT == 0:
                trials.sort(key=lambda trial: _roughly(trial.cost))
                del trials[(len(trials) + 1) // 2 :]

    def _numbered(self, run: TalliedRounds) -> Found:
        """From the largest cluster down, and those of one size in the order of their centres."""
        former = np.arange(self.k)
        if not self.start.is_given:
            extent = run.ground.rows.extent
            places = np.nan_to_num((run.centres - extent.least) / extent.units).round(9)
            former = np.lexsort([*places.T[::-1], -run.counts])
        partition = Partition.of(run, np.zeros(0, np.int8), self.max_iterations)
        return Found(run, former, partition.numbered(self.passes.survey.points[run.group], former))


def _roughly(cost: float) -> float:
    """Without the digits that depend on the order of a sum."""
    return float(f"{cost:.9g}")
