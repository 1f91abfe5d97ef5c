# Written by `python -m dbmine.reference` from the declarations in dbmine/families/.
from collections.abc import Iterable
from os import PathLike
from typing import Literal

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from dbmine.api import SourceLike
from dbmine.api import connect as connect
from dbmine.api import generated_sql as generated_sql
from dbmine.core.errors import DbmineError as DbmineError
from dbmine.engine.registration import register as register

def functions(
    family: str | None = None,
    *,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""List every dbmine function.

    Arguments:
        family: Lists only this family, such as `patterns`.

    Returns:
        `name`, `family`, `description`, `signature` and `example`, ordered by family and name.

    Example:
        SELECT name, description FROM dbmine.functions()
    """

def association_rules(
    source: SourceLike,
    basket: str | None = None,
    item: str | None = None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0.5,
    min_lift: float | None = None,
    max_length: int | None = None,
    max_consequent: int = 1,
    must_contain: Iterable[object] | None = None,
    antecedent_in: Iterable[object] | None = None,
    consequent_in: Iterable[object] | None = None,
    drop_redundant: bool = False,
    top: int | None = None,
    method: Literal['auto', 'apriori', 'eclat'] = 'auto',
    max_results: int = 10000000,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find rules of the form "baskets with these items also hold those".

    Baskets and missing values are read as in `frequent_itemsets`. Thresholds are inclusive. A rule's
    length and support count the items of both its sides, and neither side is empty.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        basket: The column that says which basket a row belongs to. Without it, each row is a basket.
        item: The column of items, or a LIST column of them. Without it, a row's items are the names of
            its true BOOLEAN columns, and `column=value` for its other categorical columns.
        min_support: The least share of all baskets that must hold a pattern. Unless this or `min_count`
            is given, a pattern needs a share of 0.01 and 5 baskets.
        min_count: The least number of baskets that must hold a pattern; replaces `min_support`.
        min_confidence: The least confidence of a rule.
        min_lift: The least lift of a rule.
        max_length: The most items in a pattern.
        max_consequent: The most items in a consequent.
        must_contain: Items that every pattern must hold, all of them.
        antecedent_in: The only items that an antecedent may hold.
        consequent_in: The only items that a consequent may hold.
        drop_redundant: Leaves out a rule if it is at least as confident with only a part of its
            antecedent.
        top: Returns only this many rows, the first in the result's order, per group.
        method: `eclat` searches in memory; `apriori` counts level by level in SQL, and can spill;
            `auto` takes `eclat` while the baskets fit. The rows are the same.
        max_results: A larger result is refused, never cut short.
        columns: Without `item`: the columns that give items. By default, all categorical ones.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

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

def frequent_itemsets(
    source: SourceLike,
    basket: str | None = None,
    item: str | None = None,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    max_length: int | None = None,
    kind: Literal['all', 'closed', 'maximal'] = 'all',
    must_contain: Iterable[object] | None = None,
    top: int | None = None,
    method: Literal['auto', 'apriori', 'eclat'] = 'auto',
    max_results: int = 10000000,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Find the sets of items that many baskets hold.

    An item counts once in a basket, however often it occurs there. A missing item is no item, but
    its basket still counts. An item whose basket is missing is an error.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        basket: The column that says which basket a row belongs to. Without it, each row is a basket.
        item: The column of items, or a LIST column of them. Without it, a row's items are the names of
            its true BOOLEAN columns, and `column=value` for its other categorical columns.
        min_support: The least share of all baskets that must hold a pattern. Unless this or `min_count`
            is given, a pattern needs a share of 0.01 and 5 baskets.
        min_count: The least number of baskets that must hold a pattern; replaces `min_support`.
        max_length: The most items in a pattern.
        kind: `closed` keeps the itemsets that have no superset with the same count, and `maximal` those
            that have no frequent superset, even one longer than `max_length`.
        must_contain: Items that every pattern must hold, all of them.
        top: Returns only this many rows, the first in the result's order, per group.
        method: `eclat` searches in memory; `apriori` counts level by level in SQL, and can spill;
            `auto` takes `eclat` while the baskets fit. The rows are the same.
        max_results: A larger result is refused, never cut short.
        columns: Without `item`: the columns that give items. By default, all categorical ones.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Gives one result per group, with these columns first.

    Returns:
        `items` (a sorted list), `length`, `count` and `support` (`count` over all baskets), ordered
        by `count DESC, length, items`.

    Example:
        FROM dbmine.frequent_itemsets('orders', 'order_id', 'product', min_support := 0.05)
    """

def read_baskets(
    path: str | PathLike[str],
    delimiter: str | None = None,
    *,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Read a file that has one basket a line and no header.

    Items are trimmed, and may stand in double quotes as in CSV, within a line. Empty fields and blank lines are
    no items and no baskets.

    Arguments:
        path: A text file, or a glob of them, with one basket a line. It may be compressed.
        delimiter: The character between items; a space stands for any run of blanks. By default,
            whichever of tab, semicolon, comma and `|` parts items on the most lines. A space wins where
            more lines are numbers and blanks alone, and where none of them occurs, unless the file is a
            .csv or .tsv.

    Returns:
        `basket` (counted from 1) and `item` (text), in the order of the file.

    Example:
        FROM dbmine.read_baskets('baskets.txt')
    """

def recommend(
    rules: SourceLike,
    source: SourceLike,
    basket: str | None = None,
    item: str | None = None,
    *,
    top: int = 5,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    categorical: Iterable[str] | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Suggest items that each basket lacks, from the rules whose antecedent it holds.

    An item is suggested once, by its best rule: the most confident, then the one with the highest lift,
    then the shortest and the first in sort order. Items rank by confidence, lift and then their own
    order. A basket that no rule fits has no row. Missing values are read as in `frequent_itemsets`.

    Arguments:
        rules: A result of `association_rules`, given like any source.
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        basket: The column that says which basket a row belongs to. Without it, each row is a basket.
        item: The column of items, or a LIST column of them. Without it, a row's items are the names of
            its true BOOLEAN columns, and `column=value` for its other categorical columns.
        top: The most items to suggest for a basket.
        columns: Without `item`: the columns that give items. By default, all categorical ones.
        exclude: Columns to leave out.
        categorical: Numeric columns to treat as categories.
        group_by: Columns that send a basket to its group's rules. By default, those of `rules` before
            `antecedent`.

    Returns:
        The basket (its column, or `basket`, the row's number from 1), `rank` (from 1), `item`,
        `confidence`, `lift` and `because` (the rule's antecedent), ordered by basket and rank.

    Example:
        WITH rules AS (FROM dbmine.association_rules('orders', 'order_id', 'product'))
        FROM dbmine.recommend('rules', 'orders', 'order_id', 'product', top := 3)
    """

def normalize(
    source: SourceLike,
    method: Literal['zscore', 'minmax', 'decimal', 'mad', 'robust', 'log', 'log1p', 'l1', 'l2'] = 'zscore',
    *,
    lower: float | None = None,
    upper: float | None = None,
    columns: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    fit_on: SourceLike | None = None,
    group_by: Iterable[str] | None = None,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    r"""Bring numeric columns to a common scale.

    - `zscore`: (x - mean) / the population standard deviation
    - `minmax`: from the least and greatest value to `lower` and `upper`
    - `decimal`: x / the least power of ten that is above every magnitude
    - `mad`: (x - mean) / the mean absolute deviation
    - `robust`: (x - median) / the interquartile range
    - `log`, `log1p`: ln(x) and ln(1 + x); a value that has none is an error
    - `l1`, `l2`: each row divided by its own norm over the columns

    Missing values stay missing. Statistics come from the finite values, and infinities stay infinite
    (an error for `l1` and `l2`). Where the spread or the norm is 0, nothing is divided.

    Arguments:
        source: The rows: a table, view, CTE or data frame by name, a file path or glob, or a SELECT.
        method: How to scale; see above.
        lower: For `minmax`: where the least value goes. By default, 0.
        upper: For `minmax`: where the greatest value goes. By default, 1.
        columns: The columns to use. By default, all that suit.
        exclude: Columns to leave out.
        fit_on: Takes the statistics from this source instead, so that test rows never leak in.
        group_by: Gives one result per group, with these columns first.

    Returns:
        Every row of the source, in order, with the chosen columns as DOUBLE.

    Example:
        FROM dbmine.normalize('customers', columns := ['age', 'income'])
    """
