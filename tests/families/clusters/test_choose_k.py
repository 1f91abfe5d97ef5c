import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from tests.contract.examples import outcome, same
from tests.families.clusters.centred import clusters, records, store
from tests.support import rows


def test_it_measures_the_clusters_of_kmeans(con):
    truth = np.arange(200) % 4
    points = np.eye(4)[truth] * 8 + np.random.default_rng(0).normal(size=(200, 4))
    store(con, np.column_stack([points, truth]))
    found = con.sql("FROM dbmine.choose_k('t', 6, truth := 'x4', scale := 'none')").to_arrow_table().to_pylist()
    assert [(row["k"], row["is_best"]) for row in found] == [(k, k == 4) for k in range(1, 7)]
    assert found[0]["silhouette"] is None
    for row in found[1:]:
        labels = clusters(con, f"kmeans('t', {row['k']}, exclude := ['x4'], scale := 'none')")
        sse = sum(points[labels == label].var(axis=0).sum() * (labels == label).sum() for label in range(row["k"]))
        expected = [sse, silhouette_score(points, labels), adjusted_rand_score(truth, labels)]
        assert [row["sse"], row["silhouette"], row["adjusted_rand"]] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["kmodes", "kprototypes"])
def test_the_sse_of_other_algorithms_is_their_cost(con, name):
    store(con, records(100, 2, 5))
    expected = rows(con, f"SELECT statistics['cost'] FROM dbmine.{name}('t', 3, output := 'model')")
    assert same(rows(con, f"SELECT sse FROM dbmine.choose_k('t', 3, min_k := 3, algorithm := '{name}')"), expected)


def test_k_stops_at_the_distinct_points_of_each_group(con):
    store(con, [["a", 3], ["a", 3], ["a", 8], ["a", 8], ["b", 1], ["c", None]])
    found = rows(con, "SELECT x0, k, is_best FROM dbmine.choose_k('t', group_by := ['x0'])")
    assert found == [("a", 1, False), ("a", 2, True), ("b", 1, True)]
    assert "only 3 distinct points" in outcome(con, "FROM dbmine.choose_k('t', min_k := 4)")
    assert "above max_k" in outcome(con, "FROM dbmine.choose_k('t', 2, min_k := 4)")
