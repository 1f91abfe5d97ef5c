import pytest

import dbmine
from dbmine.families.patterns.mining import in_warehouse
from dbmine.families.patterns.mining.counting import Counter
from tests.warehouse.twins import ODD

# Items that locales put in different orders, with repeats and gaps. Some baskets have nothing else.
ORDERS = """
    SELECT
        'b' || i // 6 AS basket,
        i // 6 % 2 = 0 AS store,
        CASE WHEN i // 6 % 17 > 0 THEN
            ['Oak', 'oak', 'élm', NULL, 'it''s ${x} \\', '_ash', 'Zoo', 'rare' || i][CAST(hash(i) % 8 AS INTEGER) + 1]
        END AS item,
        CAST(hash(i, 1) % 7 AS INTEGER) * 3 - 5 AS number
    FROM range(1200) AS t(i)"""
CARTS = """
    SELECT basket, store, list(item) AS items, list(number) FILTER (number > 3) AS codes FROM orders GROUP BY ALL
    UNION ALL VALUES ('b1', false, [], []), (NULL, true, [NULL], NULL)"""


@pytest.fixture
def shop(on_postgres):
    on_postgres.store("orders", ORDERS)
    on_postgres.store("carts", CARTS)
    return on_postgres


def test_rules_from_a_row_per_item(twin, monkeypatch):
    monkeypatch.setattr(in_warehouse, "_BASKETS_PER_SHARE", 70)
    twin.store("orders", ORDERS)
    options = {"min_count": 12, "max_length": 3, "max_consequent": 2, "consequent_in": ["oak", "élm"]}
    assert len(twin.agree("association_rules", "orders", "basket", "item", min_confidence=0.3, **options)) > 20


def test_itemsets_from_columns(twin):
    found = twin.agree("frequent_itemsets", "numbers", categorical=["weight", ODD], min_count=3, max_length=2)
    assert any(ODD in item for items, *_ in found for item in items)


@pytest.mark.parametrize(
    "options",
    [
        {"min_support": 0.07},
        {"kind": "closed", "min_count": 2, "must_contain": ["oak", "Zoo"]},
        {"kind": "maximal", "min_support": 0.1, "group_by": "store"},
        {"top": 9, "min_count": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("joins_pairs", [False, True])
def test_itemsets_on_postgres(shop, monkeypatch, options, joins_pairs):
    monkeypatch.setattr(Counter, "prefers_pair_join", lambda *_: joins_pairs)
    assert shop.agree("frequent_itemsets", "orders", "basket", "item", **options)


def test_lists_on_postgres(shop):
    assert shop.agree("frequent_itemsets", "carts", item="items")
    assert shop.agree("frequent_itemsets", "carts", "basket", "codes", must_contain=["07"])
    options = {"must_contain": ["Oak"], "antecedent_in": ["Oak", "_ash", "Zoo"], "drop_redundant": True}
    assert shop.agree("association_rules", "carts", item="items", min_confidence=0.2, group_by="store", **options)


@pytest.mark.parametrize("item", ["weight", "price", "day", "label", "Group Id"])
def test_items_keep_their_type_and_its_order_on_postgres(on_postgres, item):
    on_postgres.store("typed", 'SELECT * FROM numbers WHERE "select" IS NOT NULL AND name IS NOT NULL')
    assert on_postgres.agree("frequent_itemsets", "typed", "name", item, min_count=1, max_length=2)


def test_an_enum_orders_the_items_on_postgres(on_postgres):
    on_postgres.execute("CREATE TYPE size AS ENUM ('small', 'large')")
    sizes = on_postgres.warehouse.sql("SELECT 1 AS basket, unnest(CAST('{large,small}' AS size[])) AS item")
    assert dbmine.frequent_itemsets(sizes, "basket", "item", min_count=1).fetchall()[-1][0] == ["small", "large"]


def test_empty_answers_on_postgres(shop):
    shop.store("nothing", "FROM orders LIMIT 0")
    assert not shop.agree("association_rules", "nothing", "basket", "item")
    assert not shop.agree("frequent_itemsets", "nothing", "basket", "item", group_by="store")
    assert not shop.agree("frequent_itemsets", "orders", "basket", "item", must_contain=["oak", "absent"])
    assert not shop.agree("association_rules", "orders", "basket", "item", must_contain=["oak", "absent"])


def test_refusals_on_postgres(shop):
    shop.store("stray", "FROM orders UNION ALL VALUES (NULL, true, 'oak', 1)")
    shop.refuse("is missing in a row with the item 'oak'", "frequent_itemsets", "stray", "basket", "item")
    shop.refuse("is no INTEGER", "frequent_itemsets", "orders", "basket", "number", must_contain=["9999999999"])
    shop.refuse("more than 5 itemsets", "frequent_itemsets", "orders", "basket", "item", max_results=5)
    with pytest.raises(dbmine.DbmineError, match=r"method := 'eclat'.*\.fetch\(\)"):
        dbmine.frequent_itemsets(shop.table("orders"), "basket", "item", method="eclat")
