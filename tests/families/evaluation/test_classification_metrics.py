import numpy as np
import pytest
from sklearn import metrics

import dbmine
from tests.families.evaluation.judged import records, source, with_weights

OF_A_CLASS = ("precision", "recall", "f1", "specificity")


def measured(con, a, p, columns=None, **options):
    return records(dbmine.classification_metrics(source(a=a, p=p, **columns or {}), "a", "p", con=con, **options))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("labels", [["no", "yes"], [2, 10, 11, 30]])
def test_agrees_with_scikit_learn(con, labels, is_weighted):
    chance = np.random.default_rng(1)
    actual = chance.choice([labels[0], *labels], 300)
    predicted = np.where(chance.random(300) < 0.6, actual, chance.choice(labels, 300))
    table, weight, weights = with_weights(chance, is_weighted, a=actual, p=predicted)
    negatives = metrics.multilabel_confusion_matrix(actual, predicted, sample_weight=weights)[:, 0]
    scores = metrics.precision_recall_fscore_support(actual, predicted, sample_weight=weights)[:3]
    expected = np.column_stack([*scores, negatives[:, 0] / negatives.sum(axis=1)])

    def run(**options):
        return records(dbmine.classification_metrics(table, "a", "p", weight=weight, con=con, **options))

    (summary,), (named,), classes = run(), run(positive=labels[0]), run(output="classes")
    assert [row["class"] for row in classes] == labels
    assert np.array([[row[name] for name in OF_A_CLASS] for row in classes]) == pytest.approx(expected)
    assert [named[name] for name in OF_A_CLASS] == pytest.approx(expected[0])
    positive, usual = ("yes", expected[1]) if len(labels) == 2 else (None, expected.mean(axis=0))
    assert (summary["positive"], named["positive"]) == (positive, labels[0])
    assert [summary[name] for name in OF_A_CLASS] == pytest.approx(usual)
    assert summary["kappa"] == pytest.approx(metrics.cohen_kappa_score(actual, predicted, sample_weight=weights))
    accuracy = metrics.accuracy_score(actual, predicted, sample_weight=weights)
    assert (summary["accuracy"], summary["error_rate"]) == pytest.approx((accuracy, 1 - accuracy))


@pytest.mark.parametrize(
    ("a", "p", "named", "positive"),
    [
        ([True, True, False], [True, True, True], None, True),
        ([1, 1, 0], [1, 1, 1], None, 1),
        (["a", "b", "b"], ["a", "a", "unsure"], None, "a"),
        ([False], [False], None, True),
        ([0], [0], None, 1),
        ([0.0], [False], True, 1),
        ([True], [True], 0, False),
        ([2, 3], [2, 3], 3.0, 3),
        (["ham"], ["spam"], None, "spam"),
        (["ham"], ["ham"], None, None),
        ("['a']::ENUM('a', 'b', 'c')[]", "['a']::ENUM('a', 'b', 'c')[]", "c", "c"),
    ],
)
def test_the_positive_class(con, a, p, named, positive):
    assert measured(con, a, p, positive=named)[0]["positive"] == positive


def test_groups_share_the_positive_class(con):
    labels = list("aab" + "bbba" + "bb")
    found = measured(con, labels, labels, {"g": [1] * 3 + [2] * 4 + [3] * 2}, group_by=["g"])
    assert [(row["positive"], row["recall"]) for row in found] == [("a", 1), ("a", 1), ("a", None)]


def test_an_undefined_measure_is_null_and_left_out_of_a_mean(con):
    (binary,) = measured(con, [0, 1], [0, 0])
    assert [binary[name] for name in OF_A_CLASS] == [None, 0, 0, 1]
    (macro,) = measured(con, [0, 1, 2], [0, 1, 1])
    assert (macro["precision"], macro["recall"]) == pytest.approx((0.75, 2 / 3))


def test_incomplete_rows_are_counted(con):
    arguments = "[0, 1, 1, NULL, 0]", "[0, 1, NULL, 1, 1]", {"w": "[1, 1, 1, 1, NULL]"}
    (summary,) = measured(con, *arguments, weight="w")
    assert (summary["n"], summary["n_skipped"], summary["accuracy"]) == (2, 3, 1)
    classes = measured(con, *arguments, weight="w", output="classes")
    found = [(row["class"], row["n"], row["n_skipped"], row["specificity"]) for row in classes]
    assert found == [(0, 1, 1, 1), (1, 1, 1, 1), (None, 0, 1, None)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "c"}, 'positive is \'c\', but the classes are "a", "b"'),
        ({"positive": "a", "output": "classes"}, "so drop positive"),
        ({"group_by": ["n"]}, 'column "n" has the name of a result column'),
    ],
)
def test_refusals(con, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        measured(con, ["a", "b"], ["a", "b"], {"n": [1, 1]}, **options)
