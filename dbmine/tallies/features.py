"""The columns that may tell something about a target, sorted into numbers and categories."""

from collections.abc import Sequence
from dataclasses import dataclass

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column, Kind, Table
from dbmine.tallies.numbers import number_names


@dataclass(frozen=True)
class Features:
    target: Column
    has_classes: bool  # whether the target is categorical
    columns: tuple[Column, ...]
    numbers: tuple[Column, ...]
    categories: tuple[Column, ...]

    @classmethod
    def choose(
        cls,
        source: Table,
        target: str,
        columns: Sequence[str] | None,
        exclude: Sequence[str] | None,
        categorical: Sequence[str] | None,
        groups: Sequence[Column],
    ) -> "Features":
        aim, forced = source.column(target), set(source.pick(categorical))
        chosen = source.choose(columns, exclude, _suits, [aim, *groups])
        for column in (aim, *chosen):
            if not _suits(column):
                raise DbmineError(f'column "{column.name}" is {column.type}, but numbers or categories are needed')
        if not chosen:
            raise DbmineError(f'no column is left in {source.label} beside "{aim.name}"; see columns and exclude')
        numeric = {column for column in (aim, *chosen) if column.kind is Kind.NUMERIC} - forced
        numbers = tuple(column for column in chosen if column in numeric)
        return cls(
            aim, aim not in numeric, chosen, numbers, tuple(column for column in chosen if column not in numeric)
        )

    @property
    def number_names(self) -> list[str]:
        return number_names(self.numbers)

    @property
    def category_names(self) -> list[str]:
        return [f"c{position}" for position in range(1, len(self.categories) + 1)]


def _suits(column: Column) -> bool:
    return column.kind in (Kind.NUMERIC, Kind.CATEGORICAL)
