"""What `audit` is asked to check, and what it finds."""

from dataclasses import dataclass, field
from typing import Literal

from dbmine.core.tables import Column

EXAMPLES = 5
# In the order of the result.
FindingName = Literal[
    "not_unique", "null", "not_consecutive", "disguised_missing", "variant_spelling", "redundant", "duplicate_rows"
]


@dataclass(frozen=True)
class Rules:
    unique: tuple[Column, ...]
    not_null: tuple[Column, ...]
    consecutive: tuple[Column, ...]
    min_correlation: float


@dataclass(frozen=True)
class Finding:
    finding: FindingName
    count: int
    detail: str
    examples: list[str] = field(default_factory=list)
    is_spelled: bool = True  # false where the examples are fed numbers, which SQL has yet to spell


@dataclass(frozen=True)
class Facts:
    """Of a column's values that are present."""

    count: int = 0
    distinct_count: int = 0
    mode_count: int = 0
    mode: str = ""
    median: float | None = None  # in the units in which the column was fed
