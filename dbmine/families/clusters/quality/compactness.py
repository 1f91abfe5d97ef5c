"""How alike the members of each cluster are."""

import math
from collections.abc import Iterator

import numpy as np

from dbmine.points.clusters import Clusters, Labels
from dbmine.points.points import Points
from dbmine.proximity.matrix import Matrix
from dbmine.proximity.metric import Floats, Term

ACUITY = 0.1


def sse(points: Points, labels: Labels) -> float:
    """The sum of the squared distances from the points to their clusters' means and modes."""

    def squares(members: Matrix) -> float:
        centre = members.extent.means.copy()
        for axis in np.flatnonzero((points.metric.terms != Term.DIFFERENCE) & ~np.isnan(centre)).tolist():
            values, counts = _tally(members, axis)
            centre[axis] = values[counts.argmax()]

        def of_block(_: int, block: Floats) -> float:
            distances = points.metric.between(centre[None], block)
            return float(np.square(distances[np.isfinite(distances)]).sum())

        return sum(members.map(of_block))

    return sum(map(squares, _clusters(*_sorted(points.scaled, labels))))


def category_utility(points: Points, labels: Labels, acuity: float | None = None) -> float:
    """How many more values one guesses right by knowing a point's cluster, divided by the number of clusters.

    Categories follow Fisher (1987), "Knowledge acquisition via incremental conceptual clustering", and numbers
    Gennari, Langley and Fisher (1989), "Models of incremental concept formation". Numbers count in standard deviations
    unless they are unscaled, and none is below `acuity`, which by default is a tenth of its column's.
    """
    width = len(points.space.numbers)
    spreads = points.raw.deviations[1][:width]
    units = np.where((spreads > 0) & (points.space.scale != "none"), spreads, 1)
    floors = acuity or ACUITY * np.where(spreads > 0, spreads / units, 1)

    def right_guesses(rows: Matrix) -> Floats:
        numbers = 1 / (2 * math.sqrt(math.pi) * np.maximum(rows.deviations[1][:width] / units, floors))
        tallies = (_tally(rows, axis)[1] for axis in range(width, rows.width))
        chances = np.append(numbers, [np.square(counts / counts.sum()).sum() for counts in tallies])
        return np.where(rows.extent.counts > 0, chances * rows.extent.counts, 0)

    members, sizes = _sorted(points.raw, labels)
    gains = sum(map(right_guesses, _clusters(members, sizes))) - right_guesses(members)
    return float((gains / np.maximum(members.extent.counts, 1)).sum()) / len(sizes)


def _sorted(rows: Matrix, labels: Labels) -> tuple[Matrix, list[int]]:
    counts = Clusters(labels).counts()
    return rows.sorted(labels, counts), counts[counts > 0].tolist()


def _clusters(members: Matrix, sizes: list[int]) -> Iterator[Matrix]:
    return (members.part(end - size, end) for size, end in zip(sizes, np.cumsum(sizes).tolist(), strict=True))


def _tally(rows: Matrix, axis: int) -> tuple[Floats, Floats]:
    """The values that a column has, ascending, and how often."""
    found = rows.map(lambda _, block: np.unique(block[~np.isnan(block[:, axis]), axis], return_counts=True))
    values, counts = map(np.concatenate, zip(*found, strict=True))
    distinct, places = np.unique(values, return_inverse=True)
    return distinct, np.bincount(places, counts).astype(float)
