"""The parameters that kmeans, kmodes and kprototypes share, and the reading of centres that a user gives."""

import json
import math
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from dbmine.core.errors import DbmineError, listing, suggestion
from dbmine.core.parameters import Range, Structure
from dbmine.core.tables import Column
from dbmine.points.space import Space
from dbmine.proximity.metric import Floats

if TYPE_CHECKING:
    from dbmine.points.points import Points

_FURTHEST = 1e145  # whose square is still a double
_CENTRES = (
    "Or k centres in the data's units, each a list in the columns' order or a struct by their names; "
    "then cluster i starts from centre i."
)


def _starts(*methods: str) -> Structure:
    def accepts(given: Any) -> bool:
        if isinstance(given, list):
            return not any(list in map(type, own) for own in given if isinstance(own, list))
        return isinstance(given, str) and given.lower() in methods

    return Structure(", ".join(f"'{method}'" for method in methods) + " or a list of centres", accepts)


Init = Annotated[object, _starts("kmeans++", "random"), f"The start: `kmeans++`, or `random` rows. {_CENTRES}"]
MixtureInit = Annotated[object, _starts("kmeans"), f"The start: the clusters of `kmeans`. {_CENTRES}"]
ModesInit = Annotated[
    object,
    _starts("cao", "kmeans++", "random"),
    f"The start: `cao` takes typical rows that differ, with no chance in it; `kmeans++`; `random` rows. {_CENTRES}",
]
Restarts = Annotated[int, Range(1, 10_000), "How many random starts are tried. The closest fit is kept."]
MaxIterations = Annotated[int, Range(1), "The most times that the centres move."]
Tolerance = Annotated[
    float, Range(0), "Stops once the centres' squared moves add up to at most this share of a column's mean variance."
]
Gamma = Annotated[
    float | None,
    Range(0, 1e15, above=True),
    "What an unlike category adds to the squared distance. By default half the mean standard deviation, as scaled.",
]


class Start:
    """An `init`, checked as far as the columns' types allow."""

    def __init__(self, init: Any, space: Space, k: int) -> None:
        self.is_given = isinstance(init, list)
        self.method = "" if self.is_given else str(init).lower()
        if self.is_given and len(init) != k:
            raise DbmineError(f"k is {k:,}, but init has {len(init):,} centre{'s' * (len(init) != 1)}")
        centres = [_in_order(centre, space.columns) for centre in init] if self.is_given else []
        values = dict(zip(space.columns, zip(*centres, strict=True), strict=False)) if centres else {}
        self._numbers = [_numbers(values[column], column) for column in space.numbers if values]
        self._categories = [values[column] for column in space.categories if values]

    def among(self, points: "Points") -> str | Floats:
        """The name of the method, or the scaled centres."""
        if not self.is_given:
            return self.method
        categories = zip(self._categories, points.space.categories, points.levels, strict=True)
        codes = [[_code(value, column, levels) for value in values] for values, column, levels in categories]
        centres = points.scaling.apply(np.array([*self._numbers, *codes], float).T)
        if np.abs(centres).max() > _FURTHEST:
            raise DbmineError("init has a centre too far from the rows to measure")
        return centres


def _in_order(centre: Any, columns: Sequence[Column]) -> list[Any]:
    names = (column.name for column in columns)
    if isinstance(centre, dict):
        values = {name.lower(): value for name, value in centre.items()}
        if absent := [column.name for column in columns if column.name.lower() not in values]:
            raise DbmineError(f"a centre of init lacks {listing(absent)}; the columns are {listing(names)}")
        return [values[column.name.lower()] for column in columns]
    listed = centre if isinstance(centre, list) else [centre]
    if len(listed) != len(columns):
        raise DbmineError(f"a centre of init needs a value for each of {listing(names)}, but one has {len(listed)}")
    return listed


def _numbers(values: Sequence[Any], column: Column) -> Sequence[float]:
    is_plain = not column.is_temporal and {*map(type, values)} == {float} and math.isfinite(sum(values))
    return values if is_plain else [_number(value, column) for value in values]


def _number(value: Any, column: Column) -> float:
    try:
        if column.is_temporal:
            instant = datetime.fromisoformat(value)
            return instant.replace(tzinfo=instant.tzinfo or UTC).timestamp()
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    needed = "a date or timestamp" if column.is_temporal else "a finite number"
    raise DbmineError(f'init has {_shown(value)} for column "{column.name}", which needs {needed}')


def _code(value: Any, column: Column, levels: Sequence[str]) -> float:
    text = value if isinstance(value, str) else json.dumps(value)
    if value is not None and text in levels:
        return levels.index(text)
    if type(value) in (int, float) and (column.is_float or column.places is not None):  # 1, 1.0 and 1.00 are one
        for code, level in enumerate(levels):
            if float(level) == value:
                return code
    raise DbmineError(
        f'init has {_shown(value)} for column "{column.name}", but no row does; {suggestion(text, levels)}'
    )


def _shown(value: Any) -> str:
    return "NULL" if value is None else f"'{value}'" if isinstance(value, str) else json.dumps(value)
