"""What a learner is given. Naive Bayes stands in for all, with and without a group, which take different routes."""

import pytest

from tests.contract.examples import outcome
from tests.support import rows

both_routes = pytest.mark.parametrize("route", ["", ", group_by := ['g']"])


def model(con, select, column, options=""):
    con.execute(f"CREATE OR REPLACE TABLE t AS SELECT 1 AS g, * FROM ({select})")
    found = outcome(con, f"SELECT {column} FROM dbmine.naive_bayes('t', 'y', exclude := ['g']{options})")
    return found if isinstance(found, str) else found[0]


@both_routes
def test_rows_without_a_target_or_a_weight_are_counted(con, route):
    select = """FROM (VALUES ('a', 1.0::DOUBLE, 1.0::DOUBLE), ('b', 0, 2), (NULL, 1, 3), ('c', NULL, 1),
        ('d', 'nan', 1), ('e', 2, 0), ('f', 2, NULL), ('g', 2, 'nan')) AS t(c, y, w)"""
    found = model(con, select, "n_rows, n_skipped, signature.target.y, signature.features.c", route + ", weight := 'w'")
    assert found == (3, 5, [0, 1], ["a", "b"])


@both_routes
def test_levels_keep_their_type_and_a_stated_order(con, route):
    select = """SELECT ['b', 'É', 'B'][range + 1] AS text, ['hi', 'lo', 'hi'][range + 1]::ENUM('lo', 'mid', 'hi') AS y,
        [10, 9, -1][range + 1] AS n, [0.0, -0.0, 1e20][range + 1]::DOUBLE AS d, range >= 0 AS flag FROM range(3)"""
    found = model(con, select, "signature.target.y, signature.features", route + ", categorical := ['n', 'd']")
    assert found == (["lo", "mid", "hi"], {"text": ["B", "b", "É"], "n": [-1, 9, 10], "d": [0, 1e20], "flag": [True]})


@both_routes
@pytest.mark.parametrize(
    ("select", "options", "message"),
    [
        ("SELECT 1 AS x, NULL::INT AS y", "", 'no row of t has a value of "y"'),
        ("SELECT 1 AS x, 1 AS y, 0 AS w", ", weight := 'w'", 'and a "w" above 0'),
        ("SELECT 1 AS x, 1 AS y, -1 AS w", ", weight := 'w'", 'column "w" has a negative or infinite value'),
        ("SELECT 1 AS x, 1 AS y, 'a' AS w", ", weight := 'w'", 'column "w" of t is VARCHAR, but numbers are needed'),
        ("SELECT 1 AS x, 1 AS y", ", weight := 'y'", "is the target, and cannot also be"),
        ("SELECT 1 AS x, range / 7 AS y FROM range(99)", "", "99 values in 99 rows, too many for classes; use linear"),
        ("SELECT 1 AS x, 'c' || range % 1001 AS y FROM range(9000)", "", "too many for classes; merge them"),
        ("SELECT 'D' || range AS day, 1 AS x, range % 2 AS y FROM range(14)", "", "exclude := ['g', 'day']"),
        ("SELECT range AS RID, 1 AS x, range % 2 AS y FROM range(14)", "", "exclude := ['g', 'RID']"),
        ("SELECT 1 AS y", "", "no column is left"),
    ],
)
def test_refusals(con, route, select, options, message):
    assert message in model(con, select, "*", route + options)


@both_routes
@pytest.mark.parametrize(
    "features",
    [
        "range AS t",  # a sole feature is meant
        "range * 37 AS income, 1 AS x",
        "range // 2 * 2 AS paired, 1 AS x",
        "range::DOUBLE AS measured, 1 AS x",
        "range * 37 AS paid, 'c' || range % 50 AS city",
    ],
)
def test_what_only_resembles_an_identifier_is_kept(con, route, features):
    assert model(con, f"SELECT {features}, range % 2 AS y FROM range(200)", "n_rows", route) == (200,)


def test_doubtful_inputs_get_a_warning(con):
    ((warning,),) = model(con, "SELECT range % 3 AS x, 'a' AS y FROM range(9)", "warnings")
    assert warning.startswith('every row has the class "a"')
    ((warning,),) = model(con, "SELECT 1 AS x, range % 2 AS y, 0.1 AS w FROM range(10)", "warnings", ", weight := 'w'")
    assert "10 rows add up to only 1;" in warning


def test_an_error_names_its_group(con):
    con.execute("CREATE TABLE t AS SELECT range % 3 AS g, range % 5 AS x, if(g = 1, NULL, x > 2) AS y FROM range(30)")
    assert outcome(con, "FROM dbmine.naive_bayes('t', 'y', group_by := ['g'])").endswith("(in the group {'g': 1})")
    assert rows(con, "FROM dbmine.naive_bayes('FROM t LIMIT 0', 'y', group_by := ['g'])") == []


def test_labels_of_a_csv_file_are_not_respelt(con, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,yes\n2,yes\n8,no\n9,no\n")
    sql = f"WITH m AS (FROM dbmine.naive_bayes('{tmp_path}/t.csv', 'y')) FROM dbmine.predict('m', '{tmp_path}/t.csv')"
    assert rows(con, f"SELECT prediction FROM ({sql})") == [("yes",), ("yes",), ("no",), ("no",)]
