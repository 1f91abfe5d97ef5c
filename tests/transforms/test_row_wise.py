"""What all row-wise functions share: the rows' order, `fit_on`, and groups."""

import json

import pytest

import dbmine
from tests.support import rows

TRAIN = "a,b,c\n1,10,5\n2,30,1\n4,20,9\n7,50,2\n"


def streamed_leaves(operator):
    """The scans whose rows flow to the top. The other side of a cross join is buffered in any order."""
    children = operator["children"]
    followed = {"CTE": children[1:], "CROSS_PRODUCT": children[:1], "UNGROUPED_AGGREGATE": []}.get(
        operator["name"], children
    )
    return [leaf for child in followed for leaf in streamed_leaves(child)] or [operator["name"]]


@pytest.mark.parametrize("rest", ["", "WHERE id > 5"])
@pytest.mark.parametrize(
    "call",
    [
        "split('guessed')",
        "normalize('guessed', columns := ['x'])",
        "normalize('guessed', columns := ['x'], fit_on := 'guessed')",
        "discretize('guessed', columns := ['x'], group_by := ['g'])",
    ],
)
def test_a_source_that_duckdb_takes_for_one_row_keeps_its_order(con, call, rest):
    con.execute("""SET threads = 4; CREATE VIEW guessed AS
        SELECT unnest(range(start, 150000)) AS id, 1 AS g, 2 AS x FROM (SELECT (random() / 9)::INT AS start)""")
    select = f"SELECT id, COLUMNS(* EXCLUDE (id)) FROM dbmine.{call} {rest}"
    ((_, plan),) = rows(con, f"EXPLAIN (FORMAT json) {select}")
    assert streamed_leaves(json.loads(plan)[0])[0] in ("CTE_SCAN", "DUMMY_SCAN")
    assert con.execute(select).fetchnumpy()["id"].tolist() == list(range(6 if rest else 0, 150000))


@pytest.mark.parametrize("function", ["pca", "impute", "normalize", "discretize", "smooth"])
def test_an_empty_column_takes_its_type_from_fit_on(con, tmp_path, function):
    (tmp_path / "train.csv").write_text(TRAIN)
    (tmp_path / "test.csv").write_text("a,b,c\n1,NA,5\n")
    sources = ["SELECT 1 AS a, NULL::BIGINT AS b, 5 AS c", tmp_path / "test.csv", "SELECT 1 AS a, NULL AS b, 5 AS c"]
    found = [getattr(dbmine, function)(source, fit_on=tmp_path / "train.csv", con=con).fetchall() for source in sources]
    assert found == found[:1] * 3


@pytest.mark.parametrize(
    ("function", "source", "message"),
    [
        ("normalize", "SELECT 1 AS a, '30' AS b", '"b" of the query is INTEGER, but is VARCHAR'),
        ("pca", "SELECT 1 AS a, 5 AS c", '"b" of the query is INTEGER, but is absent'),
    ],
)
def test_a_number_of_fit_on_is_never_passed_over(function, source, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        getattr(dbmine, function)(source, fit_on="SELECT 1 AS a, 2 AS b, 3 AS c")


def test_a_column_cannot_have_two_roles():
    with pytest.raises(dbmine.DbmineError, match='"a" is in columns, but has another role'):
        dbmine.normalize("SELECT 1 AS a, 2 AS b", columns=["a", "b"], group_by=["a"])


@pytest.mark.parametrize(
    "keys", ["[0, -1]::HUGEINT[]", "[0, -0.01]::DECIMAL(20, 2)[]", "[INTERVAL 1 DAY, INTERVAL 1 MONTH]"]
)
def test_groups_whose_hashes_collide_in_duckdb_stay_apart(con, keys):
    con.execute(f"CREATE TABLE t AS SELECT ({keys})[i % 2 + 1] AS g, i FROM range(20) AS r(i)")
    assert rows(con, "SELECT count(*) FROM dbmine.sample('t', size := 3, group_by := ['g']) GROUP BY g") == [(3,), (3,)]
