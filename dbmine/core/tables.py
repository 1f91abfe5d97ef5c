"""A source as a plan sees it: column names and types, never rows."""

import enum
import functools
import re
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from dbmine.core.errors import DbmineError, suggestion
from dbmine.core.templates import identifier

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_LIST_SUFFIX = re.compile(r"\[\d*\]$")
_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_DECIMAL = re.compile(r"DECIMAL\((\d+), ?(\d+)\)")
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[(),]""")
_FIELD = re.compile(r"""\s*(?:"((?:[^"]|"")*)"|(\S+)) (.*)""", re.S)
_INTEGER = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|BIGNUM")


def folded(name: str) -> str:
    """The name as DuckDB compares it, which ignores the case of ASCII letters alone."""
    return name.translate(_ASCII_LOWER)


class Kind(enum.StrEnum):
    CATEGORICAL = "categorical"
    NUMERIC = "numeric"
    LIST = "list"
    OTHER = "other"


@dataclass(frozen=True)
class Column:
    name: str
    type: str

    @property
    def sql(self) -> str:
        return identifier(self.name)

    @property
    def kind(self) -> Kind:
        if _LIST_SUFFIX.search(self.type):
            return Kind.LIST
        if self.type in ("VARCHAR", "BOOLEAN", "UUID") or self.type.startswith("ENUM("):
            return Kind.CATEGORICAL
        if self.is_integer or self.is_float or self.is_temporal or self.type.startswith("DECIMAL"):
            return Kind.NUMERIC
        return Kind.OTHER

    @property
    def is_integer(self) -> bool:
        return _INTEGER.fullmatch(self.type) is not None

    @property
    def is_float(self) -> bool:
        return self.type in ("FLOAT", "DOUBLE")

    @property
    def digits(self) -> int | None:
        """How many digits a DECIMAL has in all."""
        decimal = _DECIMAL.fullmatch(self.type)
        return int(decimal[1]) if decimal else None

    @property
    def places(self) -> int | None:
        """How many decimal places an integer or a DECIMAL has."""
        decimal = _DECIMAL.fullmatch(self.type)
        return int(decimal[2]) if decimal else 0 if self.is_integer else None

    @property
    def is_temporal(self) -> bool:
        return self.type.startswith(("DATE", "TIMESTAMP")) and not _LIST_SUFFIX.search(self.type)

    @property
    def hashes_well(self) -> bool:
        """Whether DuckDB's `hash` tells its values apart, whichever dictionary or width they are stored in."""
        is_word = self.is_integer and "HUGE" not in self.type
        return is_word or self.is_float or self.is_temporal or self.type in ("VARCHAR", "BOOLEAN", "BLOB")

    @property
    def levels(self) -> tuple[str, ...] | None:
        """All values of an ENUM or BOOLEAN, as text, in their order."""
        if self.type.startswith("ENUM(") and self.kind is Kind.CATEGORICAL:
            return tuple(level.replace("''", "'") for level in _QUOTED.findall(self.type))
        return ("false", "true") if self.type == "BOOLEAN" else None

    @property
    def element(self) -> "Column":
        """What one entry of this LIST column holds; any other column is its own element."""
        return Column(self.name, _LIST_SUFFIX.sub("", self.type))

    @property
    def fields(self) -> tuple["Column", ...]:
        """Those of a STRUCT; any other column has none."""
        return struct_fields(self.type) if self.type.startswith("STRUCT(") and self.type.endswith(")") else ()


def struct_fields(text: str) -> tuple[Column, ...]:
    """From a type like `STRUCT(a INTEGER)`. Another connection's parser would not know the caller's extensions."""
    fields, depth, start = [], 0, text.index("(") + 1
    for token in _TOKEN.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if (token[0], depth) in ((",", 1), (")", 0)):
            fields.append(_FIELD.fullmatch(text[start : token.start()]))
            start = token.end()
    return tuple(Column(found[2] or found[1].replace('""', '"'), found[3]) for found in fields if found)


@dataclass(frozen=True)
class Table:
    label: str  # what messages call it
    sql: str  # what stands for its rows after FROM
    columns: tuple[Column, ...]
    stable: bool = False  # whether two reads are sure to give the same rows, and cheaply
    name: str | None = None  # SQL for the caller's own name of it, if it has one
    dialect: str = "duckdb"  # of the engine that holds the rows
    # A warehouse's column of a type that DuckDB lacks is read through a cast. This is SQL for it as it was, by name.
    originals: Mapping[str, str] = field(default_factory=dict, compare=False)
    # For some of those, the warehouse's name of the type, to which it can cast a value's text.
    own_types: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def is_remote(self) -> bool:
        """Whether the rows are in a warehouse, from which only tallies may come."""
        return self.dialect != "duckdb"

    @property
    def untouched(self) -> dict[str, str]:
        """SQL for each column, by name, where a result passes it on."""
        return {column.name: self.originals.get(column.name, column.sql) for column in self.columns}

    @property
    def types(self) -> dict[str, str]:
        return {column.name: column.type for column in self.columns}

    def find(self, name: str) -> Column | None:
        return self._by_name.get(folded(name))

    @functools.cached_property
    def _by_name(self) -> dict[str, Column]:
        return {folded(column.name): column for column in self.columns}

    def column(self, name: str) -> Column:
        if column := self.find(name):
            return column
        raise DbmineError(f'no column "{name}" in {self.label}; {suggestion(name, (c.name for c in self.columns))}')

    def pick(self, names: Iterable[str] | None) -> tuple[Column, ...]:
        """The named columns, each once, in the order given."""
        return tuple(dict.fromkeys(self.column(name) for name in names or ()))

    def choose(
        self,
        columns: Sequence[str] | None,
        exclude: Sequence[str] | None,
        suits: Callable[[Column], bool],
        reserved: Iterable[Column] = (),
    ) -> tuple[Column, ...]:
        """Apply `columns` and `exclude`. By default, take all that suit and have no other role."""
        reserved = tuple(reserved)
        left_out = {*self.pick(exclude), *reserved}
        for column in {*self.pick(columns)}.intersection(reserved).difference(self.pick(exclude)):
            raise DbmineError(f'column "{column.name}" is in columns, but has another role in this call; drop one')
        offered = filter(suits, self.columns) if columns is None else self.pick(columns)
        return tuple(column for column in offered if column not in left_out)

    def choose_numeric(
        self, columns: Sequence[str] | None, exclude: Sequence[str] | None, reserved: Iterable[Column] = ()
    ) -> tuple[Column, ...]:
        """As `choose`, for a function that needs at least one column, all numeric."""
        chosen = self.choose(columns, exclude, lambda column: column.kind is Kind.NUMERIC, reserved)
        for column in chosen:
            self.numeric(column.name)
        if not chosen:
            raise DbmineError(f"no numeric column is left in {self.label}; cast one, or see columns and exclude")
        return chosen

    def numeric(self, name: str) -> Column:
        column = self.column(name)
        if column.kind is not Kind.NUMERIC:
            raise DbmineError(f'column "{column.name}" of {self.label} is {column.type}, but numbers are needed')
        return column

    def weights(self, name: str | None) -> Column | None:
        column = None if name is None else self.numeric(name)
        if column and column.is_temporal:
            raise DbmineError(f'column "{column.name}" is {column.type}, but weights are numbers')
        return column


def refuse_clashes(kept: Iterable[Column], added: Iterable[str], remedy: str) -> None:
    """A result holds the user's `kept` columns and the `added` ones, so no name may be in both."""
    taken = {folded(name) for name in added}
    for column in kept:
        if folded(column.name) in taken:
            raise DbmineError(f'column "{column.name}" has the name of a result column; {remedy}')
