"""Lloyd's rounds: each point goes to its nearest centre, and each centre to the middle of its points.

This decides when they end and what becomes of an empty cluster, wherever the points are.

Lloyd, "Least squares quantization in PCM" (1982). With categories the middle is the mode, as in Huang, "Extensions to
the k-means algorithm for clustering large data sets with categorical values" (1998).
"""

import abc
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np

from dbmine.families.clusters.centres.ground import Ground
from dbmine.kernels.centres import tallies
from dbmine.points.shortages import TooFewPointsError
from dbmine.proximity.metric import Floats

_ROUNDING = 1e-18  # of a cluster's mean cost


class Rounds(abc.ABC):
    tally: Floats  # a row for each cluster, as kernels/centres/tallies.py lays it out

    def __init__(self, ground: Ground, start: Floats, rounds: int = 0) -> None:
        self.ground, self.centres = ground, start.copy()
        self.rounds, self.is_settled, self.cost = rounds, False, np.inf
        self._moves, self._empty = np.zeros(len(start)), 0

    def run(self, most_rounds: int, least_move: float) -> Self:
        """Until no point moves, or the centres' squared moves add up to no more than `least_move`."""
        for _ in self.steps(most_rounds, least_move):
            pass
        return self

    def steps(self, most_rounds: int, least_move: float) -> Iterator[Self]:
        """The same, with a pause before the points are assigned, so that many runs can share that pass."""
        yield self
        self._assign(is_first=True)
        while self.rounds < most_rounds:
            self.rounds += 1
            for label in np.flatnonzero(self.counts == 0).tolist() if self._empty else ():
                self._refill(label)
            move = self._recentre()
            yield self
            moved = self._assign(is_first=False)
            if self._empty:
                continue
            if not moved and self._recount():
                self.is_settled = True
                return
            if moved and move <= least_move:
                break
        self._recount()

    @property
    def counts(self) -> Floats:
        return self.tally[:, tallies.COUNT]

    @abc.abstractmethod
    def _assign(self, is_first: bool) -> int:
        """Brings the tally and the count of empty clusters up to date. Gives 0 if no point has moved."""

    @abc.abstractmethod
    def _furthest(self) -> tuple[float, Callable[[int], None]]:
        """The highest cost of a point, and what makes that point a cluster of its own under a label."""

    def _recentre(self) -> float:
        return tallies.recentre(self.tally, self.ground.measure, self.ground.starts, self.centres, self._moves)

    def _recount(self) -> bool:
        """Takes the cost from a tally that is fresh. Says whether the centres stand."""
        costs = self.tally[:, tallies.COST]
        self.cost = float(costs.sum())
        tallies.recentre(self.tally.copy(), self.ground.measure, self.ground.starts, self.centres.copy(), self._moves)
        return bool((self._moves * self.counts <= _ROUNDING * costs).all())

    def _refill(self, label: int) -> None:
        """An empty cluster takes the point that is furthest from its centre."""
        cost, found = self._furthest()
        if cost <= 0:
            raise TooFewPointsError(int(np.count_nonzero(self.counts)), len(self.centres))
        found(label)
