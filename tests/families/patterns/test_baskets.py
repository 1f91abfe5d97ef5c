"""The three shapes of baskets, and items of every type."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dbmine
from tests.support import store_baskets


def counts(con, source, *columns, **options):
    found = dbmine.frequent_itemsets(source, *columns, con=con, **{"min_count": 1} | options).fetchall()
    return {tuple(items): (count, support) for items, _, count, support in found}


def test_the_three_shapes_agree(con):
    baskets = [["tea", "jam"], ["tea"], [], ["jam", "oats", "tea"]]
    store_baskets(con, baskets)
    long = counts(con, "t", "basket", "item")
    assert long["jam", "tea"] == (2, 0.5)
    assert counts(con, pa.table({"items": baskets}), item="items") == long
    assert counts(con, pa.table({name: [name in b for b in baskets] for name in ("tea", "jam", "oats")})) == long


def test_lists_of_one_basket_are_merged(con):
    table = pa.table({"id": [1, 1, 2], "items": [["tea"], ["jam", "tea"], None]})
    assert counts(con, table, "id", "items")["jam", "tea"] == (1, 0.5)


def test_padding_is_no_item(con):
    table = pa.table({"items": [["tea", "jam"], ["tea", None], ["rice", None]]})
    assert counts(con, table, item="items", min_count=None, min_support=0.5) == {("tea",): (2, 2 / 3)}


def test_nan_in_parquet_is_no_item(con, tmp_path):
    pq.write_table(pa.table({"b": [1, 1, 2], "i": [2.5, float("nan"), 4.0]}), tmp_path / "t.parquet")
    assert counts(con, tmp_path / "t.parquet", "b", "i") == {(2.5,): (1, 0.5), (4.0,): (1, 0.5)}


def test_items_that_differ_by_case_stay_apart(con):
    store_baskets(con, [["Oak"], ["oak"], []])
    assert counts(con, "t", "basket", "item") == {("Oak",): (1, 1 / 3), ("oak",): (1, 1 / 3)}


def test_a_wide_row_gives_flags_and_values(con):
    source = "SELECT true AS tea, false AS jam, 'red' AS colour, NULL::TEXT AS size, 3 AS stars, 9.5 AS price"
    assert set(counts(con, source, max_length=1)) == {("tea",), ("colour=red",)}
    assert set(counts(con, source, max_length=1, categorical=["STARS"], exclude=["tea"])) == {
        ("colour=red",),
        ("stars=3",),
    }
    assert set(counts(con, source, columns=["stars"])) == {("stars=3",)}


@pytest.mark.parametrize(
    "values",
    [
        "[-128, 127]::TINYINT[]",
        "[9, 10, 9223372036854775807]",
        "[9, 10, 18446744073709551615]::UBIGINT[]",
        "[1, 170141183460469231731687303715884105727]::HUGEINT[]",
        "[1e-320, 0.1::DOUBLE + 0.2::DOUBLE, 'inf']::DOUBLE[]",
        "[0.1, 2]::FLOAT[]",
        "[1.50, 10.25]",
        "[false, true]",
        "['', ' a ', 'NULL', 'a,b', 'it''s', '茶']",
        "['small', 'large']::ENUM('small', 'large')[]",
        "[DATE '1999-12-31', DATE '2024-02-29']",
        "[TIMESTAMP '2024-01-01 10:00:00.000001']",
        "['00000000-0000-0000-0000-000000000001'::UUID]",
        "['\\x00\\xFF'::BLOB]",
        "[{sku: 'a, b', size: 1}, {sku: 'b}', size: NULL}]",
    ],
)
def test_items_come_back_in_their_own_type_and_order(con, values):
    con.execute(f"CREATE TABLE t AS SELECT 1 AS basket, unnest(list_reverse({values})) AS item")
    found = dbmine.frequent_itemsets("t", "basket", "item", min_count=1, kind="maximal", con=con).project("items")
    expected = con.sql(f"SELECT {values}")
    assert (found.types, found.fetchall()) == (expected.types, expected.fetchall())


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (
            "SELECT NULL::INT AS b, 'tea' AS i",
            {"basket": "b", "item": "i"},
            r"\"b\" is missing in a row with the item 'tea'",
        ),
        ("SELECT 1 AS b, 'tea' AS i", {"basket": "b"}, 'only "i" of the query would give items'),
        ("SELECT 1 AS b, true AS i", {"basket": "b"}, "basket is given without item"),
        ("SELECT 'T1' AS id, 1 AS tea, 0 AS jam", {}, "cast 0/1 flags to BOOLEAN"),
        ("SELECT [1.5] AS l", {"item": "l", "must_contain": [1.54]}, "has '1.54', but the items are DECIMAL"),
        ("SELECT [today()] AS l", {"item": "l", "must_contain": ["1/1/2020"], "min_count": 1}, "'1/1/2020' is no DATE"),
        ("SELECT 1 AS b, 'tea' AS i", {"item": "i"}, '"i" is VARCHAR, not a LIST; name the basket'),
        ("SELECT 1 AS b, 'tea' AS i", {"basket": "b", "item": "B"}, "must be two columns"),
        ("SELECT 1 AS b, 'tea' AS i", {"basket": "b", "item": "i", "exclude": ["i"]}, "give them or item"),
        ("SELECT ['tea'] AS l", {"basket": "l"}, "item := 'l'"),
        ("SELECT ['tea'] AS l, 'north' AS store", {}, "item := 'l'"),
        ("SELECT 1 AS tea, 0 AS jam", {}, "cast 0/1 flags to BOOLEAN"),
        ("SELECT 1 AS count, true AS i", {"group_by": ["count"]}, '"count" has the name of a result column'),
    ],
)
def test_a_wrong_shape_says_what_would_do(con, source, arguments, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.frequent_itemsets(source, con=con, **arguments)
