"""`must_link` and `cannot_link` as a call gives them. Rows that must be together, at any remove, make a unit."""

import json
from dataclasses import dataclass
from typing import Annotated, Any

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Structure
from dbmine.core.tables import Column, Table
from dbmine.core.templates import macro


def _are_pairs(given: Any) -> bool:
    return isinstance(given, list) and all(
        isinstance(pair, list) and len(pair) == 2 and all(isinstance(value, str | int | float) for value in pair)
        for pair in given
    )


_PAIRS = Structure("a list of pairs of ids, as in [[1, 2], [5, 8]]", _are_pairs)
Id = Annotated[str | None, "The column whose values `must_link` and `cannot_link` name. It is no feature."]
MustLink = Annotated[object, _PAIRS, "Pairs of ids whose rows must be in one cluster, as in `[[1, 2], [5, 8]]`."]
CannotLink = Annotated[object, _PAIRS, "Pairs of ids whose rows must be in different clusters."]


@dataclass(frozen=True)
class Links:
    column: Column
    ids: list[str]  # the other fields have places in this
    together: list[tuple[int, int]]
    apart: list[tuple[int, int]]
    units: list[int]  # of each id: the first id of its unit

    @classmethod
    def of(cls, source: Table, id: str | None, must_link: Any, cannot_link: Any) -> "Links | None":
        if not (must_link or cannot_link):
            return None
        if id is None:
            raise DbmineError("must_link and cannot_link need id, the column whose values they name")
        column = source.column(id)
        places: dict[str, int] = {}

        def place(value: object) -> int:
            if column.is_integer and isinstance(value, float) and value.is_integer():
                value = int(value)
            return places.setdefault(value if isinstance(value, str) else json.dumps(value), len(places))

        together, apart = ([(place(a), place(b)) for a, b in pairs or ()] for pairs in (must_link, cannot_link))
        links = cls(column, list(places), together, apart, _units(len(places), together))
        for a, b in apart:
            if links.units[a] == links.units[b]:
                cause = "a row cannot be apart from itself" if a == b else "must_link joins them, or a chain of it does"
                raise DbmineError(f"cannot_link parts {links.shown(a)} and {links.shown(b)}, but {cause}")
        return links

    @property
    def tag(self) -> str:
        """SQL for the place of a row's id."""
        return macro("fragments/values.sql", "place_among")(self.column, self.ids)

    def shown(self, place: int) -> str:
        return f"'{self.ids[place]}'"


def _units(count: int, together: list[tuple[int, int]]) -> list[int]:
    parents = list(range(count))

    def root(place: int) -> int:
        while parents[place] != place:
            parents[place] = parents[parents[place]]
            place = parents[place]
        return place

    for pair in together:
        first, second = sorted(map(root, pair))
        parents[second] = first
    return [*map(root, range(count))]
