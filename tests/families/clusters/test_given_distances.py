import datetime

import duckdb
import pytest

from tests.support import rows

PAIRS = "('ash', 'elm', 1.0), ('oak', 'ash', 7), ('elm', 'oak', 6)"
FUNCTIONS = pytest.mark.parametrize("function", ["agglomerative", "divisive", "kmedoids"])


def given(con, values):
    con.execute(f"CREATE OR REPLACE TABLE d AS FROM (VALUES {values}) AS d(a, b, distance)")


@FUNCTIONS
@pytest.mark.parametrize("more", ["", ", ('elm', 'ash', 1), ('oak', 'oak', 0), ('ash', 'oak', 7)"])
def test_pairs_come_once_or_both_ways(con, function, more):
    given(con, PAIRS + more)
    assert rows(con, f"SELECT id, cluster FROM dbmine.{function}('d', 2)") == [("ash", 0), ("elm", 0), ("oak", 1)]
    assert rows(con, f"FROM dbmine.{function}('d', 1, output := 'centers')") == [(0, 3, 7, "elm")]
    assert rows(con, f"FROM dbmine.{function}('FROM d LIMIT 0', 2)") == []


def test_the_tree_names_the_ids_in_their_type(con):
    given(con, "(DATE '2020-01-02', DATE '2020-01-01', 4)")
    expected = (2, 0, 1, 4, 2, datetime.date(2020, 1, 1), datetime.date(2020, 1, 2))
    assert rows(con, "FROM dbmine.agglomerative('d', output := 'tree')") == [expected]


def test_groups_have_their_own_ids(con):
    given(con, PAIRS)
    source = "SELECT 1 AS g, * FROM d UNION ALL SELECT 0, $$fir$$, $$oak$$, 2"
    found = rows(con, f"FROM dbmine.agglomerative('{source}', 2, group_by := ['g'])")
    assert found == [(0, "fir", 0), (0, "oak", 1), (1, "ash", 0), (1, "elm", 0), (1, "oak", 1)]


@FUNCTIONS
def test_an_id_without_any_distance_has_no_cluster(con, function):
    given(
        con, PAIRS + ", ('fir', 'ash', NULL), ('fir', 'elm', NULL), ('fir', 'oak', 'inf'::DOUBLE), ('fir', 'fir', NULL)"
    )
    assert rows(con, f"SELECT cluster FROM dbmine.{function}('d', 2)") == [(0,), (0,), (None,), (1,)]


def test_columns_makes_the_rows_points(con):
    given(con, PAIRS)
    assert rows(con, "SELECT cluster FROM dbmine.divisive('d', 2, columns := ['distance'])") == [(0,), (1,), (1,)]


@pytest.mark.parametrize(
    ("more", "options", "message"),
    [
        (", ('ash', 'fir', 2)", "", "from 'elm' to 'fir' is not in the source"),
        (", ('elm', 'ash', 2)", "", r"from 'elm' to 'ash' is 2, but also 1;"),
        (", ('elm', 'ash', NULL)", "", "but also 1;"),
        (", ('elm', 'elm', 2)", "", "from 'elm' to 'elm' is 2, but must be 0"),
        (", ('elm', 'fir', -2)", "", "from 'elm' to 'fir' is -2, but distances lie between 0"),
        (", ('elm', NULL, 2)", "", 'column "b" has a missing id'),
        ("", ", metric := 'cosine'", "metric does not apply"),
        ("", ", output := 'model'", "a model needs the rows themselves"),
    ],
)
def test_refusals(con, more, options, message):
    given(con, PAIRS + more)
    with pytest.raises(duckdb.Error, match=message):
        rows(con, f"FROM dbmine.agglomerative('d', 2{options})")


@pytest.mark.parametrize("function", ["chameleon", "dbscan"])
def test_pairs_are_not_mistaken_for_points(con, function):
    given(con, "(1, 2, 1.0), (1, 3, 7), (2, 3, 6)")
    with pytest.raises(duckdb.Error, match="holds distances, which only agglomerative"):
        rows(con, f"FROM dbmine.{function}('d', 2)")
    assert len(rows(con, f"FROM dbmine.{function}('d', 2, columns := ['distance'])")) == 3
