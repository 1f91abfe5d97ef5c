import logging

import pytest

import dbmine

# 3,000 rows, of which the first 2,500 hide what the rest are like.
LATE = """
    SELECT
        i AS id, CASE WHEN i < 2500 THEN 'same' ELSE 'k' || i END AS late, 'key ' || i AS code,
        'a' || i % 37 AS a, 'b' || i % 41 AS b, CASE WHEN i % 50 <> 0 THEN 'c' || i % 3 END AS c,
        CASE WHEN i >= 2500 THEN 1e9 + sin(i) END AS far, cos(i * 0.7) AS x, i % 7 < 2 OR i % 11 = 0 AS label
    FROM range(3000) AS t(i)"""


def test_naive_bayes(twin):
    twin.agree("naive_bayes", "numbers", "label", weight="weight", class_weight="balanced")


@pytest.mark.parametrize(
    "options",
    [
        {"group_by": ["select"]},
        {"columns": ["name"], "laplace": 0},
        {"columns": ["age", "day"], "group_by": ["name", "select"]},
        {"categorical": ["price", "day", "weight"], "class_weight": {"true": 3}},
    ],
)
def test_naive_bayes_options(on_postgres, options):
    on_postgres.agree("naive_bayes", "numbers", "label", **options)


def test_naive_bayes_with_many_combinations_and_a_rough_centre(on_postgres):
    on_postgres.store("late", LATE)
    on_postgres.agree("naive_bayes", "late", "label", exclude=["id", "code"])
    on_postgres.agree("naive_bayes", "late", "label", columns=["code", "x"], group_by=["c"])


def test_a_column_that_is_constant_in_each_group_has_no_spread(on_postgres):
    on_postgres.store("t", "SELECT i % 3 AS g, i % 3 / 7 AS x, 0.1 + i / 9 AS w, i % 2 AS y FROM range(90) AS t(i)")
    on_postgres.agree("naive_bayes", "t", "y", weight="w", group_by=["g"])


def test_few_combinations_take_a_glimpse_and_one_scan(on_postgres, caplog):
    table = on_postgres.table()
    with caplog.at_level(logging.DEBUG, "dbmine"):
        dbmine.naive_bayes(table, "label")
    assert sum("FROM training" in statement for statement in caplog.messages) == 2


def test_identifiers_and_measurements_are_refused_from_small_tallies(on_postgres, monkeypatch):
    on_postgres.store("late", LATE)
    monkeypatch.setattr("dbmine.warehouse.workspace.MOST_TALLY_ROWS", 50)
    on_postgres.refuse('"id", "code" are identifiers|"id" and "code" are', "naive_bayes", "late", "label")
    on_postgres.refuse("more than 1,000 values", "naive_bayes", "late", "x")


def test_refusals(on_postgres):
    on_postgres.refuse("too many for classes", "naive_bayes", "numbers", "age")
    on_postgres.store("t", "SELECT i % 2 AS g, i % 3 AS y, i * 1e200 AS big, i * 1e-200 AS tiny FROM range(9) AS t(i)")
    on_postgres.refuse("too large to square", "naive_bayes", "t", "y", columns=["big"])
    on_postgres.refuse("too small to square", "naive_bayes", "t", "y", columns=["tiny"])
    on_postgres.refuse("no row of .* in the group|no row of", "naive_bayes", "t", "y", weight="g", group_by=["tiny"])
    on_postgres.store("empty", "FROM numbers LIMIT 0")
    on_postgres.refuse("no row of", "naive_bayes", "empty", "label")
    assert on_postgres.agree("naive_bayes", "empty", "label", group_by=["name"]) == []
