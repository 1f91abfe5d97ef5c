import math

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from tests.contract.examples import outcome
from tests.families.clusters.pointed import in_order, labels, store
from tests.naive import mixtures
from tests.support import DATA, needs_data, rows

KINDS = ["full", "diagonal", "spherical", "tied"]


def clouds(count, width, seed=0):
    chance = np.random.default_rng(seed)
    members, shears = chance.integers(3, size=count), chance.normal(size=(3, width, width)) * 0.4 + np.eye(width)
    noise = np.einsum("nij,nj->ni", shears[members], chance.normal(size=(count, width)))
    return chance.normal(size=(3, width))[members] * 2 + noise


def fit(con, arguments):
    """Keeps the model of the table t, and gives its statistics and warnings."""
    con.execute(f"CREATE OR REPLACE TABLE model AS FROM dbmine.gaussian_mixture('t', {arguments}, output := 'model')")
    return rows(con, "SELECT statistics, warnings FROM model")[0]


def responsibilities(con):
    return np.array(rows(con, "SELECT map_values(probabilities) FROM dbmine.predict('model', 't')"))[:, 0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("count", "width"), [(200, 1), (700, 2), (6000, 13)])
def test_from_the_same_start_it_ends_as_scikit_learn_does(con, kind, count, width):
    points = clouds(count, width)
    store(con, points := (points - points.mean(axis=0)) / points.std(axis=0))
    weights, means, covariances = mixtures.started(points, points[:3], kind)
    precisions = np.linalg.inv(covariances)
    shaped = {"full": precisions, "tied": precisions[0], "spherical": precisions[:, 0, 0]}
    peer = GaussianMixture(3, covariance_type=kind.replace("diagonal", "diag"), tol=1e-4, max_iter=300)
    peer.set_params(precisions_init=shaped.get(kind, precisions.diagonal(axis1=1, axis2=2)), init_params="random")
    peer.set_params(weights_init=weights, means_init=means).fit(points)
    arguments = f"3, covariance := '{kind}', init := {points[:3].tolist()}"
    statistics, warnings = fit(con, arguments)
    assert (statistics["iterations"], warnings) == (peer.n_iter_, [])
    expected = [peer.score(points) * count, peer.aic(points), peer.bic(points)]
    assert [statistics[name] for name in ("log_likelihood", "aic", "bic")] == pytest.approx(expected, rel=1e-9)
    assert np.allclose(responsibilities(con), peer.predict_proba(points), rtol=0, atol=1e-8)
    found = con.sql(f"FROM dbmine.gaussian_mixture('t', {arguments})").fetchnumpy()
    assert (found["cluster"] == peer.predict(points)).all()
    assert np.allclose(found["probability"], peer.predict_proba(points).max(axis=1))
    centres = rows(con, f"SELECT COLUMNS('^x') FROM dbmine.gaussian_mixture('t', {arguments}, output := 'centers')")
    assert np.allclose(centres, peer.means_[np.unique(found["cluster"])])


@pytest.mark.parametrize("kind", KINDS)
def test_rows_with_gaps_count_by_their_marginals(con, kind):
    points = clouds(140, 5)
    points[3:, 1:][np.random.default_rng(1).random((137, 4)) < 0.3] = np.nan
    store(con, points)
    limits = "max_iterations := 3, tolerance := 0, scale := 'none'"
    statistics, warnings = fit(con, f"3, covariance := '{kind}', init := {points[:3].tolist()}, {limits}")
    joint = mixtures.densities(points, *mixtures.fitted(points, points[:3], kind, 3))
    assert statistics["log_likelihood"] == pytest.approx(np.log(joint.sum(axis=1)).sum(), rel=1e-9)
    assert np.allclose(responsibilities(con), joint / joint.sum(axis=1, keepdims=True), rtol=0, atol=1e-8)
    assert "raise max_iterations" in warnings[0]


def test_values_missing_at_random_leave_no_bias(con):
    chance = np.random.default_rng(0)
    x = chance.normal(size=5000)
    store(con, np.column_stack([x, np.where(x > 0, np.nan, x + 0.3 * chance.normal(size=5000))]))
    call = "gaussian_mixture('t', 1, tolerance := 1e-8, output := 'centers')"
    assert rows(con, f"SELECT x2 FROM dbmine.{call}")[0][0] == pytest.approx(0, abs=0.05)  # those present: -0.8


def test_units_and_offsets_change_only_the_likelihoods_constant(con):
    store(con, points := clouds(300, 3))
    expected, before = labels(con, "gaussian_mixture('t', 3)"), fit(con, "3")[0]["log_likelihood"]
    store(con, points * [1, 1e-30, 1000] + [1.7e9, 0, 0])
    assert labels(con, "gaussian_mixture('t', 3)") == expected == in_order(expected)
    assert fit(con, "3")[0]["log_likelihood"] == pytest.approx(before - 300 * math.log(1e-27))


@pytest.mark.parametrize("kind", KINDS)
def test_constant_and_empty_columns_change_nothing(con, kind):
    store(con, points := clouds(200, 2))
    statistics, _ = fit(con, f"3, covariance := '{kind}', init := {points[:3].tolist()}")
    store(con, np.column_stack([points, np.full(200, 0.1), np.full(200, np.nan)]))
    found, warnings = fit(con, f"3, covariance := '{kind}', init := {[[*p, 0.1, 0] for p in points[:3].tolist()]}")
    assert found == pytest.approx(statistics)
    assert "left out" in warnings[0]


@pytest.mark.parametrize("kind", KINDS)
def test_duplicates_collapse_safely(con, kind):
    store(con, [[3, 1], [3, 1], [3, 1], [8, 2], [8, 2], [np.nan, np.nan]])
    call = f"gaussian_mixture('t', 2, covariance := '{kind}')"
    assert rows(con, f"SELECT cluster, probability FROM dbmine.{call}") == [(0, 1)] * 3 + [(1, 1)] * 2 + [(None, None)]
    assert "cluster 0 is constant or collinear" in fit(con, f"2, covariance := '{kind}'")[1][0]
    assert "only two distinct points" in outcome(con, "FROM dbmine.gaussian_mixture('t', 3)")


def test_collinear_columns_keep_the_clusters_and_are_named(con):
    celsius = np.random.default_rng(0).normal(size=200) + np.repeat([0, 20], 100)
    fahrenheit = np.where(np.arange(200) % 7, celsius * 1.8 + 32, np.nan)
    store(con, np.column_stack([celsius, fahrenheit]))
    assert labels(con, "gaussian_mixture('t', 2)") == [0] * 100 + [1] * 100
    assert "x2" in fit(con, "2")[1][0]


def test_a_centre_without_rows_stays_in_the_model(con):
    store(con, clouds(100, 1))
    assert "cluster 1 has no rows" in fit(con, "2, init := [0, 1e6]")[1][0]
    assert (responsibilities(con) == [1, 0]).all()


def test_restarts_keep_the_most_likely_fit(con):
    store(con, np.random.default_rng(0).random((200, 2)))
    found = [fit(con, f"6, restarts := {restarts}")[0]["log_likelihood"] for restarts in (1, 2, 8)]
    assert found == sorted(found)
    assert found[0] < found[-1]


def test_far_rows_are_scored(con):
    store(con, clouds(100, 2))
    fit(con, "2")
    store(con, [[1e308, -1e308], [np.inf, 0], [np.nan, 1e200]])
    assert np.allclose(responsibilities(con).sum(axis=1), 1)


def test_only_a_mixture_without_correlations_has_sql(con):
    points = clouds(200, 3) * [1, 100, 0.01]
    points[::3, 0] = points[5] = np.nan
    store(con, points)
    fit(con, "3, covariance := 'diagonal'")
    ((expression,),) = rows(con, "SELECT expression FROM dbmine.to_sql('model')")
    assert rows(con, f"SELECT {expression} FROM t") == rows(con, "SELECT prediction FROM dbmine.predict('model', 't')")
    fit(con, "3")
    assert "covariance := 'diagonal'" in outcome(con, "FROM dbmine.to_sql('model')")


def test_the_model_tells_which_column_parts_the_clusters(con):
    store(con, np.random.default_rng(0).normal(size=(200, 2)) + np.repeat([[0, 0], [0, 20]], 100, axis=0))
    fit(con, "2")
    assert rows(con, "SELECT arg_max(column_name, importance) FROM dbmine.importance('model')") == [("x2",)]
    assert rows(con, "SELECT DISTINCT reason[:2] FROM dbmine.predict('model', 't', explain := true)") == [("x2",)]


@needs_data
def test_the_defaults_find_the_clusters_of_s1(con):
    con.execute(f"CREATE TABLE s1 AS FROM '{DATA}/shapes/s1.csv'")
    found = labels(con, "gaussian_mixture('s1', 15, columns := ['x', 'y'])")
    assert adjusted_rand_score(con.table("s1").fetchnumpy()["label"], found) > 0.98
