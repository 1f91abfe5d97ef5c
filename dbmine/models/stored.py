"""The arrays of a stored model. A form gets them only through checks."""

import math
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError

Floats: TypeAlias = NDArray[np.float64]
_ANY = -1


def damaged(complaint: str) -> DbmineError:
    return DbmineError(f"the model is damaged: {complaint}; fit it again")


class Stored:
    def __init__(self, arrays: Mapping[str, Floats]) -> None:
        self._arrays = arrays

    def floats(self, name: str, *shape: int, low: float = -math.inf, special: bool = False) -> Floats:
        """An array of this shape, whose first length may be -1 for any. It has NaN or infinities only if `special`."""
        if (values := self._arrays.get(name)) is None:
            raise damaged(f'its parameter "{name}" is missing')
        if shape and shape[0] == _ANY:
            shape = (len(values) // max(math.prod(shape[1:]), 1), *shape[1:])
        self.require(
            len(values) == math.prod(shape), f'"{name}" has {len(values)} entries, which does not fit the rest'
        )
        is_sound = (special or np.isfinite(values).all()) and not (values < low).any()
        self.require(is_sound, f'"{name}" has an impossible value')
        return values.reshape(shape)

    def integers(self, name: str, *shape: int, low: int, high: int) -> NDArray[np.int64]:
        """The same for whole numbers from `low` to `high`."""
        values = self.floats(name, *shape, low=low)
        self.require(((values <= high) & (values == np.floor(values))).all(), f'"{name}" has an impossible value')
        return values.astype(np.int64)

    @staticmethod
    def require(holds: object, complaint: str) -> None:
        if not holds:
            raise damaged(complaint)
