import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, model_selection
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import dbmine
from dbmine.cli.main import main
from dbmine.learning.learner import LEARNERS
from tests.families.evaluation.validated import NUMBERS, mixed_frame
from tests.support import rows

FRAME = mixed_frame()
METHODS = ["kfold", "holdout", "leave_one_out", "bootstrap"]
BAYES = GaussianNB(var_smoothing=0)
TWO = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "f1", "auc": "roc_auc"}
TWO["kappa"] = metrics.make_scorer(metrics.cohen_kappa_score)
THREE = {"accuracy": "accuracy", "recall": "recall_macro", "f1": "f1_macro", "auc": "roc_auc_ovr"}
ERRORS = {"mae": "neg_mean_absolute_error", "rmse": "neg_root_mean_squared_error", "r2": "r2"}


def validated(con, target, algorithm, source=FRAME, **options):
    found = dbmine.cross_validate(source, target, algorithm, con=con, **{"columns": NUMBERS} | options).df()
    return found.set_index("metric")


def nearest_scores(train, test):
    peer = KNeighborsClassifier(3).fit(train[NUMBERS], train.two)
    return peer.score(test[NUMBERS], test.two)


def members(block):
    """The rows of FRAME that a fit was given."""
    return FRAME.set_index("a", drop=False).loc[block.numbers[0]]


@pytest.mark.parametrize(
    ("target", "algorithm", "options", "peer", "scoring"),
    [
        ("two", "naive_bayes", {}, BAYES, TWO),
        ("three", "naive_bayes", {}, BAYES, THREE),
        ("two", "nearest", {"k": 5}, KNeighborsClassifier(5), TWO),
        ("two", "logistic_regression", {"class_weight": "balanced"},
         LogisticRegression(C=np.inf, tol=1e-10, class_weight="balanced"), TWO),
        ("amount", "linear_regression", {"L2": 30}, Ridge(30), ERRORS),
    ],
)  # fmt: skip
@pytest.mark.usefixtures("fits")
def test_equals_scikit_learn_on_the_folds_of_split(con, target, algorithm, options, peer, scoring):
    strata = None if target == "amount" else [target]
    splits = [
        pair
        for seed in (7, 8)
        for pair in model_selection.PredefinedSplit(
            dbmine.split(FRAME, folds=5, strata=strata, seed=seed, con=con).df().fold
        ).split()
    ]
    actual = FRAME[target] == "yes" if target == "two" else FRAME[target]
    expected = model_selection.cross_validate(peer, FRAME[NUMBERS], actual, cv=splits, scoring=scoring)
    design = {"options": options, "folds": 5, "repeats": 2, "seed": 7}
    summary, folds = (validated(con, target, algorithm, **design, output=output) for output in ("summary", "folds"))
    for metric in scoring:
        values = expected[f"test_{metric}"] * (-1 if metric in ("mae", "rmse") else 1)
        np.testing.assert_allclose(folds.value[metric], values, rtol=1e-9)
        assert list(summary.loc[metric, ["mean", "stddev", "folds"]]) == pytest.approx(
            [values.mean(), values.std(ddof=1), 10]
        )


def test_large_folds_equal_scikit_learn_too(con):
    frame = mixed_frame(120_000)
    folds = model_selection.PredefinedSplit(dbmine.split(frame, folds=3, strata=["two"], con=con).df().fold)
    expected = model_selection.cross_val_score(BAYES, frame[NUMBERS], frame.two, cv=folds, scoring="roc_auc")
    np.testing.assert_allclose(
        validated(con, "two", "naive_bayes", frame, folds=3, output="folds").value["auc"], expected
    )


def test_holdout_weighs_the_fit_and_the_measures(con):
    parts = dbmine.split(FRAME, test_fraction=0.25, strata=["two"], con=con).df()
    train, test = (parts[parts.part == part] for part in ("train", "test"))
    peer = BAYES.fit(train[NUMBERS], train.two, train.w)
    found = validated(con, "two", "naive_bayes", method="holdout", test_fraction=0.25, weight="w", output="folds")
    assert (found.n_train.iloc[0], found.n_test.iloc[0]) == (180, 60)
    assert found.value["accuracy"] == pytest.approx(peer.score(test[NUMBERS], test.two, test.w))
    scores = peer.predict_proba(test[NUMBERS])[:, 1]
    assert found.value["auc"] == pytest.approx(metrics.roc_auc_score(test.two, scores, sample_weight=test.w))


@pytest.mark.parametrize("units", [None, "patient"])
def test_leave_one_out_pools_the_predictions(con, units):
    folds = model_selection.PredefinedSplit(FRAME[units] if units else range(len(FRAME)))
    design = {"method": "leave_one_out", "keep_together": units}
    guesses = model_selection.cross_val_predict(LinearRegression(), FRAME[NUMBERS], FRAME.amount, cv=folds)
    found = validated(con, "amount", "linear_regression", **design)
    assert found["mean"]["r2"] == pytest.approx(metrics.r2_score(FRAME.amount, guesses))
    scores = model_selection.cross_val_predict(BAYES, FRAME[NUMBERS], FRAME.two, cv=folds, method="predict_proba")
    found = validated(con, "two", "naive_bayes", **design)
    assert found["mean"]["auc"] == pytest.approx(metrics.roc_auc_score(FRAME.two, scores[:, 1]))


def test_the_bootstrap_follows_the_632_rule(con, fits):
    found = validated(con, "two", "nearest", options={"k": 3}, method="bootstrap", repeats=8, output="folds")
    *samples, everything = (members(block) for _, block in fits)
    assert sorted(everything.a) == sorted(FRAME.a)
    assert {len(sample) for sample in samples} == {len(FRAME)}
    assert np.mean([sample.a.nunique() for sample in samples]) / len(FRAME) == pytest.approx(0.632, abs=0.03)
    held = np.array([nearest_scores(sample, FRAME[~FRAME.a.isin(sample.a)]) for sample in samples])
    np.testing.assert_allclose(found.value["accuracy"], 0.632 * held + 0.368 * nearest_scores(FRAME, FRAME))


@pytest.mark.parametrize("method", METHODS)
def test_rows_that_are_kept_together_are_never_parted(con, fits, method):
    validated(
        con, "two", "nearest", FRAME[[*NUMBERS, "two", "patient"]], method=method, keep_together="patient", columns=None
    )
    for schema, block in fits[: -1 if method == "bootstrap" else None]:
        train = members(block)
        assert [column.name for column in schema.features.columns] == NUMBERS
        assert set(train.a) == set(FRAME.a[FRAME.patient.isin(train.patient)]) != set(FRAME.a)


def test_a_fit_knows_nothing_of_its_held_out_rows(con, fits):
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4, 5], "kind": list("uuvvw"), "y": list("aabbc")})
    validated(con, "y", "nearest", frame, method="leave_one_out", options={"class_weight": "balanced"}, columns=None)
    assert len(fits) == 5
    for schema, block in fits:
        own = frame.set_index("x").loc[block.numbers[0]]
        assert (schema.classes, *schema.levels) == (tuple(sorted(set(own.y))), tuple(sorted(set(own.kind))))
        np.testing.assert_allclose(block.weights, 4 / own.y.nunique() / own.y.map(own.y.value_counts()))


def test_a_held_out_gap_gets_the_mean_of_its_own_fold(con):
    frame = pd.DataFrame({"x": [1, 2, 3, 90, None], "y": [1.0, 2, 3, 90, 7], "unit": [0, 0, 0, 1, 1]})
    found = validated(con, "y", "linear_regression", frame, folds=2, keep_together="unit", columns=None, output="folds")
    assert found[found.n_test == 2].value["mae"] == pytest.approx((7 - 2) / 2)


@pytest.mark.usefixtures("fits")
def test_sorted_and_rare_classes(con):
    frame = pd.DataFrame({"x": [1, 2, 3, 11, 12, 13, 21, 22, 23], "y": list("aaabbbccc")})
    assert validated(con, "y", "nearest", frame, folds=3, columns=None)["mean"]["accuracy"] == 1
    rare = pd.DataFrame({"x": [*range(10), 100, 101], "y": ["no"] * 10 + ["yes"] * 2})
    found = validated(con, "y", "nearest", rare, folds=4, columns=None)
    assert found.loc[["accuracy", "recall", "auc"], ["mean", "folds"]].to_numpy().tolist() == [[1, 4], [1, 2], [1, 2]]


def test_a_metric_that_no_fold_defines_is_null_and_the_learner_warns(con):
    found = validated(con, "two", "naive_bayes", FRAME.assign(two="no"))
    assert (np.isnan(found["mean"]["auc"]), found.folds["auc"]) == (True, 0)
    assert "10 of 10 fits warn" in found.warnings["auc"][0]
    found = validated(con, "two", "naive_bayes", FRAME.drop_duplicates("two"), method="bootstrap")
    assert (found.folds["accuracy"], "none was held out" in found.warnings["accuracy"][0]) == (0, True)


@pytest.mark.parametrize("method", METHODS)
def test_folds_follow_content_and_seed_but_not_order(con, method):
    frame = pd.concat([FRAME[:50], FRAME[:20]])
    first, shuffled, reseeded = (
        validated(con, "amount", "linear_regression", source, method=method, seed=seed)["mean"].tolist()
        for source, seed in ((frame, 0), (frame.sample(frac=1, random_state=0), 0), (frame, 1))
    )
    assert shuffled == pytest.approx(first)
    assert (reseeded == pytest.approx(first)) == (method == "leave_one_out")


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_reads_the_source_once_and_counts_what_it_skips(shop, name):
    shop.execute("CREATE SEQUENCE reads; CREATE VIEW counted AS FROM customers WHERE nextval('reads') > 0")
    shop.execute("UPDATE customers SET churned = NULL, complaints = NULL WHERE customer_id <= 7")
    target = "churned" if LEARNERS[name].classifies else "complaints"
    call = f"dbmine.cross_validate('counted', '{target}', '{name}', exclude := ['customer_id'], repeats := 2)"
    assert rows(shop, f"SELECT DISTINCT n, n_skipped, mean IS NULL FROM {call}") == [(593, 7, False)]
    assert rows(shop, "SELECT currval('reads')") == [(600,)]


@pytest.mark.parametrize(
    "call",
    [
        "'three', 'naive_bayes', folds := 3",
        "'two', 'naive_bayes', method := 'holdout', test_fraction := 0.8, weight := 'w'",
        "'amount', 'linear_regression', method := 'bootstrap', repeats := 1",
        "'three', 'naive_bayes', method := 'bootstrap', repeats := 1, keep_together := ['patient']",
        "'two', 'naive_bayes', folds := 2, keep_together := ['patient']",
    ],
)
def test_rows_on_disk_give_the_same_folds_and_measures(con, tmp_path, call):
    frame = mixed_frame(150_000).assign(patient=lambda frame: frame.patient % 5000)
    con.from_df(pd.concat([frame, frame[:40_000], frame[:1].sample(9000, replace=True)])).create("t")
    con.execute(f"COPY t TO '{tmp_path}/t.parquet' (ROW_GROUP_SIZE 10000)")
    sql = f"""SELECT n_train, n_test, value
        FROM dbmine.cross_validate('{tmp_path}/t.parquet', {call}, columns := {NUMBERS}, output := 'folds')"""
    with dbmine.connect(config={"memory_limit": "24MB", "temp_directory": str(tmp_path), "threads": 2}) as small:
        np.testing.assert_allclose(rows(small, sql), rows(con, sql), rtol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "naive_bays"}, 'no learner "naive_bays"; did you mean "naive_bayes"'),
        ({"options": {"laplce": 1}}, 'no option "laplce"; did you mean "laplace"'),
        ({"options": {"laplace": -1}}, "laplace must be a number of at least 0"),
        ({"options": {"folds": 3}}, "give it to cross_validate itself"),
        ({"options": {"columns": ["a"]}}, "columns is given both in options and beside them"),
        ({"options": {"class_weight": {"maybe": 2}}}, "class_weight has 'maybe'"),
        ({"folds": 241}, "folds is 241, but there are only 240 rows"),
        ({"folds": 3, "method": "holdout"}, "folds goes with method := 'kfold'"),
        ({"test_fraction": 0.2}, "test_fraction goes with method := 'holdout'"),
        ({"test_fraction": 0.001, "method": "holdout"}, "holds out none of the 240"),
        ({"method": "leave_one_out", "repeats": 2}, "drop repeats"),
        ({"method": "leave_one_out", "source": mixed_frame(10_001)}, "would fit 10,001 models"),
        ({"keep_together": "three", "folds": 4}, "only 3 values of keep_together"),
        ({"positive": "maybe"}, "positive is 'maybe', but the classes are"),
        ({"algorithm": "linear_regression"}, "numbers are needed"),
        ({"algorithm": "poisson_regression", "target": "amount"}, "(in fold 0)"),
        ({"source": FRAME[:1]}, "at least two rows"),
        ({"source": FRAME.assign(id=range(240)), "columns": None}, "use exclude := ['id']"),
    ],
)
def test_bad_options_are_explained(con, options, message):
    with pytest.raises(dbmine.DbmineError, match=re.escape(message)):
        validated(con, **{"target": "two", "algorithm": "naive_bayes"} | options)


def test_the_command_line_takes_options_as_json(con, tmp_path, capsys):
    FRAME.to_parquet(path := tmp_path / "t.parquet")
    words = ["amount", "linear_regression", "--options", '{"l2": 30}', "--columns", *NUMBERS, "--format", "json"]
    main(["cross_validate", str(path), *words])
    expected = validated(con, "amount", "linear_regression", options={"l2": 30})["mean"].to_dict()
    assert {row["metric"]: row["mean"] for row in json.loads(capsys.readouterr().out)} == pytest.approx(expected)
