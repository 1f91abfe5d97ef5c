"""Lloyd's rounds over points that are here. Each keeps its label, and bounds that spare it most centres."""

import functools
from collections.abc import Callable

import numpy as np

from dbmine.families.clusters.centres.ground import Ground, Notes
from dbmine.families.clusters.centres.rounds import Rounds
from dbmine.kernels.centres import tallies
from dbmine.kernels.centres.assignment import add_drift, reassign
from dbmine.kernels.centres.costs import EXTRA_ROWS, fill_tiles, own_costs
from dbmine.kernels.lanes import LANES
from dbmine.points.clusters import Labels
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_MOST_TEAMS = 64


class Lloyd(Rounds):
    def __init__(self, ground: Ground, start: Floats, rounds: int = 0) -> None:
        super().__init__(ground, start, rounds)
        k, count, width = len(start), ground.rows.count, ground.rows.width
        self._members, self._teams = _teams(ground, start)
        team_count = int(self._teams.max()) + 1
        self._labels = Notes(ground.job, count, np.int32)
        self._margins = Notes(ground.job, count, np.float32, team_count)
        self._tiles = np.empty((len(self._members) // LANES, width + EXTRA_ROWS, LANES))
        self._drift = np.zeros((k, team_count))
        self._tallies = np.zeros((len(ground.shares), k, ground.starts[-1]))
        self.tally = self._tallies[0]

    def sequel(self) -> "functools.partial[Lloyd]":
        """What goes on from here on a ground, and holds none of this run's memory. A last round is run again."""
        return functools.partial(Lloyd, start=self.centres, rounds=self.rounds - self.is_settled)

    def labels(self) -> Labels:
        labels = np.empty(self.ground.rows.count, np.min_scalar_type(-len(self.centres) - 1))
        for span in (span for spans in self.ground.shares for span in spans):
            labels[span] = self._labels.read(span)
        return labels

    def _assign(self, is_first: bool) -> int:
        ground = self.ground
        fill_tiles(self.centres, self._members, self._tiles)
        state = (is_first, self.centres, self._tiles, self._teams, self._drift, ground.measure, ground.starts)

        def work(share: int, span: slice, block: Floats) -> int:
            labels, margins = self._labels.read(span), self._margins.read(span)
            moved = reassign(block, labels, margins, *state, self._tallies[share], ground.job.stop)
            self._labels.write_back(span, labels)
            self._margins.write_back(span, margins)
            return moved

        moved = sum(ground.sweep(work))
        self._empty = tallies.pool(self._tallies)
        return moved

    def _recentre(self) -> float:
        move = super()._recentre()
        add_drift(self._moves, self._teams, self._drift)
        return move

    def _recount(self) -> bool:
        """Tallies afresh, as a huge value leaves rounding behind when it goes."""
        measure, starts = self.ground.measure, self.ground.starts
        self._tallies[:] = 0

        def work(share: int, span: slice, block: Floats) -> None:
            tallies.count_in(block, self._labels.read(span), 1.0, self.centres, measure, starts, self._tallies[share])

        self.ground.sweep(work)
        tallies.pool(self._tallies)
        return super()._recount()

    def _furthest(self) -> tuple[float, Callable[[int], None]]:
        cost, row = self.ground.greatest(self._costs_of_free_points)
        return cost, lambda label: self._found(label, np.array([row]), -np.inf)

    def _costs_of_free_points(self, span: slice, block: Floats) -> Floats:
        return own_costs(block, self._labels.read(span), self.centres, self.ground.measure)

    def _found(self, label: int, rows: Ints, margin: float) -> None:
        """Starts an empty cluster anew, with its centre on the first of these rows."""
        points, old = self.ground.rows.take(rows), self.centres[label : label + 1].copy()
        self.centres[label], self.tally[label], self._moves[:] = self.ground.filled(points[0]), 0, 0
        self._moves[label] = own_costs(old, np.full(1, label, np.int32), self.centres, self.ground.measure)[0]
        add_drift(self._moves, self._teams, self._drift)
        self._place(rows, points, np.full(len(rows), label, np.int32), margin)

    def _place(self, rows: Ints, points: Floats, labels: Labels, margin: float) -> None:
        """With a margin of infinity they stay there, and with minus that they are measured in the next round."""
        for own, sign in ((self._labels.take(rows), -1.0), (labels, 1.0)):
            tallies.count_in(points, own, sign, self.centres, self.ground.measure, self.ground.starts, self.tally)
        self._labels.put(rows, labels)
        self._margins.put(rows, np.full((len(rows), 1), margin, np.float32))


def _teams(ground: Ground, centres: Floats) -> tuple[Ints, Ints]:
    """The centre in each lane of the tiles, and the team of each centre. Wide points are worth more bounds."""
    k, width = centres.shape
    most = min(max(int(ground.job.free_memory / 16 / ground.rows.count), 1), _MOST_TEAMS)
    tiles = 1 if width >= 64 else 4 if width < 8 or k <= 4 * LANES else 2
    count = min(-(-k // (LANES * tiles)), most)
    size = -(-k // (count * LANES)) * LANES
    members, teams, left = np.full((-(-k // size), size), -1), np.zeros(k, np.int64), np.arange(k)

    def costs(centre: int) -> Floats:
        return own_costs(centres[left], np.full(len(left), centre, np.int32), centres, ground.measure)

    for team, own in enumerate(members):
        if len(left) > size:  # one at the rim, and those nearest to it
            left = left[np.argsort(costs(left[costs(left[0]).argmax()]), kind="stable")]
        own[: len(left)], teams[left[:size]], left = np.sort(left[:size]), team, left[size:]
    return members.ravel(), teams
