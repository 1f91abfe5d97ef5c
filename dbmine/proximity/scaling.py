"""Brings columns to a common scale: ranks and logarithms where they are asked for, and then a shift and a spread."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from dbmine.proximity.matrix import Matrix
from dbmine.proximity.metric import Floats


@dataclass(frozen=True, eq=False)
class Scaling:
    shifts: Floats
    spreads: Floats  # above 0
    logged: tuple[int, ...] = ()
    # The values of each ordinal column, ascending. They become evenly spaced, from 0 to 1.
    ladders: Mapping[int, Floats] = field(default_factory=dict)

    @classmethod
    def fitted(
        cls,
        raw: Matrix,
        method: str,
        is_scaled: NDArray[np.bool_],
        logged: tuple[int, ...],
        ladders: Mapping[int, Floats],
    ) -> "Scaling":
        """A column without spread is only shifted."""
        plain = cls(np.zeros(raw.width), np.ones(raw.width), logged, ladders)
        if method == "none" or not (raw.count and is_scaled.any()):
            return plain
        values = plain.of(raw)
        _, means, least, greatest = values.extent
        if method == "minmax":
            shifts, spreads = least, greatest - least
        else:
            shifts, spreads = means, values.deviations[method == "zscore"]
        shifts = np.where(is_scaled, np.nan_to_num(shifts), 0)
        return replace(plain, shifts=shifts, spreads=np.where(is_scaled & (spreads > 0), spreads, 1))

    def of(self, raw: Matrix) -> Matrix:
        changes = self.logged or self.ladders or self.shifts.any() or (self.spreads != 1).any()
        return raw.changed(self.apply) if changes else raw

    def apply(self, rows: Floats) -> Floats:
        """What has no logarithm becomes missing."""
        from dbmine.kernels.matrices import standardise

        out = np.empty(rows.shape)
        if self.logged or self.ladders:
            out[:] = rows
            for place in self.logged:
                out[:, place] = np.log(np.where(rows[:, place] > 0, rows[:, place], np.nan))
            for place, ladder in self.ladders.items():
                ranks = np.interp(rows[:, place], ladder, np.linspace(0, 1, len(ladder)))
                out[:, place] = np.where(np.isnan(rows[:, place]), np.nan, ranks)
            rows = out
        standardise(np.ascontiguousarray(rows), self.shifts, self.spreads, out)
        return out

    def undo(self, rows: Floats) -> Floats:
        """Back to the data's units, but for rounding."""
        out = rows * self.spreads + self.shifts
        for place in self.logged:
            out[:, place] = np.exp(out[:, place])
        for place, ladder in self.ladders.items():
            out[:, place] = np.interp(out[:, place], np.linspace(0, 1, len(ladder)), ladder)
        return out
