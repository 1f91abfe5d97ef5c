import math

import numpy as np
import pytest
from sklearn import metrics

import dbmine
from tests.families.evaluation.judged import records, source, with_weights


def traced(con, a, s, columns=None, **options):
    return records(dbmine.roc(source(a=a, s=s, **columns or {}), "a", "s", con=con, **options))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(("size", "places"), [(300, 1), (200_000, 0), (200_000, 6)])
def test_agrees_with_scikit_learn(con, size, places, is_weighted):
    con.execute("SET threads = 3")
    chance = np.random.default_rng(3)
    flags = chance.random(size) < 0.3
    scores = (chance.normal(size=size) + flags).round(places)
    table, weight, weights = with_weights(chance, is_weighted, a=np.where(flags, "fraud", "ok"), s=scores)
    found = dbmine.roc(table, "a", "s", weight=weight, con=con).to_arrow_table()
    fpr, tpr, thresholds = metrics.roc_curve(flags, scores, sample_weight=weights, drop_intermediate=False)
    precision = np.append(np.nan, metrics.precision_recall_curve(flags, scores, sample_weight=weights)[0][-2::-1])
    auc, lift = metrics.auc(fpr, tpr), precision / np.average(flags, weights=weights)
    expected = {"threshold": thresholds, "fpr": fpr, "tpr": tpr, "precision": precision, "lift": lift, "auc": auc}
    for name, values in expected.items():
        np.testing.assert_allclose(found[name].to_numpy(), values, rtol=1e-9)
    assert found["fpr"][-1].as_py() == found["tpr"][-1].as_py() == 1
    summary = dbmine.roc(table, "a", "s", weight=weight, output="summary", con=con).fetchall()
    skipped = np.count_nonzero(table["w"].to_numpy() == 0) * is_weighted
    assert summary == [(pytest.approx(auc), "fraud", size - skipped, skipped)]


def test_tied_scores_share_a_point(con):
    found = [tuple(row.values())[:6] for row in traced(con, [0, 1, 0, 1], [0.2, 0.6, 0.6, 0.9])]
    points = [(math.inf, 0, 0, None, None), (0.9, 0, 0.5, 1, 2), (0.6, 0.5, 1, 2 / 3, 4 / 3), (0.2, 1, 1, 0.5, 1)]
    assert found == [(*point, 0.875) for point in points]


def test_infinite_scores_rank_and_missing_ones_are_counted(con):
    found = traced(con, "[1, 0, 0, 1, NULL]", "['inf'::DOUBLE, 0, '-inf'::DOUBLE, 'nan', 5]::DOUBLE[]")
    assert [row["threshold"] for row in found] == [math.inf, math.inf, 0, -math.inf]
    assert (found[0]["auc"], found[0]["n"], found[0]["n_skipped"]) == (1, 3, 2)


@pytest.mark.parametrize("kind", ["BOOLEAN", "UTINYINT", "HUGEINT", "FLOAT", "DECIMAL(4, 1)", "VARCHAR"])
def test_the_positive_class_keeps_its_type(con, kind):
    found = dbmine.roc(source(a=f"[1, 1, 0]::{kind}[]", s=[3, 2, 1]), "a", "s", output="summary", con=con)
    assert found.fetchall() == con.sql(f"SELECT 1, 1::{kind}, 3, 0").fetchall()


def test_one_class_has_no_auc(con):
    last = traced(con, [False, False], [1, 2])[-1]
    assert tuple(last.values())[1:7] == (1, None, 0, None, None, True)


def test_more_classes_need_a_named_one(con):
    assert traced(con, [1, 2, 3], [0, 9, 1], positive=2)[0]["auc"] == 1
    with pytest.raises(dbmine.DbmineError, match='the classes of column "a" are "1", "2", "3"; name the one'):
        traced(con, [1, 2, 3], [0, 9, 1])


@pytest.mark.parametrize(
    ("score", "options", "expected"),
    [
        ("p", {}, [("yes", 1)]),
        ("round(p, 2)", {}, [("yes", 1)]),
        ("1 - p", {}, [("no", 1)]),
        ("p", {"positive": "no"}, [("no", 0)]),
        ("if(a = 'yes', p, 7)", {}, [("no", 1)]),
        ("if(g = 1, p, 1 - p)", {"group_by": ["g"]}, [("yes", 1), ("no", 1)]),
    ],
)
def test_the_probabilities_tell_whose_score_it_is(con, score, options, expected):
    rows = source(a=["yes", "yes", "no"], p="[0.912, 0.5, 0.2]::DOUBLE[]")
    scored = f"SELECT *, {score} AS s, MAP {{'no': 1 - p, 'yes': p}} AS probabilities FROM ({rows}), range(1, 3) t(g)"
    found = records(dbmine.roc(scored, "a", "s", output="summary", con=con, **options))
    assert [(row["positive"], row["auc"]) for row in found] == expected


def test_the_probabilities_may_have_the_prefix_of_the_score(con):
    rows = source(a=["yes", "yes", "no"], p="[0.9, 0.5, 0.2]::DOUBLE[]")
    scored = f"SELECT a, p AS tree_score, MAP {{'no': 1 - p, 'yes': p}} AS tree_probabilities FROM ({rows})"
    assert dbmine.roc(scored, "a", "tree_score", output="summary", con=con).fetchall() == [(1, "yes", 3, 0)]


def test_the_summary_needs_little_memory_and_too_long_a_curve_is_refused(con, tmp_path):
    path = str(tmp_path / "scores.parquet")
    scores = "if(range % 3 = 0, 0.5, hash(range) / 2e19 + range % 2 / 9)"
    con.execute(f"COPY (SELECT range % 2 AS a, {scores} AS s FROM range(2_000_000)) TO '{path}'")
    expected = metrics.roc_auc_score(*con.read_parquet(path).fetchnumpy().values())
    con.execute(f"SET threads = 2; SET memory_limit = '60MB'; SET temp_directory = '{tmp_path}'")
    assert dbmine.roc(path, "a", "s", output="summary", con=con)["auc"].fetchall() == [(pytest.approx(expected),)]
    with pytest.raises(dbmine.DbmineError, match=r"a curve of .* round the score, use output := 'summary'"):
        dbmine.roc(path, "a", "s", con=con).fetchall()
