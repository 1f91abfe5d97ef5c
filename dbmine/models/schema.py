"""What a model knows of its columns. Forms refer to classes and categories by their places here."""

import functools
import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.tallies.features import Features

_EPOCH = datetime(1970, 1, 1)
_EARLIEST, _LATEST = ((end - _EPOCH).total_seconds() for end in (datetime.min, datetime.max))


@dataclass(frozen=True)
class Schema:
    features: Features
    classes: tuple[str, ...]  # none for a regression
    levels: tuple[tuple[str, ...], ...]  # of each of `features.categories`

    @property
    def outputs(self) -> int:
        """How many numbers a form gives for a row."""
        return len(self.classes) or 1

    @functools.cached_property
    def places(self) -> dict[Column, tuple[bool, int]]:
        """For each feature in the source's order: whether it is a number, and its place among its kind."""
        found = {column: (True, place) for place, column in enumerate(self.features.numbers)}
        found |= {column: (False, place) for place, column in enumerate(self.features.categories)}
        return {column: found[column] for column in self.features.columns}

    @property
    def order(self) -> list[int]:
        """For each feature in the source's order, its place when the numbers count first."""
        return [place + len(self.features.numbers) * (not is_number) for is_number, place in self.places.values()]

    @functools.cached_property
    def starts(self) -> NDArray[np.int64]:
        """Where each feature's levels begin when all stand in a row, and where the last end."""
        return np.cumsum([0, *map(len, self.levels)])

    def fact(self, place: int, numbers: NDArray[np.float64], codes: NDArray[np.int32], row: int) -> str:
        """What a row has in one feature, for people. The places count the numbers first, and then the categories."""
        if place < len(numbers):
            column, value = self.features.numbers[place], numbers[place, row]
            text = None if np.isnan(value) else shown_value(value, column)
        else:
            place -= len(numbers)
            column, code = self.features.categories[place], codes[place, row]
            text = self.levels[place][code] if code >= 0 else None
        return f"{column.name} is missing" if text is None else f"{column.name} = {text}"


def shown_value(value: float, column: Column) -> str:
    """A value of a numeric column, with all its digits, or as the time that it is."""
    if column.is_temporal and _EARLIEST <= value < _LATEST:
        time = (_EPOCH + timedelta(seconds=float(value))).isoformat(" ")
        return f"{time}+00" if "ZONE" in column.type else time.removesuffix(" 00:00:00")
    return repr(float(value) + 0.0).removesuffix(".0")


def shown_bell(column: Column, mean: float, deviation: float) -> str:
    """A column with its mean and standard deviation. The mean has three of that one's digits."""
    if column.is_temporal:
        return f"{column.name} {shown_value(round(mean), column)}" + f" ± {deviation / 86400:.3g} days" * bool(
            deviation
        )
    if not deviation:
        return f"{column.name} {mean:.12g}"
    return f"{column.name} {round(float(mean), 2 - math.floor(math.log10(deviation))) + 0.0:.15g} ± {deviation:.3g}"
