"""Liu, Ting and Zhou (2008), "Isolation forest"."""

import numpy as np

from dbmine.families.outliers.detecting.wording import departures
from dbmine.kernels import isolation
from dbmine.points.outliers import Verdict, beyond
from dbmine.points.points import Points
from dbmine.points.sampling import content_order
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_USUAL_CUTOFF = 0.6


def average_path(sizes: Floats) -> Floats:
    """The paper's c(n): the mean depth at which a random tree isolates one of so many points."""
    many = np.maximum(sizes, 2)
    return np.where(sizes > 2, 2 * (np.log(many - 1) + np.euler_gamma - (many - 1) / many), np.maximum(sizes - 1, 0))


class Forest:
    def __init__(self, history: Points, trees: int, sample_size: int, seed: int) -> None:
        self._history, job = history, history.job
        size = min(sample_size, history.count)
        leaves = 1 << (size - 1).bit_length()
        needed = trees * (64 * leaves + 8 * size * (2 * history.raw.width + 4))
        job.require(needed, f"{trees:,} trees of {size:,} rows", "lower trees or sample_size")
        job.report("growing trees")
        self._ranks = list(map(_ranks, history.level_counts))
        chance, order = np.random.default_rng(seed), content_order(history)
        drawn = np.concatenate([chance.choice(history.count, size, replace=False) for _ in range(trees)])
        samples = self._ranked(history.raw.take(order[drawn])).reshape(trees, size, -1)
        draws, averages = chance.random((trees, leaves, 2)), average_path(np.arange(size + 1.0))
        self._trees = isolation.Trees(np.zeros((trees, leaves), np.uint32), *np.zeros((4, trees, leaves)))
        isolation.grow(samples, draws, averages, self._trees, job.stop)
        self._usual_length = trees * averages[size]

    def verdict(self, points: Points, threshold: float | None) -> Verdict:
        def reasons(rows: Ints) -> list[str]:
            values, raw = points.raw.take(rows), self._history.raw
            parts = np.zeros(values.shape)
            isolation.blame(self._ranked(values), self._trees, parts, points.job.stop)
            return departures(self._history, values, parts, raw.extent.means, raw.deviations[1])

        cutoff = _USUAL_CUTOFF if threshold is None else threshold
        return Verdict(*beyond(points, self._history, self._scores, cutoff, rises=threshold is None), reasons)

    def _scores(self, points: Points) -> Floats:
        lengths = np.zeros(points.count)

        def measure(start: int, block: Floats) -> None:
            isolation.add_lengths(
                self._ranked(block), self._trees, lengths[start : start + len(block)], points.job.stop
            )

        points.raw.map(measure)
        lengths /= -self._usual_length
        return np.exp2(lengths, out=lengths)

    def _ranked(self, rows: Floats) -> Floats:
        rows = rows.copy() if self._ranks else rows
        for axis, ranks in enumerate(self._ranks, len(self._history.space.numbers)):
            rows[:, axis] = ranks[np.nan_to_num(rows[:, axis], nan=-1).astype(np.intp)]
        return rows


def _ranks(counts: Ints) -> Floats:
    """Of each level, and last of a gap. One that no row has is infinite."""
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.append(np.where(counts > 0, ranks, np.inf), np.nan)
