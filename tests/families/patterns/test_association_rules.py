import csv
import random

import pytest

import dbmine
from tests.families.patterns.generated import METHODS, random_baskets, some
from tests.naive import patterns as naive
from tests.support import DATA, needs_data, rows, store_baskets


def mine(con, **options):
    return dbmine.association_rules("t", "basket", "item", con=con, **options).fetchall()


def assert_same_rules(found, expected):
    assert [rule[:3] for rule in found] == [rule[:3] for rule in expected]
    measures = [[-1 if value is None else value for rule in rules for value in rule[3:]] for rules in (found, expected)]
    assert measures[0] == pytest.approx(measures[1], rel=1e-9, abs=1e-300)


@pytest.mark.parametrize("seed", range(60))
def test_both_methods_equal_the_definition(con, seed, monkeypatch):
    from dbmine.families.patterns.mining import rules

    chance = random.Random(seed)
    monkeypatch.setattr(rules, "_BATCH", chance.choice([32, 1 << 15]))
    baskets, names = random_baskets(chance)
    store_baskets(con, baskets)
    options = {"min_count": len(baskets) // 150 + 1, "min_confidence": chance.choice([0, 0.2, 0.5, 1])} | some(
        chance,
        min_lift=chance.choice([1, 1.25]),
        max_length=chance.randint(2, 4),
        max_consequent=chance.randint(2, 3),
        must_contain=chance.sample(names[:4], 1),
        antecedent_in=chance.sample(names, len(names) * 3 // 4),
        consequent_in=chance.sample(names[:5], 3),
        drop_redundant=True,
        top=chance.choice([1, 20]),
    )
    found = mine(con, method="eclat", **options)
    assert_same_rules(found, naive.rules(baskets, **options))
    assert mine(con, method="apriori", **options) == found


@needs_data
@METHODS
@pytest.mark.parametrize(("support", "count"), [(0.01, 15), (0.001, 5668)])
def test_groceries_rules_equal_those_of_arules(con, support, count, method):
    with (DATA / "expected" / f"groceries-rules-{support}-0.5.csv").open() as file:
        expected = {(left, right): list(map(float, rest)) for left, right, *rest in list(csv.reader(file))[1:]}
    found = rows(
        con,
        f"""SELECT array_to_string(antecedent, '|'), consequent[1], count, support, confidence, lift
        FROM dbmine.association_rules(
            '{DATA}/baskets/groceries.csv', 'basket', 'item', min_support := {support}, method := '{method}')""",
    )
    assert len(found) == len(expected) == count
    for left, right, *measures in found:
        assert measures == pytest.approx(expected[left, right], rel=1e-12)


@METHODS
def test_a_confidence_at_the_threshold_is_kept(con, method):
    store_baskets(con, [*4 * [["tea", "jam"]], ["tea"], ["rice"]])
    found = mine(con, min_count=1, min_confidence=0.8, method=method)
    assert [(*rule[:2], rule[4]) for rule in found] == [(["jam"], ["tea"], 1.0), (["tea"], ["jam"], 0.8)]


@METHODS
@pytest.mark.parametrize("constraint", ["must_contain", "consequent_in"])
def test_constraints_spare_the_search_an_explosion_elsewhere(con, method, constraint):
    store_baskets(con, 2 * [list(range(40))] + 2 * [[1, 99]])
    assert ([1], [99], 2, 0.5, 0.5) in [
        rule[:5] for rule in mine(con, min_count=2, method=method, **{constraint: [99]})
    ]
    with pytest.raises(dbmine.DbmineError, match=r"more than 10,000,000 itemsets.*max_length"):
        mine(con, min_count=2, method=method)


def test_too_many_rules_are_refused(con):
    store_baskets(con, 2 * [range(5)])
    assert len(mine(con, min_count=2, max_results=75)) == 75
    with pytest.raises(dbmine.DbmineError, match=r"more than 74 rules \(max_results\).*min_confidence"):
        mine(con, min_count=2, max_results=74)
    assert len(mine(con, min_count=2, max_results=10, top=10)) == 10
