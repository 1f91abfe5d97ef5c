"""The passes that measure a warehouse's points against centres, and Lloyd's rounds made of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Tallies
from dbmine.families.clusters.centres.ground import Ground
from dbmine.families.clusters.centres.rounds import Rounds
from dbmine.kernels.centres import tallies
from dbmine.points.survey import Survey
from dbmine.proximity.metric import Floats

Record = dict[str, Any]
_VANISHING = 1e-100  # of a column's range


class Placed(Protocol):
    group: int
    centres: Floats  # scaled


@dataclass(frozen=True)
class Passes:
    warehouse: Tallies
    survey: Survey

    def make(
        self, name: str, runs: Sequence[Placed], also: Mapping[str, list[float]] | None = None, **context: object
    ) -> list[list[Record]]:
        """Each run's rows of a template in sql/points/warehouse/. `also` has more columns for its table `runs`."""
        k, scalings = max(len(run.centres) for run in runs), [self.survey.points[run.group].scaling for run in runs]
        table = {
            "run": range(len(runs)),
            "group_id": [run.group for run in runs],
            "shifts": [scaling.shifts for scaling in scalings],
            "spreads": [scaling.spreads for scaling in scalings],
            "centres": [np.resize(run.centres, k * run.centres.shape[1]) for run in runs],  # too few are repeated
            **(also or {}),
        }
        context |= {**self.survey.context, "k": k}
        found: list[list[Record]] = [[] for _ in runs]
        for record in self.warehouse.fetch(f"points/warehouse/{name}.sql", context, runs=pa.table(table)).to_pylist():
            found[record["run"]].append(record)
        return found


class TalliedRounds(Rounds):
    """At each pause of its `steps` it must `receive` a pass. No label is kept, so the tally tells if a point moved."""

    def __init__(self, passes: Passes, group: int, ground: Ground, start: Floats) -> None:
        super().__init__(ground, start)
        self.group, self._passes = group, passes
        self.tally = self._before = np.zeros((len(start), ground.starts[-1]))
        self._outermost: list[Record] = []

    def receive(self, records: Sequence[Record]) -> None:
        self._before, self.tally = self.tally, np.zeros_like(self.tally)
        for record in records:
            self.tally[record["label"] - 1, : len(record["tally"])] = record["tally"]
        self.cost = float(self.tally[:, tallies.COST].sum())

    def _assign(self, is_first: bool) -> int:
        self._empty = int(np.count_nonzero(self.counts == 0))
        return int((self.counts != self._before[:, tallies.COUNT]).any() or not self._recount())

    def _recentre(self) -> float:
        move, extent = super()._recentre(), self.ground.rows.extent
        # A mean of zeros loses only some digits of its error in a round, until PostgreSQL refuses to square it.
        self.centres[np.abs(self.centres) < _VANISHING * (extent.greatest - extent.least)] = 0
        return move

    def _furthest(self) -> tuple[float, Callable[[int], None]]:
        if not self._outermost:  # one pass finds a point for each empty cluster
            (self._outermost,) = self._passes.make("furthest", [self], count=self._empty)
            self._outermost.sort(key=lambda record: record["place"])
        record, ground = self._outermost.pop(0), self.ground

        def found(label: int) -> None:
            point = np.array([record["point"]], float)
            self.centres[label] = ground.filled(point[0])
            for own, sign in ((record["label"] - 1, -1.0), (label, 1.0)):
                labels = np.full(1, own, np.int32)
                tallies.count_in(point, labels, sign, self.centres, ground.measure, ground.starts, self.tally)

        return record["cost"], found
