"""The columns that the metric functions take, and how classes of two types are compared."""

from dataclasses import dataclass
from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Labels, Value
from dbmine.core.tables import Column, Kind, Table

Actual = Annotated[str, Labels, "The column of true classes."]
Predicted = Annotated[str, Labels, "The column of predicted classes."]
Positive = Annotated[str | None, Value, "The class of interest. Of two it is by default true, else 1, else the rarer."]


def class_column(source: Table, name: str) -> Column:
    column = source.column(name)
    if column.kind not in (Kind.CATEGORICAL, Kind.NUMERIC):
        raise DbmineError(f'column "{column.name}" is {column.type}, but classes are needed; cast it to text')
    return column


def holds_numbers(column: Column) -> bool:
    return column.kind is Kind.NUMERIC and not column.is_temporal


def distinct(*columns: Column | None) -> tuple[Column, ...]:
    return tuple(dict.fromkeys(filter(None, columns)))


@dataclass(frozen=True)
class ClassPair:
    actual: Column
    predicted: Column

    @classmethod
    def of(cls, source: Table, actual: str, predicted: str) -> "ClassPair":
        pair = cls(class_column(source, actual), class_column(source, predicted))
        if not (pair.has_one_type or pair.as_numbers or pair._is_text):
            raise DbmineError(
                f'column "{pair.actual.name}" is {pair.actual.type} and column "{pair.predicted.name}" is '
                f"{pair.predicted.type}, so their classes cannot be compared; cast one to the other's type"
            )
        return pair

    @property
    def has_one_type(self) -> bool:
        return self.actual.type == self.predicted.type

    @property
    def as_numbers(self) -> bool:
        """Whether classes are spelt as whole numbers, where a BOOLEAN is 0 or 1."""
        others = [column for column in (self.actual, self.predicted) if column.type != "BOOLEAN"]
        return bool(others) and all(map(holds_numbers, others))

    @property
    def spelling(self) -> Column:
        """A column of the type whose text and order the classes of both have."""
        return Column(self.actual.name, "HUGEINT" if self.as_numbers else self.class_type)

    @property
    def class_type(self) -> str:
        """The type in which a class of either column comes back."""
        return "VARCHAR" if self._is_text and not self.has_one_type else self.actual.type

    @property
    def _is_text(self) -> bool:
        return all(c.type == "VARCHAR" or c.type.startswith("ENUM(") for c in (self.actual, self.predicted))
