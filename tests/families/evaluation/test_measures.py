import numpy as np
import pytest
from sklearn import metrics

from dbmine.families.evaluation.measures.classification import ClassTotals, classification_measures
from dbmine.families.evaluation.measures.ranking import ScoreTally, area_under
from dbmine.families.evaluation.measures.regression import ErrorSums, regression_measures


def auc(*columns):
    return area_under([ScoreTally.of_rows(*columns)])


@pytest.fixture(params=range(6))
def drawn(request):
    """A generator, and weights for 60 rows or none."""
    chance = np.random.default_rng(request.param)
    return chance, chance.random(60) * (chance.random(60) > 0.1) if request.param % 2 else None


@pytest.mark.parametrize("positive", [None, 1])
def test_classification_agrees_with_scikit_learn(drawn, positive):
    chance, weights = drawn
    actual, predicted = chance.integers(0, 4, 60), chance.integers(1, 5, 60)
    expected = metrics.precision_recall_fscore_support(
        actual, predicted, labels=positive and [positive], average="macro", sample_weight=weights, zero_division=np.nan
    )
    found = classification_measures(ClassTotals.of_codes(actual, predicted, 7, weights), positive)
    assert [found[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(actual, predicted, sample_weight=weights))
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(actual, predicted, sample_weight=weights))


def test_always_predicting_one_class_has_a_kappa_of_exactly_0():
    totals = ClassTotals.of_codes(np.arange(20) // 19, np.zeros(20, int), 2)
    assert classification_measures(totals, 1)["kappa"] == 0


def test_regression_agrees_with_scikit_learn(drawn):
    chance, weights = drawn
    actual, predicted = chance.normal(size=(2, 60))
    peers = metrics.mean_absolute_error, metrics.mean_squared_error, metrics.root_mean_squared_error, metrics.r2_score
    found = regression_measures(ErrorSums.of_rows(actual, predicted, weights))
    assert list(found.values()) == pytest.approx([peer(actual, predicted, sample_weight=weights) for peer in peers])


def test_auc_agrees_with_scikit_learn(drawn):
    chance, weights = drawn
    scores, flags = chance.random(60).round(1), chance.random(60) < 0.4
    assert auc(scores, flags, weights) == pytest.approx(metrics.roc_auc_score(flags, scores, sample_weight=weights))


def test_what_is_undefined_is_none():
    nothing, tenths = np.zeros(0), np.full(3, 0.1)
    assert auc(nothing, nothing > 0) is auc(tenths, tenths > 0) is None
    assert regression_measures(ErrorSums.of_rows(tenths, tenths + 1))["r2"] is None
    assert set(regression_measures(ErrorSums.of_rows(nothing, nothing)).values()) == {None}
    assert set(classification_measures(ClassTotals(*np.zeros((3, 2))), 1).values()) == {None}
    found = classification_measures(ClassTotals(*np.array([[3.0, 0]] * 3)), 1)
    assert [name for name, value in found.items() if value is None] == ["kappa", "precision", "recall", "f1"]
