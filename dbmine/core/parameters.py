"""A parameter, read from its annotation. Constraints are data, and word their own errors."""

import inspect
import json
import math
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Table
from dbmine.core.templates import literal


class Value:
    """Marks an argument that is a value of the data, such as an item. The plan receives its text."""


class Labels:
    """Marks an argument that names columns of labels, which a CSV file's typing must keep apart."""


class Lines:
    """Marks a source that is the path of a text file. The plan receives a table of the one column `line`."""


class FileOption:
    """Marks an argument that says how the call's files are read. The engine applies it before the plan is made."""


@dataclass(frozen=True)
class Structure:
    """Describes an argument of the type `object`, which may take several forms. The plan receives it as JSON has it."""

    expectation: str
    accepts: Callable[[Any], bool]


@dataclass(frozen=True)
class Range:
    low: float = -math.inf
    high: float = math.inf
    above: bool = False  # whether `low` itself is ruled out

    def __contains__(self, number: float) -> bool:
        return (number > self.low if self.above else number >= self.low) and number <= self.high

    def __str__(self) -> str:
        limits = []
        if self.low > -math.inf:
            limits.append(f"above {self.low:g}" if self.above else f"of at least {self.low:g}")
        if self.high < math.inf:
            limits.append(f"at most {self.high:g}")
        return " and ".join(limits)


_NOUNS: dict[type, tuple[str, str]] = {
    Table: ("a table name, a file path or a SELECT, in quotes", ""),
    str: ("text", "names"),
    Value: ("a value", "values"),
    int: ("a whole number", "whole numbers"),
    float: ("a number", "numbers"),
    bool: ("true or false", ""),
}
_LARGEST_INTEGER = 2**62


@dataclass(frozen=True)
class Parameter:
    name: str
    doc: str
    type: type  # a key of _NOUNS, or object
    structure: Structure | None
    is_list: bool
    is_lines: bool
    is_file_option: bool
    names_labels: bool
    by_column: bool  # whether it maps names of columns to what the other fields describe
    choices: tuple[str, ...]
    range: Range
    required: bool
    positional: bool
    default: object

    @classmethod
    def read(cls, declared: inspect.Parameter) -> "Parameter":
        """Read `name: Annotated[type, constraints..., "doc"] = default`."""
        hint, *notes = typing.get_args(declared.annotation)
        if typing.get_origin(hint) in (typing.Union, types.UnionType):
            (hint,) = (option for option in typing.get_args(hint) if option is not types.NoneType)
        if by_column := typing.get_origin(hint) is dict:
            _, hint = typing.get_args(hint)
        if is_list := typing.get_origin(hint) is list:
            (hint,) = typing.get_args(hint)
        choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
        required = declared.default is declared.empty
        return cls(
            name=declared.name,
            doc=" ".join(notes[-1].split()),
            type=str if choices else Value if Value in notes else hint,
            structure=next((note for note in notes if isinstance(note, Structure)), None),
            is_list=is_list,
            is_lines=Lines in notes,
            is_file_option=FileOption in notes,
            names_labels=Labels in notes,
            by_column=by_column,
            choices=choices,
            range=next((note for note in notes if isinstance(note, Range)), Range()),
            required=required,
            positional=declared.kind is not declared.KEYWORD_ONLY,
            default=None if required else declared.default,
        )

    @property
    def expectation(self) -> str:
        if self.structure:
            return self.structure.expectation
        if self.choices:
            return "one of " + ", ".join(f"'{choice}'" for choice in self.choices)
        if self.is_lines:
            return "a file path or glob"
        one, many = _NOUNS[self.type]
        each = f"{'a list of ' + many if self.is_list else one} {self.range}".strip()
        return f"a struct or MAP with {each} for each column" if self.by_column else each

    @property
    def shown_default(self) -> str:
        return repr(self.default) if isinstance(self.default, float) else literal(self.default)

    def check(self, given: Any) -> Any:
        """The value for the plan, from an argument as JSON has it. NULL stands for the default."""
        if given is None and not self.required:
            return self.default
        checked = self._mapping(given) if self.by_column else self._entries(given)
        if checked is None:
            raise DbmineError(f"{self.name} must be {self.expectation}, not {_shown(given)}")
        return checked

    def _mapping(self, given: Any) -> dict[str, Any] | None:
        if not isinstance(given, dict):
            return None
        checked = {name: self._entries(entry) for name, entry in given.items()}
        return None if None in checked.values() else checked

    def _entries(self, given: Any) -> Any:
        entries = given if self.is_list and isinstance(given, list) else [given]
        values = [self._convert(entry) for entry in entries]
        return None if None in values else values if self.is_list else values[0]

    def _convert(self, given: Any) -> Any:
        if self.structure:
            return given if self.structure.accepts(given) else None
        if self.type is Table:
            return given if isinstance(given, str | dict) and given else None
        if self.type is Value and isinstance(given, int | float):
            return json.dumps(given)
        if self.type in (int, float):
            return self._number(given)
        if self.choices:
            return given.lower() if isinstance(given, str) and given.lower() in self.choices else None
        return given if isinstance(given, bool if self.type is bool else str) else None

    def _number(self, given: Any) -> float | None:
        if type(given) not in (int, float) or not abs(given) < 1e308 or given not in self.range:
            return None
        if self.type is float:
            return float(given)
        return min(int(given), _LARGEST_INTEGER) if given == int(given) else None


def _shown(given: object) -> str:
    if isinstance(given, list):
        return "[" + ", ".join(map(_shown, given)) + "]"
    if isinstance(given, str):
        return f"'{given}'"
    return "NULL" if given is None else json.dumps(given)


Source = Annotated[Table, "The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT."]
GroupBy = Annotated[list[str] | None, Labels, "Gives one result per group, with these columns first."]
Exclude = Annotated[list[str] | None, "Columns to leave out."]
Categorical = Annotated[list[str] | None, Labels, "Numeric columns to treat as categories."]
Columns = Annotated[list[str] | None, "The columns to use. By default, all that suit."]
FitOn = Annotated[Table | None, "Takes the statistics from this source instead, so that test rows never leak in."]
Prefix = Annotated[str, "Goes before the names of the added columns."]
Weight = Annotated[str | None, "A column that says how many rows each row counts as. At 0 or NULL it is left out."]
Seed = Annotated[int, Range(0), "The same seed gives the same result."]
