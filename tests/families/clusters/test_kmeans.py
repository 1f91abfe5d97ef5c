import numpy as np
import pyarrow as pa
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome
from tests.support import DATA, needs_data, rows


def store(con, points):
    con.execute("DROP TABLE IF EXISTS t")
    con.from_arrow(pa.table({f"x{place}": column for place, column in enumerate(points.T)})).create("t")


def clusters(con, call):
    return con.sql(f"SELECT cluster FROM dbmine.{call}").fetchnumpy()["cluster"]


def clouds(count, width, seed=0):
    chance = np.random.default_rng(seed)
    return chance.normal(size=(6, width))[chance.integers(6, size=count)] * 3 + chance.normal(size=(count, width))


@pytest.mark.parametrize("rounds", [1, 4, 1000])
@pytest.mark.parametrize(("count", "width", "k"), [(50, 1, 1), (301, 2, 3), (30_000, 3, 70), (3000, 30, 21)])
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
