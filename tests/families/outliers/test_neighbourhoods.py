import math

import duckdb
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import LocalOutlierFactor

from tests.naive import density as naive
from tests.naive.distances import minkowski
from tests.support import DATA, needs_data, rows, store_points

BOTH = pytest.mark.parametrize("function", ["lof", "distance_outliers"])


def column(con, name, call):
    return np.array(rows(con, f"SELECT {name} FROM dbmine.{call}"))[:, 0]


@pytest.mark.parametrize("width", [2, 30])
def test_lof_agrees_with_scikit_learn(con, width):
    past, new = np.split(np.random.default_rng(0).standard_t(3, (2200, width)), [2000])
    store_points(con, past)
    store_points(con, new, "new")
    peer = LocalOutlierFactor(20, novelty=True).fit(past)
    found = column(con, "outlier_score", "lof('t', scale := 'none')")
    np.testing.assert_allclose(found, -peer.negative_outlier_factor_, rtol=1e-7)
    assert (column(con, "is_outlier", "lof('t', scale := 'none', threshold := 1.2)") == (found >= 1.2)).all()
    found = column(con, "outlier_score", "lof('new', fit_on := 't', scale := 'none')")
    np.testing.assert_allclose(found, -peer.score_samples(new), rtol=1e-7)


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("values", [4, 30])
def test_lof_with_ties_duplicates_and_gaps_agrees_with_a_naive_twin(con, values, gaps):
    chance = np.random.default_rng(values)
    points = np.where(chance.random((90, 3)) < [0, gaps, gaps], np.nan, chance.integers(0, values, (90, 3)))
    points[:12] = points[12]
    store_points(con, points[:70] + 1.7e12)
    store_points(con, points[60:] + 1.7e12, "new")
    listed = [tuple(None if math.isnan(value) else value for value in row) for row in points.tolist()]
    for call, queries in [("'t', 4", None), ("'new', 4, fit_on := 't'", listed[60:])]:
        expected = naive.lof(listed[:70], 4, lambda a, b: minkowski(a, b, 2), queries)
        np.testing.assert_allclose(column(con, "outlier_score", f"lof({call}, scale := 'none')"), expected)


def test_a_heap_of_duplicates_makes_no_outliers_of_its_neighbours(con):
    store_points(con, np.vstack([np.random.default_rng(0).random((500, 2)), np.full((50_000, 2), 0.5), [[2, 2]]]))
    assert np.flatnonzero(column(con, "is_outlier", "lof('t')")).tolist() == [50_500]


def test_lof_needs_more_than_k_distinct_rows(con):
    with pytest.raises(duckdb.InvalidInputException, match="at least 21 distinct rows, and there are only 3; lower k"):
        rows(con, "FROM dbmine.lof('SELECT i % 3 AS x FROM range(99) _(i)')")


@pytest.mark.parametrize(("percent", "distance"), [(99, 1), (93, 2), (55, 5), (7, 12)])
@pytest.mark.parametrize("source", ["'t'", "'new'"])
def test_distance_outliers_follow_the_definition(con, source, percent, distance):
    past, new = np.split(np.random.default_rng(0).normal(0, 4, (400, 2)).round(), [300])
    store_points(con, past)
    store_points(con, new, "new")
    far = (cdist(past if source == "'t'" else new, past) > distance).sum(axis=1)
    expected = 100 * far >= percent * 300
    assert 0 < expected.mean() < 1
    history = "NULL" if source == "'t'" else "'t'"
    call = f"distance_outliers({source}, {percent / 100}, {distance}, fit_on := {history})"
    assert (column(con, "is_outlier", call) == expected).all()
    scores = column(con, "outlier_score", call)
    assert ((scores >= 1) == expected).all()
    assert (np.diff(far[expected][np.argsort(scores[expected])]) >= 0).all()


@pytest.mark.parametrize("fraction", ["NULL", 0.9, 1])
def test_the_default_distance_flags_at_most_about_one_row_in_a_hundred(con, fraction):
    store_points(con, np.vstack([np.random.default_rng(0).standard_t(3, (3000, 3)), [[90, 0, 0]]]))
    flags = column(con, "is_outlier", f"distance_outliers('t', {fraction})")
    assert flags[-1]
    assert 0.005 < flags.mean() < 0.015


@BOTH
def test_the_reason_names_the_columns_that_differ(con, function):
    con.execute("""CREATE TABLE t AS SELECT 30 + i % 7 / 9 AS age, 'basic' AS plan, 100.0 + i % 11 AS spend
        FROM range(99) _(i) UNION ALL VALUES (30.3, 'gold', 900)""")
    (reason,) = column(con, "reason", f"{function}('t') WHERE is_outlier")
    assert "plan = gold against basic" in reason
    assert "spend = 900 against 1" in reason
    assert "age" not in reason


@pytest.mark.parametrize("call", ["lof('t', 2)", "distance_outliers('t')"])
def test_a_row_that_shares_no_column_gets_nulls(con, call):
    con.execute("CREATE TABLE t AS SELECT sqrt(i) AS x, NULL::INT AS y FROM range(9) _(i) UNION ALL VALUES (NULL, 1)")
    found = rows(con, f"SELECT outlier_score, is_outlier FROM dbmine.{call}")
    assert found[-1] == (None, None)
    assert all(math.isfinite(score) for score, _ in found[:-1])


@needs_data
@BOTH
def test_the_defaults_flag_a_few_rows_of_adult(con, function):
    assert 0.001 < column(con, "is_outlier", f"{function}('{DATA}/tables/adult-test.csv.gz')").mean() < 0.03
