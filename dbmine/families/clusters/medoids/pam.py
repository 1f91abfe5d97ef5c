"""Partitioning around medoids (Kaufman and Rousseeuw, 1990), with the results of the original BUILD and SWAP.

As in FastPAM1 (Schubert and Rousseeuw, 2021), a swap's loss is a term for the newcomer plus one for the pair. Here both
are kept from step to step, and only the points whose two nearest medoids have changed are counted again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from dbmine.core.jobs import Job
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.medoids import rank_medoids, retally_additions, retally_removals

_TIE = 1e-11  # as a share of the loss
_FALL = 1e-3  # sums that were kept while the loss fell to this share have lost too many digits
_TERMS_PER_TASK = 1 << 19


def pam(job: Job, matrix: Floats, k: int) -> Ints:
    """The medoids, ascending. They are fewer than `k` if every point is then at the distance 0 from one."""
    job.require(10 * k * len(matrix), f"the swaps of {k:,} medoids", "lower k")
    losses = _Losses(job, matrix)
    medoids = _build(job, losses, k)
    if 1 < len(medoids) == k:
        _swap(job, losses, medoids)
    return np.sort(medoids)


class _Losses:
    def __init__(self, job: Job, matrix: Floats) -> None:
        self.matrix, self._job = matrix, job
        self.forget(0)

    def forget(self, k: int) -> None:
        count = len(self.matrix)
        self.added, self.removed = np.zeros(count), np.zeros((k, count))
        self._nearest = np.zeros(count)
        self._ranks = (np.zeros(count, np.int64), np.zeros(count), np.zeros(count))
        self._greatest_loss = 0.0

    def follow(self, nearest: Floats) -> None:
        """Brings `added` up to these distances from the medoids."""
        if (loss := nearest.sum()) < self._greatest_loss * _FALL:
            self.forget(len(self.removed))
        self._share(retally_additions, nearest != self._nearest, self._nearest, nearest, self.added)
        self._nearest = nearest
        self._greatest_loss = max(self._greatest_loss, loss if loss < np.inf else self.added.min())

    def follow_ranks(self, ranks: tuple[Ints, Floats, Floats]) -> None:
        """The same for `removed` too."""
        self.follow(ranks[1])
        is_changed = np.any([old != new for old, new in zip(self._ranks, ranks, strict=True)], axis=0)
        self._share(retally_removals, is_changed, self._ranks, ranks, self.removed)
        self._ranks = ranks

    def _share(self, retally: Callable[..., None], is_changed: Any, *arguments: object) -> None:
        points, count, job = np.flatnonzero(is_changed), len(self.matrix), self._job
        tasks = min(len(points) * count // _TERMS_PER_TASK + 1, job.threads)

        def work(task: int) -> None:
            retally(self.matrix, points, *arguments, count * task // tasks, count * (task + 1) // tasks, job.stop)

        job.map(work, range(tasks))


def _build(job: Job, losses: _Losses, k: int) -> Ints:
    medoids: list[int] = []
    nearest = np.full(len(losses.matrix), np.inf)
    job.report("choosing medoids", lambda: len(medoids) / k)
    while len(medoids) < k and nearest.any():
        losses.follow(nearest)
        after = losses.added.copy()
        after[medoids] = np.inf
        medoids.append(_first_least(after, nearest.sum() if medoids else after.min()))
        nearest = np.minimum(nearest, losses.matrix[medoids[-1]])
    return np.array(medoids)


def _swap(job: Job, losses: _Losses, medoids: Ints) -> None:
    job.report("swapping medoids")
    losses.removed = np.zeros((len(medoids), len(losses.matrix)))
    ranks = rank_medoids(losses.matrix, medoids)
    while True:
        losses.follow_ranks(ranks)
        loss, after = ranks[1].sum(), losses.added + losses.removed.min(axis=0)
        after[medoids] = np.inf
        newcomer, swapped, order = _first_least(after, loss), medoids.copy(), np.argsort(medoids)
        swapped[order[_first_least(losses.removed[order, newcomer], loss)]] = newcomer
        ranks = rank_medoids(losses.matrix, swapped)
        if not ranks[1].sum() < loss * (1 - _TIE):
            return
        medoids[:] = swapped


def _first_least(values: Floats, loss: float) -> int:
    return int((values <= values.min() + _TIE * loss).argmax())
