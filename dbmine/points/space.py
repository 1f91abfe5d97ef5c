"""Which columns make a row a point and how they are compared, as far as arguments and column types tell."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dbmine.core.tables import Column, Kind, Table


def is_feature(column: Column) -> bool:
    return column.kind in (Kind.NUMERIC, Kind.CATEGORICAL)


@dataclass(frozen=True)
class Space:
    source: Table
    groups: tuple[Column, ...]
    columns: tuple[Column, ...]
    forced: frozenset[Column] = frozenset()  # numbers that are categories
    suspects: tuple[Column, ...] = ()  # the columns that are refused if they turn out to be identifiers
    excluded: tuple[str, ...] = ()  # the call's own `exclude`, which that refusal extends
    metric: str = "euclidean"  # in which unlike categories differ by 1
    power: float = 2
    scale: str = "none"
    ordinal: frozenset[Column] = frozenset()
    asymmetric: frozenset[Column] = frozenset()
    ratio: frozenset[Column] = frozenset()
    weights: Mapping[Column, float] = field(default_factory=dict)
    tag: str | None = None  # SQL for an integer that marks a few rows, which `Points.tagged` then has
    order: tuple[Column, ...] = ()  # what the points are sorted by, before the source's order

    @functools.cached_property
    def numbers(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.kind is Kind.NUMERIC and column not in self.forced)

    @functools.cached_property
    def categories(self) -> tuple[Column, ...]:
        numbers = set(self.numbers)
        return tuple(column for column in self.columns if column not in numbers)

    @property
    def axes(self) -> tuple[Column, ...]:
        """The columns in the order that a point has them."""
        return (*self.numbers, *self.categories)

    def scaled(self, scale: str | None) -> "Space":
        return replace(self, scale=scale or "zscore")

    def ordered(self, order: tuple[Column, ...]) -> "Space":
        return replace(self, order=order)
