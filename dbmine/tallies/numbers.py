"""Hands numeric columns to Python, for the work at which SQL is the bottleneck."""

from collections.abc import Sequence

from dbmine.core.plans import Algorithm, Run, Shape
from dbmine.core.tables import Column, Table


def number_names(columns: Sequence[Column]) -> list[str]:
    """What the `numbers` fragment calls these columns."""
    return [f"x{position}" for position in range(1, len(columns) + 1)]


def numbers_run(
    source: Table, groups: tuple[Column, ...], columns: tuple[Column, ...], algorithm: Algorithm, shape: Shape
) -> Run:
    """A run with the one feed `numbers`, whose result is the group columns and those of `shape`."""
    feeds = {"numbers": ("group_id", *number_names(columns))}
    return Run("engine/numbers.sql", {}, source, columns, feeds, algorithm, shape, groups)
