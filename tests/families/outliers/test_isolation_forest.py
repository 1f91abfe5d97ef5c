import numpy as np
import pyarrow as pa
import pytest
from sklearn.ensemble import IsolationForest

from dbmine.families.outliers.detecting import forest
from tests.families.outliers.screened import normal, screened
from tests.naive import outliers as naive


def isolated(con, source, **options):
    return screened(con, "isolation_forest", source, **options)


@pytest.fixture
def in_source_order(monkeypatch):
    monkeypatch.setattr(forest, "content_order", lambda points: np.arange(points.count))


@pytest.mark.parametrize("width", [1, 3, 20])
def test_scores_agree_with_scikit_learn(con, width):
    values = np.random.default_rng(0).standard_t(4, (500, width))
    expected = -IsolationForest(n_estimators=300, random_state=0).fit(values).score_samples(values)
    scores = isolated(con, values, trees=1000).scores
    assert np.corrcoef(scores, expected)[0, 1] > 0.95
    assert np.abs(scores - expected).mean() < 0.008


@pytest.mark.parametrize(("size", "gaps"), [(2, 0), (37, 0), (64, 0), (50, 0.2)])
@pytest.mark.usefixtures("in_source_order")
def test_scores_are_those_of_the_naive_twin(con, size, gaps):
    values = np.column_stack([normal(150, 2), normal(150, seed=1).round(), np.ones(150)])
    values[:, :3][np.random.default_rng(2).random((150, 3)) < gaps] = np.nan
    found = isolated(con, values, trees=7, sample_size=size, seed=3)
    assert found.scores == pytest.approx(naive.isolation_scores(values, values, 7, size, 3), rel=1e-12)


@pytest.mark.usefixtures("in_source_order")
def test_levels_are_ranked_by_frequency_and_a_new_one_is_isolated(con):
    levels, x = ["z"] * 60 + ["a"] * 15 + ["m"] * 15 + ["b"] * 2 + [None] * 8, normal(100)
    new = ["z", "a", "m", "b", None, "new"]
    ranks = dict(zip(new, [0, 1, 2, 3, np.nan, np.inf], strict=True))
    found = isolated(con, pa.table({"x": [0.0] * 6, "c": new}), fit_on=pa.table({"x": x, "c": levels}), trees=20)
    history, rows = np.column_stack([x, [ranks[c] for c in levels]]), [[0, ranks[c]] for c in new]
    assert found.scores == pytest.approx(naive.isolation_scores(history, rows, 20, 100, 0))
    assert found.reasons[-1] == "c = new is in none of 92 rows"


def test_the_seed_decides_the_samples(con):
    values = normal(600, 2)
    first, again, other = (isolated(con, values, seed=seed).scores for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_a_threshold_flags_all_above_it(con):
    found = isolated(con, normal(600, 2), threshold=0.5)
    assert found.flagged == np.flatnonzero(found.scores > 0.5).tolist()
    assert len(found.flagged) > 60


def test_neighbouring_doubles_are_split(con):
    assert isolated(con, [1.0] * 30 + [np.nextafter(1, 2)]).flagged == [30]


def test_a_gross_value_does_not_bend_the_reason_of_another(con):
    found = isolated(con, [*[4, 5, 6] * 30, 50, 1e30], top=2)
    assert found.reasons[0] == "x0 = 50 against a typical 5 (mostly 4 to 6)"
