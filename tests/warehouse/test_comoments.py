import pytest

from tests.warehouse.twins import NUMBERS, ODD

# `flat` is constant only beside `gappy`, and `far` has few digits beyond its offset.
HARD = """
    SELECT
        CAST(0.1 AS DOUBLE) AS constant, CAST(NULL AS DOUBLE) AS nothing, 1e15 + i % 7 AS far,
        CASE WHEN i % 5 = 0 THEN 1e9 ELSE 0.001 END AS flat, CASE WHEN i % 5 > 0 THEN sin(i) END AS gappy,
        CASE WHEN i = 9 THEN 'inf' ELSE cos(i) + i % 7 END AS endless, i % 2 AS half
    FROM range(200) AS t(i)"""


def test_pearson(twin):
    assert len(twin.agree("correlation", "numbers", columns=NUMBERS, group_by="select")) == 30


def test_spearman(twin):
    assert len(twin.agree("correlation", "numbers", "spearman", columns=["age", "Group Id"], group_by="label")) == 3


def test_scores(twin):
    assert len(twin.agree("pca", "numbers", columns=["age", "price", "Group Id"], group_by="select")) == 120


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_offsets_constants_and_gaps(on_postgres, method):
    on_postgres.store("hard", HARD)
    found = {(x, y): r for x, y, _, _, r, _ in on_postgres.agree("correlation", "hard", method)}
    assert found["flat", "gappy"] is found["constant", "far"] is None
    assert on_postgres.agree("correlation", "hard", method, group_by="half")
    on_postgres.store("empty", "FROM hard LIMIT 0")
    assert on_postgres.agree("correlation", "empty", method) == []


def test_more_columns_than_a_statement_takes(on_postgres):
    columns = ", ".join(f"sin(i * {k}) + {k % 2}e6 AS x{k}" for k in range(1, 31))
    on_postgres.store("wide", f"SELECT {columns} FROM range(50) AS t(i)")
    assert len(on_postgres.agree("correlation", "wide")) == 435


@pytest.mark.parametrize(("factor", "complaint"), [("1e200", "too large"), ("1e-200", "too small")])
def test_values_without_a_square(on_postgres, factor, complaint):
    on_postgres.store("extreme", f"SELECT i, (i - 2) * {factor} AS x FROM range(5) AS t(i)")
    on_postgres.refuse(complaint, "correlation", "extreme")


def test_components(on_postgres):
    assert len(on_postgres.agree("pca", "numbers", 3, output="components", scale="zscore", group_by="select")) == 9
    on_postgres.store("train", "FROM numbers LIMIT 60")
    assert on_postgres.agree("pca", "numbers", columns=[ODD, "day", "age"], scale="zscore", fit_on="train")
    on_postgres.store("hard", HARD)
    assert on_postgres.agree("pca", "hard", exclude=["endless", "flat"])
    on_postgres.refuse("infinite value", "pca", "hard")
    on_postgres.store("empty", "FROM hard LIMIT 0")
    assert on_postgres.agree("pca", "empty") == on_postgres.agree("pca", "empty", output="components") == []
