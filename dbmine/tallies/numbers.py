"""Hands numeric columns to Python, for the work at which SQL is the bottleneck."""

import math
from collections.abc import Callable, Sequence

from dbmine.core.errors import DbmineError
from dbmine.core.plans import Algorithm, Run, Shape
from dbmine.core.tables import Column, Table

# Below this, a sum of squares has lost digits, or all of them.
LEAST_SQUARE = 1e-300
# Values above this are either equal, or differ by enough to square.
TINY = 1e-130
TOO_LARGE = "has values too large to square; scale it down"
TOO_SMALL = "has values too small to square; scale it up"


def number_names(columns: Sequence[Column]) -> list[str]:
    """What the `numbers` fragment calls these columns."""
    return [f"x{position}" for position in range(1, len(columns) + 1)]


def numbers_run(
    source: Table, groups: tuple[Column, ...], columns: tuple[Column, ...], algorithm: Algorithm, shape: Shape
) -> Run:
    """A run with the one feed `numbers`, whose result is the group columns and those of `shape`."""
    feeds = {"numbers": ("group_id", *number_names(columns))}
    return Run("engine/numbers.sql", {}, source, columns, feeds, algorithm, shape, groups)


def require_squares(column: Column, squares: float, largest: Callable[[], float]) -> None:
    """Refuse a sum of squared deviations that overflowed or vanished. `largest` finds the greatest magnitude."""
    if not math.isfinite(squares):
        raise DbmineError(f'column "{column.name}" {TOO_LARGE}')
    if squares < LEAST_SQUARE and 0 < largest() < TINY:
        raise DbmineError(f'column "{column.name}" {TOO_SMALL}')
