import itertools
from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Categorical, Exclude, Range, Source
from dbmine.core.plans import Plan, Query
from dbmine.core.registry import table_function
from dbmine.core.tables import Kind, Table, refuse_clashes
from dbmine.families.patterns.baskets import Basket, Item, ItemColumns, find_baskets

_RULE_COLUMNS = ("antecedent", "consequent", "confidence", "lift")


@table_function()
def recommend(
    rules: Annotated[Table, "A result of `association_rules`, given like any source."],
    source: Source,
    basket: Basket = None,
    item: Item = None,
    *,
    top: Annotated[int, Range(1), "The most items to suggest for a basket."] = 5,
    columns: ItemColumns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: Annotated[
        list[str] | None,
        "Columns that send a basket to its group's rules. By default, those of `rules` before `antecedent`.",
    ] = None,
) -> Plan:
    """Suggest items that each basket lacks, from the rules whose antecedent it holds.

    An item is suggested once, by its best rule: the most confident, then the one with the highest lift,
    then the shortest and the first in sort order. Items rank by confidence, lift and then their own
    order. A basket that no rule fits has no row. Missing values are read as in `frequent_itemsets`.

    Returns:
        The basket (its column, or `basket`, the row's number from 1), `rank` (from 1), `item`,
        `confidence`, `lift` and `because` (the rule's antecedent), ordered by basket and rank.

    Example:
        WITH rules AS (FROM dbmine.association_rules('orders', 'order_id', 'product'))
        FROM dbmine.recommend('rules', 'orders', 'order_id', 'product', top := 3)
    """
    for name in _RULE_COLUMNS:
        if not rules.find(name):
            raise DbmineError(f'no column "{name}" in {rules.label}; rules must be a result of association_rules')
    antecedent = rules.column("antecedent")
    if group_by is None:
        group_by = [column.name for column in itertools.takewhile(lambda c: c != antecedent, rules.columns)]
        for name in group_by:
            if not source.find(name):
                raise DbmineError(
                    f'the rules are grouped by "{name}", which {source.label} lacks; '
                    "add that column, or pass group_by := [] to use all rules for every basket"
                )
    groups = source.pick(group_by)
    baskets = find_baskets(source, basket, item, columns, exclude, categorical, groups)
    kept = [*groups, *filter(None, [baskets.basket])]
    added = ["rank", "item", "confidence", "lift", "because", *([] if baskets.basket else ["basket"])]
    refuse_clashes(kept, added, "rename it in the source")
    # Rules that went through a CSV file have their lists as text.
    rule_item = antecedent.element if antecedent.kind is Kind.LIST else baskets.element
    are_alike = rule_item.type == baskets.element.type or rule_item.kind == baskets.element.kind == Kind.NUMERIC
    return Query(
        "patterns/recommend.sql",
        {
            "rules": rules,
            "source": source,
            "baskets": baskets,
            "groups": groups,
            "rule_groups": rules.pick(group_by),
            "item_type": rule_item.type,
            "compare_as_text": not are_alike,
            "top": top,
        },
    )
