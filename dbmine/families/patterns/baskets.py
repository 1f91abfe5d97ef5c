"""The three shapes that baskets come in, and the arguments that name them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Labels
from dbmine.core.tables import Column, Kind, Table

Basket = Annotated[
    str | None, Labels, "The column that says which basket a row belongs to. Without it, each row is a basket."
]
Item = Annotated[
    str | None,
    Labels,
    """The column of items, or a LIST column of them. Without it, a row's items are the names of its true
    BOOLEAN columns, and `column=value` for its other categorical columns.""",
]
ItemColumns = Annotated[
    list[str] | None, Labels, "Without `item`: the columns that give items. By default, all categorical ones."
]

_NARROW_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT")
_OTHER_SHAPES = "name basket and item, cast 0/1 flags to BOOLEAN, or list numeric columns in categorical := [...]"
LABEL_TYPES = ("INTEGER", "BIGINT", "VARCHAR")


@dataclass(frozen=True)
class Baskets:
    basket: Column | None
    item: Column | None
    columns: tuple[Column, ...]  # where items come from when there is no `item`

    @property
    def reads(self) -> tuple[Column, ...]:
        return tuple(dict.fromkeys(column for column in (self.basket, self.item, *self.columns) if column))

    @property
    def element(self) -> Column:
        """The type of one item."""
        if self.item is None or self.item.element.type == '"NULL"':
            return Column("item", "VARCHAR")
        return self.item.element

    @property
    def label_type(self) -> str:
        """The type in which items pass through Python. Any value survives a cast to text and back."""
        if self.element.type in _NARROW_INTEGERS:
            return "INTEGER"
        return "BIGINT" if self.element.type in ("BIGINT", "UINTEGER") else "VARCHAR"

    def named_items(self, argument: str, values: Sequence[str] | None) -> list[str] | None:
        places = self.element.places
        exact = rf"-?\d+(\.\d{{0,{places or 0}}}0*)?"
        for value in values or ():
            # A cast would round 1.5 to another item.
            if places is not None and not re.fullmatch(exact, value):
                raise DbmineError(f"{argument} has '{value}', but the items are {self.element.type}")
        return None if values is None else list(dict.fromkeys(values))


def find_baskets(
    source: Table,
    basket: str | None,
    item: str | None,
    columns: Sequence[str] | None,
    exclude: Sequence[str] | None,
    categorical: Sequence[str] | None,
    groups: Sequence[Column],
) -> Baskets:
    basket_column = None if basket is None else source.column(basket)
    if item is not None:
        item_column = source.column(item)
        if (columns, exclude, categorical) != (None, None, None):
            raise DbmineError("columns, exclude and categorical choose where items come from; give them or item")
        if item_column == basket_column:
            raise DbmineError(f'basket and item are both "{item_column.name}"; they must be two columns')
        if basket_column is None and item_column.kind is not Kind.LIST:
            raise DbmineError(
                f'column "{item_column.name}" is {item_column.type}, not a LIST; name the basket column too'
            )
        return Baskets(basket_column, item_column, ())

    if basket_column and basket_column.kind is Kind.LIST:
        raise _list_is_not_the_item(basket_column)
    forced = source.pick(categorical)
    chosen = source.choose(
        columns,
        exclude,
        lambda c: c.kind in (Kind.CATEGORICAL, Kind.LIST) or c in forced,
        [*groups, *filter(None, [basket_column])],
    )
    for column in chosen:
        if column.kind is Kind.LIST:
            raise _list_is_not_the_item(column)
    # One text column gives one item a row, so the caller meant another shape, or flags that are numbers.
    has_others = basket_column or any(
        c.kind is Kind.NUMERIC for c in source.choose(None, exclude, bool, [*groups, *chosen])
    )
    if len(chosen) == 1 and chosen[0].type != "BOOLEAN" and columns is None and has_others:
        raise DbmineError(f'only "{chosen[0].name}" of {source.label} would give items, one a row; {_OTHER_SHAPES}')
    if not chosen:
        raise DbmineError(f"{source.label} has no BOOLEAN or text column to take items from; {_OTHER_SHAPES}")
    return Baskets(basket_column, None, chosen)


def _list_is_not_the_item(column: Column) -> DbmineError:
    return DbmineError(f"column \"{column.name}\" is a LIST; pass it as item := '{column.name}', or exclude it")
