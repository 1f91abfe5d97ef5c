import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome
from tests.families.clusters.centred import clouds, clusters, records, store
from tests.naive.centres import lloyd
from tests.support import DATA, needs_data, rows


@pytest.mark.parametrize("rounds", [1, 4, 1000])
@pytest.mark.parametrize(("count", "width", "k"), [(50, 1, 1), (301, 2, 3), (20_000, 3, 70), (1000, 70, 67)])
def test_from_the_same_start_it_ends_as_scikit_learn_does(con, count, width, k, rounds):
    store(con, points := clouds(count, width))
    peer = KMeans(k, init=points[:k], tol=0, max_iter=rounds).fit(points)
    call = f"kmeans('t', {k}, init := {points[:k].tolist()}, scale := 'none', max_iterations := {rounds}"
    assert (clusters(con, call + ")") == peer.labels_).all()
    centres = rows(con, f"SELECT COLUMNS('^x') FROM dbmine.{call}, output := 'centers')")
    assert np.allclose(centres, peer.cluster_centers_, rtol=0, atol=1e-10)
    ((statistics, warnings),) = rows(con, f"SELECT statistics, warnings FROM dbmine.{call}, output := 'model')")
    assert statistics["sse"] == pytest.approx(peer.inertia_)
    assert rounds == 1 or bool(warnings) == (peer.n_iter_ == rounds)


@needs_data
def test_the_defaults_find_the_clusters_of_s1(con):
    con.execute(f"CREATE TABLE s1 AS FROM '{DATA}/shapes/s1.csv'")
    truth = con.table("s1").fetchnumpy()["label"]
    for seed in range(20):
        assert (
            adjusted_rand_score(truth, clusters(con, f"kmeans('s1', 15, columns := ['x', 'y'], seed := {seed})")) > 0.98
        )


@pytest.mark.parametrize("init", ["'kmeans++'", "'random'", "[0, 5, 100]"])
def test_duplicates(con, init):
    con.execute("CREATE TABLE t AS SELECT unnest([3, 3, 3, 8, 8]) AS x")
    assert rows(con, "SELECT count, x FROM dbmine.kmeans('t', 2, output := 'centers')") == [(3, 3), (2, 8)]
    assert "k is 3, but there are only two distinct points" in outcome(
        con, f"FROM dbmine.kmeans('t', 3, init := {init})"
    )


def test_a_row_with_gaps_is_placed_by_its_values(con):
    store(con, points := records(400, 9, 0, gaps=0.3))
    labels, centres, _ = lloyd(points, points[:18])
    con.execute("INSERT INTO t (x0) VALUES ('nan')")
    call = f"kmeans('t', 18, init := {points[:18]}, scale := 'none'"
    assert clusters(con, call + ")").tolist() == [*labels, None]
    assert np.allclose(rows(con, f"SELECT COLUMNS('^x') FROM dbmine.{call}, output := 'centers')"), centres)


def test_an_empty_cluster_takes_the_furthest_row(con):
    store(con, points := clouds(500, 3))
    start = [*points[:4].tolist(), [90, 90, 90]]
    expected = KMeans(5, init=np.array(start), tol=0).fit(points).labels_
    assert (clusters(con, f"kmeans('t', 5, init := {start}, scale := 'none')") == expected).all()


def test_tolerance_stops_where_scikit_learn_does(con):
    store(con, points := clouds(5000, 2))
    peer = KMeans(12, init=points[:12], tol=1e-3).fit(points)
    call = f"kmeans('t', 12, init := {points[:12].tolist()}, scale := 'none', tolerance := 1e-3, output := 'model')"
    assert rows(con, f"SELECT statistics['iterations'], warnings FROM dbmine.{call}") == [(peer.n_iter_, [])]


@pytest.mark.parametrize("change", ["+ 1.7e9", "* 1e-30", "* 1e60"])
@pytest.mark.parametrize("scale", ["none", "zscore"])
def test_offsets_and_units_change_nothing(con, change, scale):
    store(con, clouds(2000, 3).round(3))
    expected = clusters(con, f"kmeans('t', 7, scale := '{scale}')")
    assert (clusters(con, f"kmeans('SELECT COLUMNS(*) {change} FROM t', 7, scale := '{scale}')") == expected).all()


def test_a_huge_value_leaves_no_rounding_in_a_cluster_that_it_passed_through(con):
    store(con, [[0.1], [0.2], [0.3], [5.0], [5.5], [1e17], [3e17]])
    call = "kmeans('t', 4, init := [0, 1, 2.5e17, 3e17], scale := 'none')"
    assert clusters(con, call).tolist() == [0, 0, 0, 1, 1, 2, 3]


def test_centres_are_in_the_units_of_the_data_and_keep_their_numbers(con):
    con.execute(
        "CREATE TABLE t AS SELECT DATE '2020-01-01' + x AS day, x * 1000 AS pay FROM unnest([0, 2, 90, 92]) r(x)"
    )
    start = "[{pay: 80000, DAY: DATE '2020-04-01'}, {pay: 0, DAY: DATE '2020-01-01'}]"
    assert clusters(con, f"kmeans('t', 2, init := {start})").tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("init := [[1, 2]]", "k is 2, but init has 1 centre"),
        ("init := [[1], [2]]", 'needs a value for each of "x0", "x1", but one has 1'),
        ("init := [{x0: 1}, {x0: 2}]", 'a centre of init lacks "x1"'),
        ("init := [[1, NULL], [2, 3]]", 'init has NULL for column "x1", which needs a finite number'),
        ("init := [[1, 1e200], [2, 3]]", "too far"),
        ("init := 'best'", "init must be 'kmeans++', 'random' or a list of centres"),
    ],
)
def test_a_bad_start(con, options, message):
    store(con, clouds(9, 2))
    assert message in outcome(con, f"FROM dbmine.kmeans('t', 2, {options})")


def test_threads_and_memory_change_nothing(con, tmp_path):
    store(con, clouds(400_000, 2))
    call = "kmeans('t', 4, restarts := 2, max_iterations := 6)"
    expected = clusters(con, call)
    con.execute(f"COPY t TO '{tmp_path}/t.parquet'; DROP TABLE t")
    con.execute(f"SET threads = 1; SET memory_limit = '7MB'; SET temp_directory = '{tmp_path}/spill'")
    assert (clusters(con, call.replace("'t'", f"'{tmp_path}/t.parquet'")) == expected).all()
