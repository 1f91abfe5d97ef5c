"""One-hot encoding. A row's value is looked up once, as a code, and each new column tests that code."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dbmine.core.tables import Column, Kind, folded
from dbmine.core.templates import macro
from dbmine.transforms.transform import Transform

_APPLY = "transforms/encoding.sql"
# Levels count from 1.
_UNSEEN, _MISSING = 0, -1


@dataclass(frozen=True)
class Encoding:
    levels: Mapping[Column, Sequence[str]]
    prefix: str = ""
    drop_first: bool = False
    missing: str = "zeros"  # or null, or column
    unseen: str = "zeros"  # or error, or column

    @functools.cached_property
    def indicators(self) -> dict[str, tuple[Column, int]]:
        """By the name of each new column: the column that it comes from, and the code for which it is 1."""
        names, tests = [], []
        for column, levels in self.levels.items():
            labels = dict(list(enumerate(levels, 1))[self.drop_first :])
            if self.unseen == "column":
                labels[_UNSEEN] = "other"
            if self.missing == "column":
                labels[_MISSING] = "missing"
            names += [f"{self.prefix}{column.name}_{label}".replace("\0", "") for label in labels.values()]
            tests += [(column, code) for code in labels]
        return dict(zip(_told_apart(names), tests, strict=True))

    def transform(self, function: str, keep: bool) -> Transform:
        coded = macro(_APPLY, "coded")
        missing, unseen = None if self.missing == "null" else _MISSING, None if self.unseen == "error" else _UNSEEN
        codes = {column: f"__dbmine_code_{number}" for number, column in enumerate(self.levels, 1)}
        shared = {
            codes[column]: coded(function, column, levels, _compared_as(column, levels), missing, unseen)
            for column, levels in self.levels.items()
        }
        indicator = macro(_APPLY, "indicator")
        outputs: dict[str, str | None] = {} if keep else {column.name: None for column in self.levels}
        outputs |= {name: indicator(codes[column], code) for name, (column, code) in self.indicators.items()}
        return Transform(tuple(self.levels), lambda _: outputs, shared=shared)


def _compared_as(column: Column, levels: Sequence[str]) -> str:
    """A type in which no level is rounded to another."""
    if column.kind is not Kind.NUMERIC or column.is_float or column.is_temporal:
        return "VARCHAR" if column.type.startswith("ENUM(") else column.type
    return "HUGEINT" if column.is_integer and all(level.lstrip("-").isdigit() for level in levels) else "DOUBLE"


def _told_apart(names: list[str]) -> list[str]:
    """The names, with a number after each that DuckDB would take for an earlier one."""
    taken, seen, distinct = set(map(folded, names)), set(), []
    for name in names:
        numbered = (f"{name}_{number}" for number in itertools.count(2))
        distinct.append(next(n for n in numbered if folded(n) not in taken) if folded(name) in seen else name)
        seen.add(folded(name))
        taken.add(folded(distinct[-1]))
    return distinct
