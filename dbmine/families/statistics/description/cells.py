"""How a column of any type is handed over, so that different values stay different."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column, Kind, Table

_BIGINT_DIGITS = 18
_TICKS = {"DATE": Decimal(86400), "TIMESTAMP_NS": Decimal("1e-9")}
INFINITE_TICKS = 2**63 - 1
MOST_SCANS = 24  # a warehouse counts up to so many columns each on its own, which is faster than stacking them
TIES = ("group_id", "name", "frequency", "size", "low", "high")  # the feed that sums up the text
Form = Literal["float", "integer", "decimal", "ticks", "wide", "text"]


@dataclass(frozen=True)
class Cells:
    """Numbers go to Python, as whole multiples of `unit` unless they are floats. Text is counted in SQL.

    A wide number, which 64 bits cannot hold, goes both ways: rounded to a DOUBLE, and exactly as text.
    """

    column: Column
    position: int
    form: Form
    unit: Decimal = Decimal(1)

    @property
    def name(self) -> str:
        return f"v{self.position}"

    @property
    def code(self) -> str:
        """The name under which `audit` is fed 64 bits that are equal where the values are."""
        return f"h{self.position}" if self.is_text else self.name

    @property
    def is_number(self) -> bool:
        return self.form != "text"

    @property
    def is_text(self) -> bool:
        return self.form in ("text", "wide")

    @property
    def is_date(self) -> bool:
        return self.is_number and self.column.type == "DATE"

    @property
    def infinity(self) -> float | None:
        """What stands for it among the fed numbers, if they can be infinite."""
        return {"float": math.inf, "wide": math.inf, "ticks": INFINITE_TICKS}.get(self.form)

    @property
    def kind(self) -> Kind:
        return Kind.CATEGORICAL if self.column.kind is Kind.NUMERIC and not self.is_number else self.column.kind

    def spelled(self, value: float) -> str:
        """A fed value as text, which the `readable` macro turns into the column's own spelling."""
        if self.form == "decimal":
            return f"{Decimal(value) * self.unit:f}"
        return repr(value + 0)  # -0.0 + 0 is 0.0


def cells_of(source: Table, columns: Sequence[Column], categorical: Sequence[str] | None) -> list[Cells]:
    if not columns:
        raise DbmineError(f"no column is left in {source.label}; see columns and exclude")
    as_text = set(source.pick(categorical))
    return [
        _numeric(column, position)
        if column.kind is Kind.NUMERIC and column not in as_text
        else Cells(column, position, "text")
        for position, column in enumerate(columns, 1)
    ]


def _numeric(column: Column, position: int) -> Cells:
    if column.is_float:
        return Cells(column, position, "float")
    if column.is_temporal:
        return Cells(column, position, "ticks", _TICKS.get(column.type, Decimal("1e-6")))
    if column.digits and column.digits <= _BIGINT_DIGITS:
        return Cells(column, position, "decimal", Decimal(10) ** -(column.places or 0))
    return Cells(
        column, position, "wide" if column.digits or column.type.endswith(("HUGEINT", "BIGNUM")) else "integer"
    )
