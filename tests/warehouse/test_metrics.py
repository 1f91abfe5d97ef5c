import pytest

import dbmine
from dbmine.families.evaluation.judging import remote_scores
from tests.warehouse.twins import ODD


def test_classes(twin):
    twin.store("scored", 'SELECT label, "Group Id" % 2 AS guess, name, "select", weight FROM numbers')
    assert twin.agree("confusion_matrix", "scored", "name", "select", weight="weight")
    assert twin.agree("classification_metrics", "scored", "label", "guess", group_by="select")
    twin.refuse("continuous values", "confusion_matrix", "scored", "weight", "guess")


def test_regression_metrics(twin):
    assert twin.agree("regression_metrics", "numbers", "age", "Group Id", weight="weight", group_by="name")


def test_roc(twin):
    assert len(twin.agree("roc", "numbers", "label", "age", output="summary", weight="weight", group_by="select")) == 3
    assert len(twin.agree("roc", "numbers", "label", ODD)) > 30


def test_roc_variants(on_postgres):
    assert on_postgres.agree("roc", "numbers", "label", "Group Id", weight="weight", group_by="name")
    assert on_postgres.agree("roc", "numbers", "name", "day", positive="it's ${x} \\")
    assert on_postgres.agree("roc", "numbers", "Group Id", "price", positive=4, output="summary", group_by="name")
    on_postgres.refuse("name the one", "roc", "numbers", "name", "age")
    on_postgres.store("unscored", "SELECT label, CAST(NULL AS DOUBLE) AS score FROM numbers")
    assert len(on_postgres.agree("roc", "unscored", "label", "score")) == 1
    on_postgres.store(
        "extreme",
        "SELECT label, if(age > 50, 'inf', age) AS score, weight * 1e200 AS weight FROM numbers",
    )
    assert on_postgres.agree("roc", "extreme", "label", "score", output="summary", weight="weight")


def test_a_curve_of_too_many_points_is_refused(on_postgres, monkeypatch):
    monkeypatch.setattr(remote_scores, "_MOST_POINTS", 10)
    with pytest.raises(dbmine.DbmineError, match=r"the curve has 12 points.*round the score"):
        dbmine.roc(on_postgres.table(), "label", "Group Id")
