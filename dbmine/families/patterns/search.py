"""The arguments that both miners take, and the plan that they share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from dbmine.core.errors import DbmineError, needs_rows
from dbmine.core.parameters import Range, Value
from dbmine.core.plans import Algorithm, Run, Shape
from dbmine.core.tables import Column, Kind, Table, refuse_clashes
from dbmine.families.patterns.baskets import Baskets

DEFAULT_MAX_RESULTS = 10_000_000
_DEFAULT_SUPPORT = 0.01
_DEFAULT_COUNT = 5
_ITEMS = ("code", "label", "required", "in_antecedent", "in_consequent")

MinSupport = Annotated[
    float | None,
    Range(0, 1, above=True),
    f"""The least share of all baskets that must hold a pattern. Unless this or `min_count` is given, a
    pattern needs a share of {_DEFAULT_SUPPORT} and {_DEFAULT_COUNT} baskets.""",
]
MinCount = Annotated[
    int | None, Range(1), "The least number of baskets that must hold a pattern; replaces `min_support`."
]
MaxLength = Annotated[int | None, Range(1), "The most items in a pattern."]
MustContain = Annotated[list[str] | None, Value, "Items that every pattern must hold, all of them."]
Top = Annotated[int | None, Range(1), "Returns only this many rows, the first in the result's order, per group."]
Method = Annotated[
    Literal["auto", "apriori", "eclat"],
    """`eclat` searches in memory; `apriori` counts level by level in SQL, and can spill; `auto` takes
    `eclat` while the baskets fit, and `apriori` in a warehouse. The rows are the same.""",
]
MaxResults = Annotated[int, Range(1), "A larger result is refused, never cut short."]


@dataclass(frozen=True)
class Search:
    min_support: float | None
    min_count: int | None
    max_length: int | None
    must_contain: Sequence[str]
    top: int | None
    method: str
    max_results: int

    def __post_init__(self) -> None:
        if self.top and self.top > self.max_results:
            raise DbmineError(f"top is {self.top:,}, more than max_results ({self.max_results:,}); raise max_results")

    @property
    def least_share(self) -> float:
        return 0.0 if self.min_count else self.min_support or _DEFAULT_SUPPORT

    @property
    def least_count(self) -> int:
        return self.min_count or (1 if self.min_support else _DEFAULT_COUNT)

    def needed_count(self, baskets: int) -> int:
        """The least count whose support, as the result shows it, reaches the threshold."""
        count = math.floor(self.least_share * baskets)
        while baskets and count / baskets < self.least_share:
            count += 1
        return max(count, self.least_count)


def mining_run(
    template: str,
    source: Table,
    baskets: Baskets,
    groups: tuple[Column, ...],
    search: Search,
    algorithm: Algorithm,
    shape: Shape,
    result_columns: Sequence[str],
    antecedent_in: Sequence[str] | None = None,
    consequent_in: Sequence[str] | None = None,
) -> Run:
    if baskets.basket and not baskets.item:
        raise DbmineError("basket is given without item; name the column of items too")
    refuse_clashes(groups, result_columns, "rename it in the source")
    run = Run(
        template,
        {
            "baskets": baskets,
            "search": search,
            "antecedent_in": antecedent_in,
            "consequent_in": consequent_in,
        },
        source,
        baskets.reads,
        {
            "items": _ITEMS,
            "baskets": ("group_id", "codes", "anchored"),
        },
        algorithm,
        shape,
        groups,
        scans=3,
    )
    return _pushed_down(run, baskets, search) if source.is_remote else run


def _pushed_down(run: Run, baskets: Baskets, search: Search) -> Run:
    if search.method == "eclat":
        raise needs_rows("method := 'eclat'")
    if baskets.element.kind not in (Kind.CATEGORICAL, Kind.NUMERIC):
        raise DbmineError(f"the items are {baskets.element.type}; to mine them in a warehouse, cast them to text")
    return replace(
        run,
        feeds={"census": ("spelling", "owner", "baskets"), "entries": ("basket", "item")},
        tallied=("census",),
        derived={"items": (*_ITEMS, "spelling", "is_searched"), "sizes": ("group_id", "baskets")},
    )
