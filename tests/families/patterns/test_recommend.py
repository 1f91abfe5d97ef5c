import random

import pyarrow as pa
import pytest

import dbmine
from tests.families.patterns.generated import random_baskets
from tests.naive import patterns as naive
from tests.support import store_baskets

RULES = "SELECT ['tea'] AS antecedent, ['jam', 'oats'] AS consequent, 0.75 AS confidence, 2 AS lift"


@pytest.mark.parametrize("seed", range(15))
def test_equals_the_definition(con, seed):
    chance = random.Random(seed)
    baskets, _ = random_baskets(chance)
    store_baskets(con, baskets)
    rules = dbmine.association_rules(
        "t", "basket", "item", min_support=0.02, min_confidence=0.1, max_consequent=2, max_length=4, con=con
    )
    store_baskets(con, baskets := baskets[:150])
    top = chance.choice([1, 3, 50])
    expected = naive.recommend(rules.project("antecedent, consequent, confidence, lift").fetchall(), baskets, top)
    assert dbmine.recommend(rules, "t", "basket", "item", top=top).fetchall() == expected


def test_baskets_without_a_column_are_numbered_by_row(con):
    expected = [(2, 1, "jam", 0.75, 2.0, ["tea"])]
    lists = pa.table({"items": [["jam"], ["tea", "oats"]]})
    assert dbmine.recommend(RULES, lists, item="items", con=con).fetchall() == expected
    flags = pa.table({"id": [7, 2], "tea": [False, True], "oats": [True, True]})
    assert dbmine.recommend(RULES, flags, con=con).fetchall() == expected
    assert dbmine.recommend(RULES, flags, "id", con=con).columns[0] == "id"


def test_a_basket_gets_its_own_groups_rules(con):
    rules = """FROM (VALUES ('north', ['tea'], ['jam'], 1, 1), (NULL, ['tea'], ['oats'], 1, 1))
        AS r(store, antecedent, consequent, confidence, lift)"""
    baskets = pa.table({"store": ["north", None, "south"], "id": [1, 1, 1], "product": ["tea"] * 3})
    found = dbmine.recommend(rules, baskets, "id", "product", con=con).project("store, item").fetchall()
    assert found == [("north", "jam"), (None, "oats")]
    with pytest.raises(dbmine.DbmineError, match=r'grouped by "store".*group_by := \[\]'):
        dbmine.recommend(rules, baskets.drop("store"), "id", "product", con=con)
    assert len(dbmine.recommend(rules, baskets.drop("store"), "id", "product", group_by=[], con=con)) == 2


def test_rules_survive_a_csv_file(con, tmp_path):
    store_baskets(con, [["a, b", "it's"], ["a, b", "it's"], ["a, b"]])
    rules = dbmine.association_rules("t", "basket", "item", min_count=1, con=con)
    rules.write_csv(str(tmp_path / "rules.csv"))
    found = dbmine.recommend(tmp_path / "rules.csv", "t", "basket", "item", con=con).fetchall()
    assert found == [(2, 1, "it's", 2 / 3, 1.0, ["a, b"])]


def test_items_of_unlike_types_match_by_their_text(con):
    store_baskets(con, [["1"], ["x"]])
    rules = "SELECT [1] AS antecedent, [2] AS consequent, 1 AS confidence, 1 AS lift"
    assert dbmine.recommend(rules, "t", "basket", "item", con=con).fetchall() == [(0, 1, 2, 1.0, 1.0, [1])]


def test_a_table_that_holds_no_rules_is_refused(con):
    store_baskets(con, [["tea"]])
    with pytest.raises(dbmine.DbmineError, match="rules must be a result of association_rules"):
        dbmine.recommend("t", "t", "basket", "item", con=con)
