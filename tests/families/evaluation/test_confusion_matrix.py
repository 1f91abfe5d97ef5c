import numpy as np
import pytest
from sklearn import metrics

import dbmine
from tests.families.evaluation.judged import source, with_weights


def matrix(con, a, p, **columns):
    return dbmine.confusion_matrix(source(a=a, p=p, **columns), "a", "p", weight=next(iter(columns), None), con=con)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_agrees_with_scikit_learn(con, is_weighted):
    chance = np.random.default_rng(0)
    actual, predicted = chance.integers(7, 12, 90), chance.integers(8, 14, 90)
    table, weight, weights = with_weights(chance, is_weighted, a=actual, p=predicted)
    found = dbmine.confusion_matrix(table, "a", "p", weight=weight, con=con).fetchall()
    assert [row[:2] for row in found] == [(a, p) for a in range(7, 14) for p in range(7, 14)]
    expected = metrics.confusion_matrix(actual, predicted, sample_weight=weights)
    assert [row[2] for row in found] == pytest.approx(expected.ravel())


def test_missing_classes_get_cells_of_their_own(con):
    found = matrix(con, "[1, 1, 'nan'::DOUBLE, NULL]::DOUBLE[]", "[1, NULL, 1, 'nan'::DOUBLE]::DOUBLE[]").fetchall()
    assert found == [(1, 1, 1), (1, None, 1), (None, 1, 1), (None, None, 1)]


def test_rows_without_a_weight_are_counted(con):
    assert matrix(con, [1] * 4, [1] * 4, w="[0.5, NULL, 2, 0]").fetchall() == [(1, 1, 2.5, 2, 2)]


def test_classes_differ_by_case_under_any_collation(con):
    con.execute("CREATE TABLE t (a VARCHAR COLLATE NOCASE, p VARCHAR); INSERT INTO t VALUES ('a', 'A'), ('A', 'A')")
    found = dbmine.confusion_matrix("t", "a", "p", con=con).fetchall()
    assert found == [("A", "A", 1), ("A", "a", 0), ("a", "A", 1), ("a", "a", 0)]


def test_an_enum_keeps_its_order(con):
    levels = "['low', 'high']::ENUM('low', 'mid', 'high')[]"
    found = matrix(con, levels, levels).fetchall()
    assert found == [("low", "low", 1), ("low", "high", 0), ("high", "low", 0), ("high", "high", 1)]


@pytest.mark.parametrize(
    ("a", "p"),
    [
        ("[0, 1]", "['-0.0', '1']::DOUBLE[]"),
        ("[2.0, 10.0]", "[2, 10]::UTINYINT[]"),
        ("[false, true]", "[0, 1]"),
        ("[0, 1]::FLOAT[]", "[false, true]"),
        ("['Oak', 'oak']::ENUM('Oak', 'oak')[]", "['Oak', 'oak']"),
        ("['2024-01-01', '2024-01-02']::DATE[]", "['2024-01-01', '2024-01-02']::DATE[]"),
    ],
)
def test_classes_compare_by_value_and_keep_their_types(con, a, p):
    found = matrix(con, a, p)
    assert found.types[:2] == con.sql(source(a=a, p=p)).types
    assert [row[2] for row in found.fetchall()] == [1, 0, 0, 1]
    assert dbmine.classification_metrics(source(a=a, p=p), "a", "p", con=con)["accuracy"].fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("a", "p", "message"),
    [
        ("['1']", "[1]", 'column "a" is VARCHAR and column "p" is INTEGER, so their classes cannot be compared'),
        ("[true]", "[2]", 'is BOOLEAN, so the other may hold only 0 and 1, not "2"'),
        ("[true]", "[0.7]", 'column "p" has continuous values'),
        ("['inf'::DOUBLE]::DOUBLE[]", "[1]", 'column "a" has continuous values'),
        ("range(2000)", "range(2000)", 'there are 2,000 different values in columns "a" and "p"'),
        ("[[1]]", "[[1]]", r'column "a" is INTEGER\[\], but classes are needed'),
    ],
)
def test_what_are_no_classes_is_refused(con, a, p, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        matrix(con, a, p).fetchall()


@pytest.mark.parametrize("weight", ["-1", "'inf'::DOUBLE"])
def test_a_bad_weight_is_refused(con, weight):
    with pytest.raises(dbmine.DbmineError, match='column "w" has a negative or infinite value'):
        matrix(con, [1], [1], w=f"[{weight}]").fetchall()


def test_a_matrix_beyond_memory_is_refused(con):
    con.execute("SET memory_limit = '200MB'")
    with pytest.raises(dbmine.DbmineError, match="a matrix of 5,000 by 5,000 classes would take"):
        matrix(con, "range(5000)::VARCHAR[]", "range(5000)::VARCHAR[]").fetchall()
