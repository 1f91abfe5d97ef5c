import duckdb
import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from tests.naive import density as naive
from tests.support import DATA, needs_data, rows, store_points


@pytest.mark.parametrize(("width", "eps"), [(2, 0.15), (2, 0.6), (10, 2.3), (40, 7.2)])
def test_agrees_with_scikit_learn(con, width, eps):
    points, _ = make_blobs(5000, width, centers=6, random_state=0)
    store_points(con, points)
    found, peer = con.sql(f"FROM dbmine.dbscan('t', {eps})").fetchnumpy(), DBSCAN(eps).fit(points)
    cores = np.flatnonzero(found["is_core"])
    assert cores.tolist() == peer.core_sample_indices_.tolist()
    assert adjusted_rand_score(found["cluster"][cores], peer.labels_[cores]) == 1
    assert ((found["cluster"] < 0) == (peer.labels_ < 0)).all()


@pytest.mark.parametrize("seed", range(6))
def test_ties_and_duplicates_agree_with_a_naive_twin_and_with_the_model(con, seed):
    points = np.random.default_rng(seed).integers(0, 16, (250, 2)).astype(float)
    eps, min_points = [(1, 5), (1, 6), (2, 14)][seed % 3]
    expected, call = naive.dbscan(list(map(tuple, points)), eps, min_points), f"dbmine.dbscan('t', {eps}, {min_points}"
    store_points(con, points + 1.7e12 * (seed % 2))
    assert rows(con, f"SELECT cluster, is_core FROM {call})") == expected
    con.execute(f"CREATE TABLE model AS FROM {call}, output := 'model')")
    assert rows(con, "SELECT prediction FROM dbmine.predict('model', 't')") == [row[:1] for row in expected]


def test_eps_is_inclusive_in_spite_of_rounding(con):
    source = "'SELECT i / 10 AS x FROM range(30) _(i)'"
    assert rows(con, f"SELECT DISTINCT cluster FROM dbmine.dbscan({source}, 0.1, 3)") == [(0,)]
    assert rows(con, f"SELECT DISTINCT cluster FROM dbmine.dbscan({source}, 0.1, 4)") == [(-1,)]


@pytest.mark.parametrize("jitter", [0, 0.1])
def test_two_crowded_spots_take_megabytes(con, jitter):
    con.execute(f"CREATE TABLE t AS SELECT i % 2 * 10 + sin(i) * {jitter} AS x FROM range(100000) _(i)")
    con.execute("SET memory_limit = '60MB'")
    found = rows(con, "SELECT cluster, count(*) FROM dbmine.dbscan('t', 1) GROUP BY ALL ORDER BY ALL")
    assert found == [(0, 50_000), (1, 50_000)]


def test_a_large_min_points_lists_no_neighbourhoods(con):
    con.execute("CREATE TABLE t AS SELECT i::DOUBLE AS x FROM range(60000) _(i); SET memory_limit = '60MB'")
    found = rows(con, "SELECT min(cluster), max(cluster), count_if(is_core) FROM dbmine.dbscan('t', 20000, 40001)")
    assert found == [(0, 0, 20_000)]


def test_a_row_with_gaps_is_placed_by_the_values_it_has(con):
    con.execute("CREATE TABLE t AS FROM (VALUES (0, 0), (0, 1), (9, 9), (9, 8), (NULL, 9), (NULL, NULL), (5, NULL))")
    assert rows(con, "SELECT list(cluster) FROM dbmine.dbscan('t', 1, 2)") == [([0, 0, 1, 1, 1, None, -1],)]


def test_a_model_without_clusters_calls_all_rows_noise(con):
    con.execute("CREATE TABLE t AS SELECT i * 2.5 AS x FROM range(9) _(i)")
    con.execute("CREATE TABLE model AS FROM dbmine.dbscan('t', 1, output := 'model')")
    assert rows(con, "SELECT DISTINCT prediction FROM dbmine.predict('model', 't')") == [(-1,)]
    assert rows(con, "FROM dbmine.dbscan('t', 1, output := 'centers')") == []


def test_eps_is_chosen_from_enough_rows(con):
    points, truth = make_blobs(900, centers=[[0, 0], [15, 0], [0, 15]], random_state=0)
    store_points(con, np.vstack([points, [[60, 60]]]))
    found = con.sql("FROM dbmine.dbscan('t')").fetchnumpy()["cluster"]
    assert adjusted_rand_score(truth, found[:-1]) > 0.85
    assert found[-1] == -1
    with pytest.raises(duckdb.InvalidInputException, match="choosing eps for min_points := 5 needs at least 5 rows"):
        rows(con, "FROM dbmine.dbscan('FROM t LIMIT 4')")


@needs_data
@pytest.mark.parametrize(
    ("name", "options"), [("t4-8k", "8.5, 15"), ("t7-10k", "10, 12"), ("t4-8k", "NULL"), ("t7-10k", "NULL")]
)
def test_finds_the_chameleon_shapes(con, name, options):
    path = DATA / "shapes" / f"chameleon-{name}.csv"
    found = con.sql(f"FROM dbmine.dbscan('{path}', {options}, exclude := ['label']) WHERE label > 0").fetchnumpy()
    assert adjusted_rand_score(found["label"], found["cluster"]) >= 0.9


def test_a_model_warns_if_all_is_noise(con):
    store_points(con, np.arange(6.0)[:, None] / 2)
    warnings = "SELECT warnings FROM dbmine.dbscan('t', {}, output := 'model')"
    assert "all is noise" in rows(con, warnings.format(0.5))[0][0][0]
    assert rows(con, warnings.format(1)) == [([],)]
