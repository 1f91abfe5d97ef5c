"""The distances among a group's points, for methods that need no more: measured, or given by the user."""

import abc
from dataclasses import dataclass

import numpy as np

from dbmine.core.jobs import Job
from dbmine.points.points import Points
from dbmine.points.sampling import content_order
from dbmine.points.shortages import TooFewPointsError, require_rows
from dbmine.proximity.matrix import Ints, Matrix
from dbmine.proximity.metric import Floats, targets

_TERMS_PER_TASK = 1 << 23
_TILE = 256
_WORTH_MIRRORING = 16  # from this many columns on, copying a distance is quicker than measuring it


class Pairs(abc.ABC):
    job: Job
    count: int

    @abc.abstractmethod
    def square(self, remedy: str) -> Floats:
        """All distances, which the caller may use up. A pair that cannot be compared gets the greatest of the rest."""

    @abc.abstractmethod
    def among(self, places: Ints) -> "Pairs": ...

    @abc.abstractmethod
    def nearest(self, places: Ints) -> tuple[Ints, Floats]:
        """For each point: which of these is the first of the nearest, and how far it is."""

    @abc.abstractmethod
    def content_order(self) -> Ints:
        """The points in an order that does not depend on that of the source's rows."""

    def require_rows(self, k: int) -> None:
        require_rows(self.count, k, f"k := {k}")

    def require_distinct(self, k: int, found: int) -> None:
        if found < k:
            raise TooFewPointsError(found, k, " (rows at distance 0 count as one)")


@dataclass(eq=False)
class Measured(Pairs):
    points: Points
    rows: Matrix  # scaled: all of the points, or some

    def __post_init__(self) -> None:
        self.job, self.count = self.rows.job, self.rows.count

    def square(self, remedy: str) -> Floats:
        matrix = new_square(self.job, self.count, remedy)
        rows, metric = self.rows.whole(remedy), self.points.metric
        columns, step = targets(rows), max(_TERMS_PER_TASK // rows.size, _TILE)

        def fill(start: int) -> None:
            own = slice(start, start + step)
            if self.rows.width < _WORTH_MIRRORING:
                metric.fill(rows[own], columns, 0, matrix[own])
                return
            for first in range(start, self.count, _TILE):
                tile = np.empty((len(rows[own]), min(_TILE, self.count - first)))
                metric.fill(rows[own], columns, first, tile)
                matrix[own, first : first + _TILE], matrix[first : first + _TILE, own] = tile, tile.T

        self.job.report("measuring distances")
        self.job.map(fill, range(0, self.count, step))
        np.fill_diagonal(matrix, 0)
        return _capped(self.job, matrix) if metric.has_gaps or not metric.weights.all() else matrix

    def among(self, places: Ints) -> Pairs:
        return Measured(self.points, Matrix.of(self.job, self.rows.take(places)))

    def nearest(self, places: Ints) -> tuple[Ints, Floats]:
        chosen, labels, distances = self.rows.take(places), np.empty(self.count, np.int64), np.empty(self.count)

        def work(start: int, block: Floats) -> None:
            own = slice(start, start + len(block))
            labels[own], distances[own] = _least(self.points.metric.between(chosen, block))

        self.rows.map(work)
        return labels, distances

    def content_order(self) -> Ints:
        return content_order(self.points)


@dataclass(eq=False)
class Given(Pairs):
    job: Job
    matrix: Floats  # with infinity for a pair that cannot be compared

    def __post_init__(self) -> None:
        self.count = len(self.matrix)

    def square(self, remedy: str) -> Floats:
        matrix = new_square(self.job, self.count, remedy)
        matrix[:] = self.matrix
        return _capped(self.job, matrix)

    def among(self, places: Ints) -> "Given":
        matrix = new_square(self.job, len(places), "give fewer ids")
        for row, place in zip(matrix, places.tolist(), strict=True):
            self.matrix[place].take(places, out=row)
        return Given(self.job, matrix)

    def nearest(self, places: Ints) -> tuple[Ints, Floats]:
        return _least(self.matrix[places])

    def content_order(self) -> Ints:
        return np.arange(self.count)


def new_square(job: Job, count: int, remedy: str) -> Floats:
    job.require(8 * count**2, f"the distances among {count:,} rows", remedy)
    matrix = np.empty((count, count))
    job.hold(matrix, matrix.nbytes)
    return matrix


def _least(distances: Floats) -> tuple[Ints, Floats]:
    least = distances.min(axis=0)
    return (distances == least).argmax(axis=0), least


def _capped(job: Job, matrix: Floats) -> Floats:
    parts = np.array_split(matrix, matrix.size // _TERMS_PER_TASK + 1)
    if max(job.map(np.max, parts)) == np.inf:
        greatest = max(job.map(lambda part: part.max(initial=0, where=part < np.inf), parts))
        job.map(lambda part: np.minimum(part, greatest or 1, out=part), parts)
    return matrix
