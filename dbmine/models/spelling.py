"""How a model's columns and constants are written in a dialect of SQL."""

import math
from collections.abc import Sequence

from dbmine.core.tables import Column, Kind
from dbmine.core.templates import macro
from dbmine.models.schema import Schema

_LONGEST_CHAIN = 16


class Spelling:
    """The forms write their SQL from these pieces, and from operators and functions that all dialects share."""

    def __init__(self, schema: Schema, dialect: str = "duckdb") -> None:
        self._schema, self._dialect = schema, dialect

    def column(self, column: Column) -> str:
        return self.construct("name", column.name)

    def double(self, place: int) -> str:
        """A numeric feature as a double. Every engine takes NaN for greater than infinity."""
        column = self._schema.features.numbers[place]
        return self.construct("seconds" if column.is_temporal else "as_double", self.column(column))

    def number(self, place: int) -> str:
        """The same, but NULL for NaN."""
        return f"nullif({self.double(place)}, {self.constant(math.nan)})"

    def finite(self, place: int) -> str:
        """The same, and NULL for infinities too."""
        return f"CASE WHEN abs({self.double(place)}) < {self.constant(math.inf)} THEN {self.double(place)} END"

    def category(self, place: int) -> str:
        """A categorical feature, to compare with its `level`s."""
        column = self._schema.features.categories[place]
        return self.construct("text", self.column(column)) if _is_text(column) else self.column(column)

    def level(self, place: int, code: int) -> str:
        return self.value(self._schema.features.categories[place], self._schema.levels[place][code])

    def label(self, text: str) -> str:
        """A class."""
        return self.value(self._schema.features.target, text)

    def by_level(self, place: int, values: Sequence[float], otherwise: float = 0.0) -> str:
        """The value that goes with the feature's level. A missing or unseen one has `otherwise`."""
        cases = [
            f"WHEN {self.level(place, code)} THEN {self.constant(value)}"
            for code, value in enumerate(values)
            if value != otherwise
        ]
        fallback = self.constant(otherwise)
        return f"CASE {self.category(place)} {' '.join(cases)} ELSE {fallback} END" if cases else fallback

    def value(self, column: Column, text: str) -> str:
        """A value of the column, from its text."""
        if _is_text(column):
            return self.construct("string", text)
        if column.type == "BOOLEAN" or column.places is not None:
            return text
        return f"CAST({self.construct('string', text)} AS {self.construct('type_name', column.type)})"

    def constant(self, value: float) -> str:
        if not math.isfinite(value):
            return self.construct(
                "as_double", "'NaN'" if math.isnan(value) else f"'{'-' if value < 0 else ''}Infinity'"
            )
        spelt = self.construct("double", repr(float(value) + 0.0))
        return f"({spelt})" if value < 0 else spelt

    def total(self, terms: Sequence[str]) -> str:
        """Their sum. Long ones nest, as parsers limit the depth of an expression."""
        if len(terms) > _LONGEST_CHAIN:
            size = -(-len(terms) // _LONGEST_CHAIN)
            terms = [self.total(terms[start : start + size]) for start in range(0, len(terms), size)]
        return f"({' + '.join(terms)})" if terms else self.constant(0)

    def exp(self, power: str) -> str:
        """It neither overflows nor underflows, at which PostgreSQL raises an error."""
        return f"exp(least(greatest({power}, -700), 700))"

    def construct(self, name: str, *arguments: object) -> str:
        return macro(f"dialects/{self._dialect}.sql", name)(*arguments)


def _is_text(column: Column) -> bool:
    return column.kind is Kind.CATEGORICAL and column.type != "BOOLEAN"
