from typing import Annotated, Literal

from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Exclude, GroupBy, Source
from dbmine.core.plans import Deferred, Plan, Shape
from dbmine.core.registry import table_function
from dbmine.families.patterns.baskets import LABEL_TYPES, Basket, Item, ItemColumns, find_baskets
from dbmine.families.patterns.search import (
    DEFAULT_MAX_RESULTS,
    MaxLength,
    MaxResults,
    Method,
    MinCount,
    MinSupport,
    MustContain,
    Search,
    Top,
    mining_run,
)

_SHAPES = {label: Shape(items=f"{label}[]", count="BIGINT", support="DOUBLE") for label in LABEL_TYPES}


@table_function(shapes=_SHAPES.values(), pushes_down=True)
def frequent_itemsets(
    source: Source,
    basket: Basket = None,
    item: Item = None,
    *,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    max_length: MaxLength = None,
    kind: Annotated[
        Literal["all", "closed", "maximal"],
        """`closed` keeps the itemsets that have no superset with the same count, and `maximal` those
        that have no frequent superset, even one longer than `max_length`.""",
    ] = "all",
    must_contain: MustContain = None,
    top: Top = None,
    method: Method = "auto",
    max_results: MaxResults = DEFAULT_MAX_RESULTS,
    columns: ItemColumns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Find the sets of items that many baskets hold.

    An item counts once in a basket, however often it occurs there. A missing item is no item, but
    its basket still counts. An item whose basket is missing is an error.

    Returns:
        `items` (a sorted list), `length`, `count` and `support` (`count` over all baskets), ordered
        by `count DESC, length, items`.

    Example:
        FROM dbmine.frequent_itemsets('orders', 'order_id', 'product', min_support := 0.05)
    """
    groups = source.pick(group_by)
    baskets = find_baskets(source, basket, item, columns, exclude, categorical, groups)
    required = baskets.named_items("must_contain", must_contain) or []
    search = Search(min_support, min_count, max_length, required, top, method, max_results)

    def algorithm(job: Job) -> Deferred:
        from dbmine.families.patterns.mining.itemsets import itemset_table

        return itemset_table(job, search, kind)

    result_columns = ("items", "length", "count", "support")
    shape = _SHAPES[baskets.label_type]
    return mining_run(
        "patterns/frequent_itemsets.sql", source, baskets, groups, search, algorithm, shape, result_columns
    )
