import pytest

import dbmine
from dbmine.families.learners.trees import in_warehouse
from tests.warehouse.twins import ODD

# Noise and gaps, so that branches are raised, and rows shared out within them.
NOISY = """
    SELECT
        CASE WHEN hash(i, {seed}, 1) % 6 > 0 THEN CAST(a AS DOUBLE) WHEN i % 2 = 0 THEN 'nan' END AS a,
        CASE WHEN hash(i, {seed}, 2) % 9 > 0 THEN b / 7 WHEN i % 3 = 0 THEN '-inf' END AS b,
        CASE WHEN hash(i, {seed}, 3) % 5 > 0 THEN ['Oak', 'oak', '_élm'][c + 1] END AS c,
        hash(i, {seed}, 4) % 2 = 0 AS d,
        (a // 4 + b // 20 + c // 2 + CAST(hash(i, {seed}, 5) % 4 = 0 AS INTEGER)) % 3 || '' AS y
    FROM (
        SELECT
            i, hash(i, {seed}, 6) % 10 AS a, hash(i, {seed}, 7) % 40 AS b,
            CAST(hash(i, {seed}, 8) % 3 AS INTEGER) AS c
        FROM range(200) AS t(i))"""


def test_a_pruned_tree(twin):
    assert twin.agree("c45", "numbers", "label", weight="weight", class_weight="balanced", max_depth=2)


@pytest.mark.parametrize("seed", range(2))
def test_raised_branches_on_postgres(on_postgres, seed):
    on_postgres.store("noisy", NOISY.format(seed=seed))
    assert on_postgres.agree("c45", "noisy", "y")


def test_options_on_postgres(on_postgres, monkeypatch):
    monkeypatch.setattr(in_warehouse, "_MOST_LISTED", 1)
    assert (
        len(on_postgres.agree("c45", "numbers", "name", group_by="select", prune=False, max_depth=2, categorical=[ODD]))
        == 3
    )


def test_columns_without_values_on_postgres(on_postgres):
    on_postgres.store(
        "bare", "SELECT label, CAST(NULL AS DOUBLE) AS x, CAST(NULL AS VARCHAR) AS c, 1 AS k FROM numbers"
    )
    assert on_postgres.agree("c45", "bare", "label")


def test_memory_is_refused_on_postgres(on_postgres):
    with pytest.raises(dbmine.DbmineError, match=r"method := 'memory'.*\.fetch\(\)"):
        dbmine.c45(on_postgres.table(), "label", method="memory")
