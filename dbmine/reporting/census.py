"""What each column is, and which of them a model may use."""

import math
import re
from dataclasses import dataclass, field

from dbmine.core.tables import Column, Kind, Table, folded
from dbmine.learning import screening
from dbmine.plot.style import Record
from dbmine.reporting.study import ROWS, Study, call
from dbmine.reporting.wording import Scale

IDENTIFIER, LEAK = "an identifier", "gives the target away"
_MOST_LEVELS = 200
_FEW_VALUES = 20
_LONG_NUMBER = r"(-?\d+\.\d{5,}(?:e[-+]\d+)?)"


@dataclass
class Census:
    count: int
    profiles: dict[Column, Record]
    trusted: frozenset[Column]  # the columns that are used whatever they look like
    left_out: dict[Column, str] = field(default_factory=dict)  # with the reason

    @classmethod
    def taken(cls, study: Study, table: Table, trusted: frozenset[Column]) -> "Census":
        records = study.records(call("profile", ROWS))
        census = cls(
            records[0]["count"] + records[0]["missing"], dict(zip(table.columns, records, strict=True)), trusted
        )
        for column, profile in census.profiles.items():
            if reason := _useless(column, profile) or (column not in trusted and _suspicious(column, profile)):
                census.left_out[column] = reason
        return census

    @property
    def prefix(self) -> str:
        """For the columns that the report adds. No column of the source starts with it."""
        prefix = "report_"
        while any(folded(column.name).startswith(prefix) for column in self.profiles):
            prefix += "_"
        return prefix

    def scale(self, column: Column) -> Scale:
        profile = self.profiles[column]
        spreads = ((profile["q3"] or 0) - (profile["q1"] or 0), profile["stddev"] or 0)
        return Scale(column, next((spread for spread in spreads if 0 < spread < math.inf), 0))

    def rounded(self, text: str) -> str:
        """A tree's test or an outlier's reason, in which numbers have all their digits."""
        for column in numeric(list(self.profiles)):
            scale = self.scale(column)
            for sign, spelt in (("=", scale.shown), ("<=", scale.bound), (">", scale.bound)):
                opening = f"{column.name} {sign} "
                for long in re.findall(f"(?:^|, ){re.escape(opening)}{_LONG_NUMBER}", text) if opening in text else ():
                    text = text.replace(opening + long, opening + spelt(float(long)))
        return text

    def usable(self, *reserved: Column | None) -> list[Column]:
        return [column for column in self.profiles if column not in self.left_out and column not in reserved]

    def marked(self, reason: str) -> list[Column]:
        return [column for column, own in self.left_out.items() if own == reason]


def names(columns: list[Column]) -> list[str]:
    return [column.name for column in columns]


def numeric(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.kind is Kind.NUMERIC]


def _useless(column: Column, profile: Record) -> str | None:
    if column.kind not in (Kind.NUMERIC, Kind.CATEGORICAL):
        return "neither a number nor a category"
    if not profile["count"]:
        return "empty"
    return "constant" if profile["distinct_count"] == 1 and not profile["missing"] else None


def _suspicious(column: Column, profile: Record) -> str | None:
    count, different = profile["count"], profile["distinct_count"]
    if column.kind is Kind.CATEGORICAL:
        is_identifier = screening.is_mostly_unique(different, count)
    else:
        is_unique = column.is_integer and different == count
        is_identifier = is_unique and screening.may_be_counter(column, count, profile["max"] - profile["min"] + 1)
    is_code = column.kind is Kind.CATEGORICAL or (
        not column.is_temporal and profile["median"] is not None and profile["min"] % 1 == profile["max"] % 1 == 0
    )
    if is_identifier or (is_code and different > _FEW_VALUES and screening.is_named_like_a_key(column)):
        return IDENTIFIER
    return (
        f"more than {_MOST_LEVELS} categories" if column.kind is Kind.CATEGORICAL and different > _MOST_LEVELS else None
    )
