from typing import Annotated

from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Exclude, GroupBy, Range, Source, Value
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

_SHAPES = {
    label: Shape(
        antecedent=f"{label}[]",
        consequent=f"{label}[]",
        count="DOUBLE",
        antecedent_count="DOUBLE",
        consequent_count="DOUBLE",
        baskets="DOUBLE",
        p_value="DOUBLE",
    )
    for label in LABEL_TYPES
}
RULE_COLUMNS = (
    *("antecedent", "consequent", "count", "support", "confidence", "lift", "leverage"),
    *("conviction", "kulczynski", "imbalance_ratio", "p_value"),
)


@table_function(shapes=_SHAPES.values(), pushes_down=True)
def association_rules(
    source: Source,
    basket: Basket = None,
    item: Item = None,
    *,
    min_support: MinSupport = None,
    min_count: MinCount = None,
    min_confidence: Annotated[float, Range(0, 1), "The least confidence of a rule."] = 0.5,
    min_lift: Annotated[float | None, Range(0), "The least lift of a rule."] = None,
    max_length: MaxLength = None,
    max_consequent: Annotated[int, Range(1), "The most items in a consequent."] = 1,
    must_contain: MustContain = None,
    antecedent_in: Annotated[list[str] | None, Value, "The only items that an antecedent may hold."] = None,
    consequent_in: Annotated[list[str] | None, Value, "The only items that a consequent may hold."] = None,
    drop_redundant: Annotated[
        bool, "Leaves out a rule if it is at least as confident with only a part of its antecedent."
    ] = False,
    top: Top = None,
    method: Method = "auto",
    max_results: MaxResults = DEFAULT_MAX_RESULTS,
    columns: ItemColumns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Find rules of the form "baskets with these items also hold those".

    Baskets and missing values are read as in `frequent_itemsets`. Thresholds are inclusive. A rule's
    length and support count the items of both its sides, and neither side is empty.

    Returns:
        `antecedent` and `consequent` (sorted lists A and C), `count` (baskets with both), and:

        - `support`: P(A and C)
        - `confidence`: P(C given A)
        - `lift`: confidence / P(C)
        - `leverage`: support - P(A) P(C)
        - `conviction`: (1 - P(C)) / (1 - confidence); infinite if the rule never fails, NULL if C is
          in every basket
        - `kulczynski`: the mean of P(C given A) and P(A given C)
        - `imbalance_ratio`: abs(P(A) - P(C)) / P(A or C)
        - `p_value`: Fisher's exact test, one-sided, not corrected for the number of rules

        Rows are ordered by `lift DESC, confidence DESC, count DESC`, then by the length and the items
        of the antecedent, and of the consequent.

    Example:
        FROM dbmine.association_rules('orders', 'order_id', 'product', min_confidence := 0.6)
    """
    groups = source.pick(group_by)
    baskets = find_baskets(source, basket, item, columns, exclude, categorical, groups)
    required = baskets.named_items("must_contain", must_contain) or []
    search = Search(min_support, min_count, max_length, required, top, method, max_results)

    def algorithm(job: Job) -> Deferred:
        from dbmine.families.patterns.mining.rules import rule_table

        return rule_table(job, search, min_confidence, min_lift or 0.0, max_consequent, drop_redundant)

    return mining_run(
        "patterns/association_rules.sql",
        source,
        baskets,
        groups,
        search,
        algorithm,
        _SHAPES[baskets.label_type],
        RULE_COLUMNS,
        baskets.named_items("antecedent_in", antecedent_in),
        baskets.named_items("consequent_in", consequent_in),
    )
