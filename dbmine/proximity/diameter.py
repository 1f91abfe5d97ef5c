"""The greatest distance between two points of a set. The triangle inequality spares most pairs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dbmine.proximity.matrix import Blocks, Matrix
from dbmine.proximity.metric import Floats, Metric, Term, targets

_FEW_POINTS = 256
_SIFTED_WIDTH = 6  # from which a product of matrices in single precision is worth trying first
_TILE_POINTS, _TILE_TARGETS = 64, 2048


def diameter(metric: Metric, points: Matrix, centre: Floats) -> float:
    """A gap counts as the centre's value. The nearer that is to the middle, the fewer pairs are tried."""
    centre = np.nan_to_num(centre)
    if metric.has_gaps:
        points = points.changed(lambda block: np.where(np.isnan(block), centre, block))
    if points.count <= _FEW_POINTS:
        return float(metric.between(rows := points.read(0, points.count), rows).max())
    search = _Search(metric, points, centre)
    for outer in search.outer_points():
        search.try_against(*search.by_radius(outer))
    return search.best


class _Search:
    """One end of a longer pair than the best is further from the centre than half of that."""

    def __init__(self, metric: Metric, points: Matrix, centre: Floats) -> None:
        self._metric, self._points, self._centre = metric, points, centre
        self.best = self._furthest(self._furthest(centre)[1])[0]
        self._ceiling = np.inf
        if (metric.terms == Term.MISMATCH).all():
            self._ceiling = metric.between(points.extent.least[None], points.extent.greatest[None]).item()

    @property
    def _reach(self) -> float:
        return np.inf if self.best >= self._ceiling else float(self.best**self._metric.triangle_power)

    def outer_points(self) -> Iterator[Floats]:
        held: list[Floats] = []
        for start, block in self._points.blocks():
            held.append(block[self._radii(block) > self._reach / 2])
            is_last = start + len(block) == self._points.count
            if is_last or sum(rows.nbytes for rows in held) > self._points.job.free_memory / 16:
                outer, held = np.concatenate(held), []
                if len(outer):
                    yield outer

    def by_radius(self, rows: Floats) -> tuple[Floats, Floats]:
        order = np.argsort(-(radii := self._radii(rows)))
        return rows[order], radii[order]

    def try_against(self, outer: Floats, outer_radii: Floats) -> None:
        ends, stop = targets(outer), self._points.job.stop
        unit, slack = self.best, 2e-6 * (outer.shape[1] + 2)
        is_sifted = self._metric.is_euclidean and outer.shape[1] >= _SIFTED_WIDTH and unit > 0
        far = self._lifted(outer, outer_radii, unit, is_far=True) if is_sifted else outer

        def work(blocks: Blocks) -> float:
            best = self.best
            for _, block in blocks:
                rows, radii = self.by_radius(block)
                near = self._lifted(rows, radii, unit, is_far=False) if is_sifted else rows
                for start in range(0, len(rows), _TILE_POINTS):
                    tile = rows[start : start + _TILE_POINTS]
                    useful = int(np.searchsorted(-outer_radii, radii[start] - self._reach))
                    if not useful or stop[0]:
                        break
                    # A pair is tried from the side of its inner end.
                    useful = min(useful, int(np.searchsorted(-outer_radii, -radii[start + len(tile) - 1], "right")))
                    for first in range(0, useful, _TILE_TARGETS):
                        last = min(first + _TILE_TARGETS, useful)
                        if (
                            is_sifted
                            and (near[start : start + len(tile)] @ far[first:last].T).max() < (best / unit) ** 2 - slack
                        ):
                            continue
                        self._metric.fill(tile, ends, first, out := np.empty((len(tile), last - first)))
                        best = max(best, float(out.max()))
                    self.best = max(self.best, best)  # only a hint to the other threads
            return best

        self.best = max(self._points.shares(work))

    def _lifted(self, rows: Floats, radii: Floats, unit: float, *, is_far: bool) -> NDArray[np.float32]:
        """A near row times a far one is roughly their squared distance, in units."""
        ends = ((radii / unit) ** 2, np.ones(len(rows)))
        values = (rows - self._centre) * ((-2 if is_far else 1) / unit)
        return np.column_stack([values, *(ends[::-1] if is_far else ends)]).astype(np.float32)

    def _radii(self, rows: Floats) -> Floats:
        radii: Floats = self._metric.between(self._centre[None], rows)[0] ** self._metric.triangle_power
        return radii

    def _furthest(self, point: Floats) -> tuple[float, Floats]:
        def work(_: int, block: Floats) -> tuple[float, Floats]:
            distances = self._metric.between(point[None], block)[0]
            return float(distances.max()), block[distances.argmax()].copy()

        return max(self._points.map(work), key=lambda found: found[0])
