"""Mahalanobis (1936), "On the generalised distance in statistics".

A row's gaps are filled with what the other values lead one to expect. Its distance is then that of those values alone.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

from dbmine.points.outliers import Verdict, beyond, strongest
from dbmine.points.points import Points
from dbmine.proximity.matrix import Blocks, Ints, Matrix
from dbmine.proximity.metric import Floats

_USUAL_ALPHA = 0.001
_LEAST_VARIANCE = 1e-10  # of standardised columns, in any direction; one with less is a collinearity
_MOST_ROUNDS, _SETTLED = 200, 1e-7
_VALUES_AT_ONCE = 1 << 18
_LEAST_CHANCE = 1e-300


class _Normal:
    def __init__(self, mean: Floats, covariance: Floats) -> None:
        self.mean, self.covariance = mean, covariance
        variances, directions = np.linalg.eigh(covariance)
        self.rank = max(int((variances > _LEAST_VARIANCE).sum()), 1)
        self.whitening = directions / np.sqrt(np.maximum(variances, _LEAST_VARIANCE))
        self.precision = self.whitening @ self.whitening.T

    def centred(self, rows: Floats, doubt: Floats | None = None) -> Floats:
        """With the gaps filled. Their covariances, given the other values, are added to `doubt`."""
        centred: Floats = rows - self.mean
        for places, axes in _gaps(centred):
            centred[places[:, None], axes] = 0
            pulls = np.take_along_axis(centred[places] @ self.precision, axes, axis=1)
            pairs = axes[:, :, None] * len(self.mean) + axes[:, None, :]
            covariances = np.linalg.inv(self.precision.ravel()[pairs])
            centred[places[:, None], axes] = -np.einsum("rij,rj->ri", covariances, pulls)
            if doubt is not None:
                doubt += np.bincount(pairs.ravel(), covariances.ravel(), doubt.size).reshape(doubt.shape)
        return centred

    def distances(self, rows: Floats) -> Floats:
        white = self.centred(rows) @ self.whitening
        squares = np.einsum("ij,ij->i", white, white)
        if (is_gap := np.isnan(rows)).any():
            present = rows.shape[1] - is_gap.sum(axis=1)
            partial = np.flatnonzero((present > 0) & (present < self.rank))
            freedom, own = present[partial], squares[partial]
            reckoned = np.minimum(own, special.chdtri(np.arange(1, self.rank), _LEAST_CHANCE)[freedom - 1])
            squares[partial] = special.chdtri(self.rank, special.chdtrc(freedom, reckoned)) + own - reckoned
            squares[present == 0] = np.nan
        distances: Floats = np.sqrt(np.maximum(squares, 0))
        return distances


def _gaps(rows: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Batches of rows that lack equally many values, with the columns of those."""
    if not (is_gap := np.isnan(rows)).any():
        return
    counts = is_gap.sum(axis=1)
    for count in np.unique(counts[counts > 0]).tolist():
        alike, step = np.flatnonzero(counts == count), max(_VALUES_AT_ONCE // count**2, 1)
        for places in np.split(alike, range(step, len(alike), step)):
            yield places, np.nonzero(is_gap[places])[1].reshape(-1, count)


def _fitted(rows: Matrix, axes: Ints | slice, width: int) -> _Normal:
    """Of standardised rows. With gaps it is found by EM (Dempster, Laird and Rubin, 1977)."""

    def moments(part: Matrix, normal: _Normal) -> Floats:
        def of_share(blocks: Blocks) -> Floats:
            sums = np.zeros((width + 1, width))
            for _, block in blocks:
                filled = normal.centred(block[:, axes], sums[1:]) + normal.mean if part is partial else block[:, axes]
                sums[0] += np.ones(len(filled)) @ filled
                sums[1:] += filled.T @ filled
            return sums

        total: Floats = np.sum(part.shares(of_share), axis=0)
        return total

    normal, whole, partial = _Normal(np.zeros(width), np.eye(width)), rows, rows.part(0, 0)
    if rows.has_gaps:
        has_gap = np.concatenate(rows.map(lambda _, block: np.isnan(block[:, axes]).any(axis=1))).view(np.int8)
        sizes = np.bincount(has_gap, minlength=2)
        both = rows.sorted(has_gap, sizes)
        whole, partial = both.part(0, int(sizes[0])), both.part(int(sizes[0]), rows.count)
    known = moments(whole, normal)
    for _ in range(_MOST_ROUNDS if partial.count else 1):
        sums = (known + moments(partial, normal)) / rows.count
        former, normal = normal, _Normal(sums[0], sums[1:] - np.outer(sums[0], sums[0]))
        if np.abs(normal.covariance - former.covariance).max() + np.abs(normal.mean - former.mean).max() < _SETTLED:
            break
    return _Normal(normal.mean, normal.covariance * rows.count / (rows.count - 1))


def verdict(points: Points, history: Points, threshold: float | None, alpha: float | None) -> Verdict:
    known = np.flatnonzero(history.raw.extent.counts)
    axes = known if len(known) < history.raw.width else slice(None)
    history.job.require(8 * len(known) ** 2 * (24 + 2 * history.job.threads), "the covariances", "use fewer columns")
    history.job.report("estimating covariances")
    normal = _fitted(history.scaled, axes, len(known))

    def score(rows: Points) -> Floats:
        return np.concatenate(rows.scaled.map(lambda _, block: normal.distances(block[:, axes])))

    def reasons(rows: Ints) -> list[str]:
        values = points.raw.take(rows)
        scaled = points.scaling.apply(values)[:, axes]
        centred = normal.centred(scaled)
        pulls = centred @ normal.precision
        parts = np.where(np.isnan(scaled), 0, centred * pulls)
        expected = scaled - pulls / normal.precision.diagonal()
        gap_counts = np.isnan(scaled).sum(axis=1)

        def fact(row: int, at: int) -> str:
            usual, axis = expected[row, at], int(known[at])
            if gap_counts[row]:
                without = np.where(np.arange(len(known)) == at, np.nan, scaled[row])
                usual = normal.centred(without[None])[0, at] + normal.mean[at]
            usual = usual * points.scaling.spreads[axis] + points.scaling.shifts[axis]
            return (
                f"{points.fact(axis, values[row, axis])} against an expected {history.shown(axis, usual, rounded=True)}"
            )

        return strongest(parts, fact)

    cutoff = float(np.sqrt(special.chdtri(normal.rank, alpha or _USUAL_ALPHA))) if threshold is None else threshold
    return Verdict(*beyond(points, history, score, cutoff, rises=threshold is None and alpha is None), reasons)
