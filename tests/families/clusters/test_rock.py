import duckdb
import numpy as np
import pytest

from tests.families.clusters.pointed import labels, store
from tests.naive.rock import rock
from tests.support import DATA, needs_data, rows


@pytest.mark.parametrize("seed", range(8))
def test_the_clusters_are_those_of_the_naive_twin(con, seed):
    chance = np.random.default_rng(seed)
    points = np.where(chance.random((70, 6)) < 0.7, chance.integers(0, 3, (70, 1)), chance.integers(0, 5, (70, 6)))
    points = np.where((chance.random((70, 6)) < 0.1) & (np.arange(6) > 0), None, points)
    store(con, points)
    k, theta, min_size = 3 + seed % 3, [0.25, 0.4, 0.5, 0.6][seed % 4], 1 + seed // 4
    options = f"theta := {theta}, min_size := {min_size}, categorical := {con.table('t').columns}"
    if (expected := rock(points.tolist(), k, theta, min_size)) is None:
        with pytest.raises(duckdb.Error, match="clusters of 2 or more rows number at most"):
            labels(con, f"rock('t', {k}, {options})")
        return
    found = np.array(labels(con, f"rock('t', {k}, {options})"))
    clusters = [np.flatnonzero(found == label).tolist() for label in range(found.max() + 1)]
    assert clusters == expected


@needs_data
def test_it_separates_the_parties(con):
    con.read_csv(str(DATA / "tables" / "vote.csv")).create("vote")
    tally = """SELECT count_if(class = 'republican'), count_if(class = 'democrat')
        FROM dbmine.rock('vote', 2, exclude := ['class']{}) WHERE cluster >= 0 GROUP BY cluster ORDER BY cluster"""
    assert rows(con, tally.format(", theta := 0.73")) == [(144, 22), (5, 201)]
    assert sum(map(max, rows(con, tally.format("")))) > 0.85 * 435


def test_a_row_without_neighbours_is_an_outlier_in_the_model_too(con):
    con.execute("CREATE TABLE t AS SELECT w[1] AS p, w[2] AS q FROM unnest(['ab', 'ab', 'xy', 'cd', 'cd']) AS t(w)")
    assert labels(con, "rock('t', 2)") == labels(con, "rock('t', 1)") == [0, 0, -1, 1, 1]
    con.execute("CREATE TABLE m AS FROM dbmine.rock('t', 2, output := 'model')")
    assert rows(con, "SELECT prediction FROM dbmine.predict('m', 't')") == [(0,), (0,), (-1,), (1,), (1,)]
    with pytest.raises(duckdb.Error, match=r"k is 3, but with any theta .* of 2 or more rows number at most 2"):
        labels(con, "rock('t', 3)")


def test_numbers_and_large_tables_are_refused(con):
    con.execute("SET memory_limit = '200MB'; CREATE TABLE t AS SELECT i % 3 AS x FROM range(20000) AS t(i)")
    with pytest.raises(duckdb.Error, match='"x" is BIGINT; name it in categorical'):
        labels(con, "rock('t', 2, columns := ['x'])")
    with pytest.raises(duckdb.Error, match=r"about 3\.2 GB.*use kmodes"):
        labels(con, "rock('t', 2, categorical := ['x'])")


def test_the_default_theta_gives_way_until_there_are_k_clusters(shop):
    with pytest.raises(duckdb.Error, match="at most 1; change theta"):
        labels(shop, "rock('customers', 3, theta := 0.5)")
    ((theta,),) = rows(shop, "SELECT statistics['theta'] FROM dbmine.rock('customers', 3, output := 'model')")
    found = labels(shop, "rock('customers', 3)")
    assert max(found) == 2
    assert np.bincount(found).min() >= 20
    assert found == labels(shop, f"rock('customers', 3, theta := {theta})")


def test_equal_rows_are_not_parted_to_make_up_k(con):
    con.execute("CREATE TABLE t AS SELECT CASE WHEN i = 0 THEN 'odd' ELSE 'c' || i % 2 END AS c FROM range(41) AS t(i)")
    assert labels(con, "rock('t', 2)") == [-1, *[0, 1] * 20]
    with pytest.raises(duckdb.Error, match="2 or more rows number at most 2"):
        labels(con, "rock('t', 3)")
    with pytest.raises(duckdb.Error, match="only 3 distinct points"):
        labels(con, "rock('t', 4)")
