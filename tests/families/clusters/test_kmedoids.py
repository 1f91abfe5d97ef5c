import duckdb
import kmedoids
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist, squareform

from tests.families.clusters.pointed import in_order, labels, store, store_pairs
from tests.naive.hierarchies import pam
from tests.support import rows


def medoids(con, arguments):
    return np.flatnonzero([flag for (flag,) in rows(con, f"SELECT is_medoid FROM dbmine.kmedoids({arguments})")])


@pytest.mark.parametrize(("count", "k"), [(200, 1), (300, 2), (400, 7), (1200, 20)])
def test_pam_finds_the_medoids_of_the_kmedoids_package(con, count, k):
    store(con, points := np.random.default_rng(k).normal(size=(count, 6)))
    matrix = squareform(pdist(points))
    expected = np.sort(kmedoids.fastpam1(matrix, k, init="build").medoids)
    assert medoids(con, f"'t', {k}, scale := 'none'").tolist() == expected.tolist()
    assert labels(con, f"kmedoids('t', {k}, scale := 'none')") == in_order(matrix[expected].argmin(axis=0))


@pytest.mark.parametrize("seed", range(8))
def test_ties_and_far_outliers_go_as_in_the_naive_twin(con, seed):
    points = np.random.default_rng(seed).integers(0, 7, (40, 2)).astype(float)
    points[seed] += seed % 2 * 1e9
    store_pairs(con, matrix := squareform(pdist(points, "cityblock")))
    assert medoids(con, f"'d', {seed + 2}").tolist() == pam(matrix.tolist(), seed + 2)


def test_centers_are_the_medoid_rows_and_the_model_agrees(shop):
    call = "dbmine.kmedoids('customers', 4, exclude := ['customer_id'], output := '{}')"
    columns = "cluster, age, income, months, spend::DOUBLE, plan, region, churned"
    centres = rows(shop, f"SELECT {columns} FROM {call.format('centers')}")
    assert centres == rows(shop, f"SELECT {columns} FROM {call.format('rows')} WHERE is_medoid ORDER BY cluster")
    shop.execute(f"CREATE TABLE m AS FROM {call.format('model')}")
    predicted = rows(shop, "SELECT prediction FROM dbmine.predict('m', 'customers')")
    assert predicted == rows(shop, f"SELECT cluster FROM {call.format('rows')}")


def test_clara_comes_near_pam_whatever_the_order_of_the_rows(con):
    points = np.random.default_rng(0).normal(size=(2000, 3))
    chosen = []
    for own in (points, points[::-1]):
        store(con, own)
        chosen.append(own[medoids(con, "'t', 5, method := 'clara', sample_size := 300, scale := 'none'")])
    assert chosen[0].tolist() == chosen[1][::-1].tolist()
    exact = own[medoids(con, "'t', 5, scale := 'none'")]
    assert cdist(points, chosen[0]).min(axis=1).sum() < 1.04 * cdist(points, exact).min(axis=1).sum()


def test_pam_refuses_a_large_table_and_clara_finds_its_rare_points(con):
    con.execute("SET memory_limit = '300MB'")
    con.execute("CREATE TABLE t AS SELECT if(i < 2, i + 5, 0) AS x FROM range(100000) AS t(i)")
    with pytest.raises(duckdb.Error, match=r"would take about 80\.0 GB.*method := 'clara'"):
        labels(con, "kmedoids('t', 3)")
    assert labels(con, "kmedoids('t', 3, method := 'clara', sample_size := 50)") == [0, 1] + [2] * 99998


@pytest.mark.parametrize("method", ["'pam'", "'clara', sample_size := 4"])
def test_equal_points_and_gaps(con, method):
    store(con, [[3], [3], [3], [8], [8]])
    assert labels(con, f"kmedoids('t', 2, method := {method})") == [0, 0, 0, 1, 1]
    with pytest.raises(duckdb.Error, match="only two distinct points"):
        labels(con, f"kmedoids('t', 3, method := {method})")
    store(con, [[0, np.nan], [0, np.nan], [np.nan, 4], [np.nan, np.nan], [np.nan, 4], [0, np.nan]])
    assert labels(con, f"kmedoids('t', 2, method := {method})") == [0, 0, 1, None, 1, 0]
