"""A subset of columns and its loss, which is ln(1 - R²) and a cost for each term."""

import copy
import math
from collections.abc import Iterable

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.preparation.selection.design import Design
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.sweeps import COLLINEAR, residuals_after, sweep_to

# Losses that differ by less are equal but for rounding.
TIE = 1e-9
PERFECT = math.log(COLLINEAR)  # the least misfit


class Subset:
    """At first empty. Columns go by their numbers in the design."""

    def __init__(self, job: Job, design: Design) -> None:
        self.sizes = np.diff(design.bounds)
        self.costs = self.sizes * math.log(max(design.rows, len(design.columns) ** 2)) / design.rows
        self.has = np.zeros(len(design.columns), np.bool_)
        self._job, self._bounds = job, design.bounds
        self._matrix = design.matrix.copy()
        self._swept = np.zeros(design.bounds[-1], np.bool_)

    def copy(self) -> "Subset":
        twin = copy.copy(self)
        twin.has, twin._matrix, twin._swept = self.has.copy(), self._matrix.copy(), self._swept.copy()
        return twin

    @property
    def columns(self) -> Ints:
        return np.flatnonzero(self.has)

    @property
    def misfit(self) -> float:
        """ln(1 - R²), which no further column can raise."""
        return math.log(max(self._matrix.diagonal()[self._bounds[-1] :].sum(), COLLINEAR))

    @property
    def loss(self) -> float:
        return self.misfit + float(self.costs[self.has].sum())

    def toggle(self, columns: Iterable[int]) -> int:
        """Add these columns, or drop those that it has. Returns about how many multiplications that took."""
        self._job.report("searching subsets of columns")
        self.has[list(columns)] ^= True
        return sweep_to(self._matrix, self._swept, self.has.repeat(self.sizes), self._job.stop) * self._matrix.size

    def misfits_after(self, columns: Ints) -> Floats:
        """What `misfit` would be after toggling just one of these."""
        wanted = self.has.repeat(self.sizes)
        residuals = residuals_after(self._matrix, self._swept, wanted, self._bounds, columns, self._job.stop)
        return np.log(np.maximum(residuals, COLLINEAR))

    def losses_after(self, columns: Ints) -> Floats:
        changes = np.where(self.has[columns], -1, 1) * self.costs[columns]
        losses: Floats = self.misfits_after(columns) + self.costs[self.has].sum() + changes
        return losses

    def best_of(self, columns: Ints) -> tuple[int, float]:
        """The first of these whose toggling leaves the least loss, and that loss."""
        losses = self.losses_after(columns)
        best = np.argmax(losses <= losses.min() + TIE)
        return int(columns[best]), float(losses[best])
