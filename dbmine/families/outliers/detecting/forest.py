"""Liu, Ting and Zhou (2008), "Isolation forest"."""

import functools

import numpy as np

from dbmine.families.outliers.detecting.gross import with_gross
from dbmine.families.outliers.detecting.wording import from_levels, span
from dbmine.kernels import isolation
from dbmine.points.outliers import Verdict, beyond, strongest
from dbmine.points.points import Points
from dbmine.points.sampling import content_order
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_USUAL_CUTOFF = 0.6
_MIDDLE = (0.05, 0.5, 0.95)
_FAR = 3  # a value so many widths from the middle 90% is named, though another may have isolated its row first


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
        self._samples = self._ranked(history.raw.take(order[drawn]))
        draws, averages = chance.random((trees, leaves, 2)), average_path(np.arange(size + 1.0))
        self._trees = isolation.Trees(np.zeros((trees, leaves), np.uint32), *np.zeros((4, trees, leaves)))
        isolation.grow(self._samples.reshape(trees, size, -1), draws, averages, self._trees, job.stop)
        self._usual_length = trees * averages[size]

    def verdict(self, points: Points, threshold: float | None) -> Verdict:
        cutoff = _USUAL_CUTOFF if threshold is None else threshold
        scores, is_outlier = beyond(points, self._history, self._scores, cutoff, rises=threshold is None)
        verdict = Verdict(scores, is_outlier, lambda rows: self._reasons(points.raw.take(rows)))
        return with_gross(verdict, points, self._history) if threshold is None else verdict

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
        return self._history.recoded(rows, self._ranks)

    def _reasons(self, values: Floats) -> list[str]:
        history, parts = self._history, np.zeros(values.shape)
        isolation.blame(self._ranked(values), self._trees, parts, history.job.stop)
        parts[np.isnan(values)] = 0
        most = parts.max(axis=1)
        for axis in range(len(history.space.numbers)):
            (low, _, high), own, blame = self._middles[axis], values[:, axis], parts[:, axis]
            blame[(own >= low) & (own <= high) & (blame < most)] = 0  # these only happened to be on the path
            is_far = np.maximum(low - own, own - high) > (_FAR * (high - low) or np.inf)
            blame[is_far] = np.maximum(blame, most / 2)[is_far]

        usual = functools.cache(self._usual)

        def fact(row: int, axis: int) -> str:
            if axis >= len(history.space.numbers):
                return from_levels(history, axis, values[row, axis])
            return f"{history.fact(axis, values[row, axis])} against {usual(axis)}"

        return strongest(parts, fact)

    @functools.cached_property
    def _middles(self) -> list[list[float]]:
        """Each number's median between the ends of its middle 90%, among the samples. A mean would follow outliers."""
        columns = (values[~np.isnan(values)] for values in self._samples.T[: len(self._history.space.numbers)])
        return [np.quantile(own, _MIDDLE, method="nearest").tolist() if len(own) else [np.nan] * 3 for own in columns]

    def _usual(self, axis: int) -> str:
        low, middle, high = self._middles[axis]
        typical = self._history.shown(axis, middle, rounded=low < high, spread=high - low)
        return f"a typical {typical}" + (f" (mostly {span(self._history, axis, low, high)})" if low < high else "")


def _ranks(counts: Ints) -> Floats:
    """Of each level, and last of a gap. One that no row has is infinite."""
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.append(np.where(counts > 0, ranks, np.inf), np.nan)
