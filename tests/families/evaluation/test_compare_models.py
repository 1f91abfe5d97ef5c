import re

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score

import dbmine
from dbmine.families.evaluation.validation.reports import corrected_t_test
from tests.families.evaluation.validated import NUMBERS, mixed_frame
from tests.support import rows

FRAME = mixed_frame()


def compared(con, target, algorithms, **options):
    return dbmine.compare_models(FRAME, target, algorithms, columns=NUMBERS, con=con, **options).df()


def test_ranks_and_the_corrected_t_test_equal_those_from_scikit_learns_scores(con):
    penalties = {"stiff": 900, "plain": 0, "mild": 60}
    dealt = [dbmine.split(FRAME, folds=6, seed=seed, con=con).df().fold for seed in range(3)]
    splits = [pair for folds in dealt for pair in PredefinedSplit(folds).split()]
    errors = {
        name: -cross_val_score(Ridge(l2), FRAME[NUMBERS], FRAME.amount, cv=splits, scoring="neg_mean_absolute_error")
        for name, l2 in penalties.items()
    }
    models = {name: {"algorithm": "linear_regression", "l2": l2} for name, l2 in penalties.items()}
    found = compared(con, "amount", models, rank_by="MAE", folds=6, repeats=3)
    assert found.model.tolist() == sorted(errors, key=lambda name: errors[name].mean())
    assert found["rank"].tolist() == [1, 2, 3]
    assert np.isnan(found.p_value[0])
    for row in found[1:].itertuples():
        differences = errors[row.model] - errors[found.model[0]]
        t = stats.ttest_1samp(differences, 0).statistic / np.sqrt(1 + 18 * 40 / 200)
        expected = errors[row.model].mean(), differences.mean(), t, 2 * stats.t.sf(abs(t), 17)
        assert (row.mean, row.difference, row.t_statistic, row.p_value) == pytest.approx(expected)


@pytest.mark.usefixtures("fits")
def test_each_model_fares_as_in_cross_validate(con):
    names = ["nearest", "naive_bayes", "logistic_regression"]
    design = {"keep_together": "patient", "weight": "w", "seed": 3}
    found = compared(con, "two", names, rank_by="auc", **design).set_index("model")
    assert found.auc.is_monotonic_decreasing
    for name in names:
        alone = dbmine.cross_validate(FRAME, "two", name, columns=NUMBERS, con=con, **design).df()
        assert found.loc[name, alone.metric].tolist() == pytest.approx(alone["mean"].tolist())


def test_all_models_learn_from_the_same_rows(con, fits):
    found = compared(con, "two", {"one": "nearest", "nearest": {"k": 9}}, folds=4, output="folds")
    seen = [sorted(block.numbers[0]) for _, block in fits]
    assert seen[::2] == seen[1::2]
    assert found.groupby("model").fold.nunique().to_dict() == {"one": 4, "nearest": 4}


def test_equals_share_a_rank_and_one_fold_has_no_test(con):
    twins = {"b": "naive_bayes", "a": {"algorithm": "naive_bayes", "laplace": 2}}
    found = compared(con, "two", twins)
    assert (found.model.tolist(), found["rank"].tolist(), found.p_value[1]) == (["b", "a"], [1, 1], 1)
    assert compared(con, "two", twins, method="holdout").p_value.isna().all()
    assert corrected_t_test([0.1, 0.3 - 0.2, 0.1], 0.5) == (None, 0)


@pytest.mark.parametrize(
    ("algorithms", "models"),
    [
        ("['naive_bayes', 'logistic_regression']", {"naive_bayes", "logistic_regression"}),
        ("{naive_bayes: {laplace: 2}, \"it's\": {algorithm: 'logistic_regression', l2: 1}}", {"naive_bayes", "it's"}),
        (
            "[{algorithm: 'naive_bayes', laplace: 2}, {algorithm: 'logistic_regression', l2: 1}]",
            {"naive_bayes(laplace=2)", "logistic_regression(l2=1)"},
        ),
    ],
)
def test_sql_names_models_by_a_list_or_a_struct(shop, algorithms, models):
    call = f"dbmine.compare_models('customers', 'churned', {algorithms}, exclude := ['customer_id'])"
    assert set(rows(shop, f"SELECT model, positive FROM {call}")) == {(model, True) for model in models}


@pytest.mark.parametrize(
    ("algorithms", "options", "message"),
    [
        ([], {}, "algorithms is empty"),
        (["naive_bayes", "naive_bayes"], {}, 'has "naive_bayes" twice'),
        (["naive_bayes", "linear_regression"], {}, "compare one kind at a time"),
        ({"mine": {"algorithm": "naive_bayes", "depth": 1}}, {}, '(in the model "mine")'),
        ({"mine": {"algorithm": 3}}, {}, "must be the name of a learner, not 3"),
        ({"mine": {"laplace": 1}}, {}, 'there is no learner "mine"'),
        (["naive_bayes"], {"rank_by": "rmse"}, "rank_by is 'rmse', but the metrics of naive_bayes are"),
    ],
)
def test_bad_models_are_explained(con, algorithms, options, message):
    with pytest.raises(dbmine.DbmineError, match=re.escape(message)):
        compared(con, "two", algorithms, **options)
