"""The centres to start from, found among a few weighted points that stand for a group's rows.

Each pass draws many points in proportion to their costs, as in Bahmani, Moseley, Vattani, Kumar and Vassilvitskii,
"Scalable k-means++" (VLDB 2012). Here it measures against k seeds and not against all earlier candidates, and a
candidate's weight needs no pass: it follows from its chance, as in Duffield, Lund and Thorup, "Priority sampling for
estimation of arbitrary subset sums" (2007).
"""

from collections.abc import Sequence

import numpy as np

from dbmine.families.clusters.centres.ground import Ground
from dbmine.families.clusters.centres.warehouse.passes import Record
from dbmine.kernels.centres.costs import own_costs
from dbmine.points.shortages import TooFewPointsError
from dbmine.proximity.metric import Floats

_PER_CLUSTER, _FEWEST = 20, 100
_MOST_DRAWS = 6
_TRIES = 7  # for each seed
_MOST_ROUNDS = 30


def draw_size(k: int) -> int:
    return max(_PER_CLUSTER * k, _FEWEST)


class Candidates:
    """A draw weighs a row by its cost at `centres`, plus `base`. The first is so half by cost and half even."""

    def __init__(self, group: int, ground: Ground, variance: float, k: int, seed: int) -> None:
        self.group, self.centres, self.base = group, np.nan_to_num(ground.rows.extent.means[None]), variance or 1.0
        self.is_enough = False
        self._ground, self._k, self._seed = ground, k, seed
        self._copies: dict[tuple[float, ...], int] = {}  # by point, with infinity for a gap
        self._draws: list[tuple[Floats, float, float]] = []  # centres, base, and the highest priority that was left

    def receive(self, records: Sequence[Record]) -> None:
        """One more than `draw_size`, unless there are no more. Draws go on for as long as they halve the cost."""
        records, size = sorted(records, key=lambda record: -record["priority"]), draw_size(self._k)
        threshold = records[size]["priority"] if len(records) > size else 0.0
        self._draws.append((self.centres, self.base, threshold))
        for record in records[:size]:
            if record["priority"]:
                self._copies[tuple(np.inf if x is None else x for x in record["point"])] = record["copies"]
        self._weigh()
        before, self.base = self._cost(self.centres), 0.0
        self.centres = self._settled(self._spread_out(np.random.default_rng([self._seed, 0])))
        has_gained = len(self._draws) == 1 or self._cost(self.centres) < before / 2
        self.is_enough = not (threshold and has_gained and len(self._draws) < _MOST_DRAWS)

    def starts(self, method: str, restarts: int) -> list[Floats]:
        """Those that differ, each moved as far as the candidates tell."""
        found: dict[frozenset[bytes], Floats] = {}
        for number in range(restarts):
            self._ground.job.report(f"start {number + 1} of {restarts}")
            chance = np.random.default_rng([self._seed, number])
            seeds = self._at_random(chance) if method == "random" else self._spread_out(chance)
            if len(seeds) < self._k:
                raise TooFewPointsError(len(seeds), self._k)
            start = self._settled(seeds)
            found.setdefault(frozenset(map(bytes, start)), start)
        return list(found.values())

    def _weigh(self) -> None:
        """A point stands for its copies, over its chance to be in any of the draws."""
        points, copies = map(np.array, zip(*sorted(self._copies.items()), strict=True))
        self._points, missed = np.where(np.isinf(points), np.nan, points), np.ones(len(points))
        for centres, base, threshold in self._draws:
            weights = copies * (self._costs(centres).min(axis=0) + base)
            missed *= 1 - (np.minimum(weights, threshold) / threshold if threshold else weights > 0)
        self._weights = copies / np.maximum(1 - missed, copies / self._ground.rows.count)

    def _costs(self, centres: Floats) -> Floats:
        """A row for each centre."""
        labels, measure = np.zeros(len(self._points), np.int32), self._ground.measure
        return np.array([own_costs(self._points, labels, centre[None], measure) for centre in centres])

    def _cost(self, centres: Floats) -> float:
        return float(self._costs(centres).min(axis=0) @ self._weights)

    def _drawn(self, weights: Floats, count: int, chance: np.random.Generator, *, repeats: bool = True) -> Floats:
        return self._ground.filled(self._points[chance.choice(len(weights), count, repeats, weights / weights.sum())])

    def _at_random(self, chance: np.random.Generator) -> Floats:
        return self._drawn(self._weights, min(self._k, len(self._points)), chance, repeats=False)

    def _spread_out(self, chance: np.random.Generator) -> Floats:
        """Greedy k-means++. It gives fewer than k if there are no more distinct points."""
        seeds = self._drawn(self._weights, 1, chance)
        (nearest,) = self._costs(seeds)
        while len(seeds) < self._k and nearest.any():
            tried = self._drawn(self._weights * nearest, _TRIES, chance)
            left = np.minimum(self._costs(tried), nearest)
            totals = left @ self._weights
            best = np.argmax(totals <= totals.min() * (1 + 1e-12))  # rounding must not choose between equals
            seeds, nearest = np.vstack([seeds, tried[best]]), left[best]
        return seeds

    def _settled(self, centres: Floats) -> Floats:
        """Each at the weighted mean of the candidates that are nearest to it."""
        known, values = ~np.isnan(self._points) * self._weights[:, None], np.nan_to_num(self._points)
        for _ in range(_MOST_ROUNDS):
            members = self._costs(centres).argmin(axis=0) == np.arange(len(centres))[:, None]
            weights = members @ known
            former, centres = centres, np.divide(members @ (known * values), weights, centres.copy(), where=weights > 0)
            if (centres == former).all():
                break
        return centres
