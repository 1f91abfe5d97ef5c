"""The order of a column's categories, and which of two classes is the positive one. Both go by their text."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from dbmine.core.errors import DbmineError, listing
from dbmine.core.tables import Column, Kind


def level_order(column: Column) -> Callable[[str], Any]:
    """A sort key: an ENUM as it is declared, numbers by size, and all else by code point."""
    if column.levels:
        return {level: place for place, level in enumerate(column.levels)}.__getitem__
    return Decimal if column.kind is Kind.NUMERIC and not column.is_temporal else str


def positive_class(labels: Sequence[str], counts: Sequence[float], named: str | None = None) -> int | None:
    """Its place among `labels`. Of two it is true, else 1, else the rarer, else the later. Of more it must be named."""
    if named is not None:
        if (place := place_of(named, labels)) is None:
            raise DbmineError(f"positive is '{named}', but the classes are {listing(labels)}")
        return place
    # An ENUM may declare classes that never occur.
    pair = [place for place, count in enumerate(counts) if count or len(labels) == 2]
    if len(pair) != 2:
        return None
    for usual in ("true", "1"):
        if (place := place_of(usual, [labels[place] for place in pair])) is not None:
            return pair[place]
    return pair[int(counts[pair[1]] <= counts[pair[0]])]


def place_of(text: str, labels: Sequence[str]) -> int | None:
    """An argument arrives as text, so 1 must find 1.0, and true must find True."""
    for spelling in (str, _canonical):
        spelt = [spelling(label) for label in labels]
        if spelt.count(spelling(text)) == 1:
            return spelt.index(spelling(text))
    return None


def _canonical(text: str) -> str:
    return text.rstrip("0").removesuffix(".") if "." in text else text.lower()
