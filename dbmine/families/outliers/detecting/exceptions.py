"""Arning, Agrawal and Raghavan (1996), "A linear method for deviation detection in large databases".

Their technique tries sequences at random, for one in which the exceptions come late. With the variance as the
dissimilarity such a sequence can be had outright, by sorting the rows by what each adds to it.
"""

import copy
import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from dbmine.families.outliers.detecting.gross import with_gross
from dbmine.families.outliers.detecting.wording import from_levels, from_mean
from dbmine.kernels import smoothing
from dbmine.points.outliers import Verdict, beyond, exceeds, few, strongest
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints, Matrix
from dbmine.proximity.metric import Floats

_ONE_COLUMN_THRESHOLD = 8.0  # a smoothing factor is about z squared less 1, in variances
_MOST_SEQUENCES = 10
_LEAST_VARIANCE = 1e-290  # that has an inverse


class _Subset:
    """A set of points, which starts empty."""

    def __init__(self, history: Points, weights: Floats) -> None:
        starts = np.cumsum([0, *map(len, history.levels)])
        counts, means, squares = np.zeros((3, len(weights)))
        self.state = smoothing.State(counts, means, squares, weights, starts, np.zeros(starts[-1]))

    def take_in(self, rows: Matrix, is_wanted: NDArray[np.bool_]) -> None:
        for start, block in rows.blocks():
            self.join(block[is_wanted[start : start + len(block)]])

    def join(self, rows: Floats) -> Floats:
        """Adds the rows one by one. Returns the dissimilarity that each found, and its smoothing factor."""
        found = np.empty((2, len(rows)))
        smoothing.join(rows, self.state, found)
        return found

    @property
    def variances(self) -> Floats:
        return self.state.squares / np.maximum(self.state.counts, 1)

    def parts(self, rows: Floats) -> Floats:
        """What each value adds to the smoothing factor of its row, if that alone joins."""
        parts = np.empty(rows.shape)
        smoothing.fill_parts(rows, self.state, parts)
        return parts

    def factors(self, rows: Matrix) -> Floats:
        return np.concatenate(rows.map(lambda _, block: self.parts(block) @ np.ones(rows.width)))


def verdict(points: Points, history: Points, threshold: float | None) -> Verdict:
    history.job.require(32 * history.count, f"ordering {history.count:,} rows", "sample the source first")
    history.job.report("looking for exceptions")
    # Taking away a mean that a gross value has pulled far would round the others' differences away.
    scaling = replace(history.scaling, shifts=np.zeros(history.raw.width))
    past = scaling.of(history.raw)
    rest = _Subset(history, np.ones(past.width))
    rest.take_in(past, np.ones(past.count, np.bool_))
    varying, quarter = int(np.count_nonzero(rest.variances)) or 1, max(past.count // 4, 1)
    multiple = _ONE_COLUMN_THRESHOLD / math.sqrt(varying) if threshold is None else threshold
    most = min(quarter, few(past.count)) if threshold is None else quarter
    for _ in range(_MOST_SEQUENCES):
        variances = rest.variances
        if history.space.scale == "zscore":
            np.divide(1, variances, out=rest.state.weights, where=variances > _LEAST_VARIANCE)
        rest = _without_exceptions(history, past, rest, multiple, most)
        if not (rest.variances < variances / 2).any():
            break

    def score(rows: Points) -> Floats:
        return rest.factors(past if rows is history else scaling.of(rows.raw))

    def reasons(rows: Ints) -> list[str]:
        values = points.raw.take(rows)
        means, spreads = rest.state.means * scaling.spreads, np.sqrt(rest.variances) * scaling.spreads

        def fact(row: int, axis: int) -> str:
            if axis >= len(history.space.numbers):
                return from_levels(history, axis, values[row, axis])
            return from_mean(history, axis, float(values[row, axis]), float(means[axis]), float(spreads[axis]))

        return strongest(rest.parts(scaling.apply(values)), fact)

    cutoff = multiple * float(rest.variances @ rest.state.weights)
    found = Verdict(*beyond(points, history, score, cutoff, rises=threshold is None), reasons)
    return with_gross(found, points, history) if threshold is None else found


def _without_exceptions(history: Points, rows: Matrix, usual: _Subset, multiple: float, most: int) -> _Subset:
    """The sequence starts with rows like the `usual`. Only its `most` last can be exceptions, or need an order."""
    oddness = usual.factors(rows)
    is_late = exceeds(oddness, np.partition(oddness, -most - 1)[-most - 1])
    late = np.flatnonzero(is_late)
    rows.job.require(16 * len(late) * rows.width, f"holding {len(late):,} rows", "sample the source first")
    sequence = rows.take(late[np.argsort(oddness[late], kind="stable")])
    rest = _Subset(history, usual.state.weights)
    rest.take_in(rows, ~is_late)
    dissimilarities, factors = copy.deepcopy(rest).join(sequence)
    rest.join(sequence[: np.append(factors > multiple * dissimilarities, True).argmax()])
    return rest
