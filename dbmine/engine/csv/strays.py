"""Finds the columns of numbers that a few words, or unlike units, would turn into text."""

from collections.abc import Sequence
from typing import NamedTuple

import duckdb

from dbmine.core.errors import listing
from dbmine.core.reading import set_option
from dbmine.core.templates import literal, render
from dbmine.engine.csv.formats import CODE, MARKERS, any_number


class _Mixture(NamedTuple):
    name: str
    numbers: int
    words: int
    distinct_numbers: int
    distinct_words: int
    distinct_codes: int  # among the words
    are_digits: bool  # all the numbers
    usual_words: list[str] | None
    unlike_numbers: list[str]

    @property
    def is_numeric(self) -> bool:
        """Not so identifiers such as 536365 and C536379, nor a few levels such as 2, 4 and more."""
        if self.are_digits and 2 * self.distinct_codes >= self.distinct_words:
            return False
        words_are_rare = self.words < self.numbers and self.words <= max(2, self.numbers / 9)
        return words_are_rare or self.distinct_numbers >= max(10, 5 * self.distinct_words)

    def complaint(self, label: str) -> str:
        retype = set_option("types", f"""{{"{self.name}": "number"}} or {{"{self.name}": "text"}}""")
        if not self.usual_words:
            finding = (
                f"has numbers with unlike units or decimal marks, such as {listing(dict.fromkeys(self.unlike_numbers))}"
            )
            return f'column "{self.name}" of {label} {finding}; write them alike, or {retype}'
        mark = set_option("missing_markers", literal(self.usual_words))
        return f'column "{self.name}" of {label} has numbers, but also {listing(self.usual_words)}; {mark}, or {retype}'


def complaints(con: duckdb.DuckDBPyConnection, label: str, cells: str, names: Sequence[str]) -> dict[str, str]:
    """What is wrong with each such column among `names`, which no format fits."""

    def ask(names: Sequence[str], in_full: bool) -> list[tuple]:  # type: ignore[type-arg]
        context = {"cells": cells, "number": any_number(), "code": CODE, "markers": MARKERS}
        return con.execute(render("engine/csv/strays.sql", names=names, in_full=in_full, **context)).fetchall()

    # Counting distinct values is dear, and most columns of text have no number at all.
    mixed = [name for (name,) in ask(names, in_full=False)] if names else []
    mixtures = map(_Mixture._make, ask(mixed, in_full=True) if mixed else [])
    return {mixture.name: mixture.complaint(label) for mixture in mixtures if mixture.is_numeric}
