"""Logistic and Poisson regression."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression, PoissonRegressor

import dbmine
from tests.families.learners.regressions import FIGURES, Model, assert_figures, design, mixed, repeated
from tests.support import DATA, needs_data

FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}
EXACTLY = {"solver": "newton-cholesky", "tol": 1e-12}


def sample(learner, seed=0, classes=2):
    table, signal, chance = mixed(seed)
    labels = np.digitize(signal + chance.logistic(size=400), np.linspace(0, 1, classes - 1))
    y = labels if learner == "logistic" else chance.poisson(np.exp(signal + seed))
    return table.assign(y=y, w=chance.integers(1, 4, 400))


def chances(model):
    return pd.DataFrame(list(model.scored()["probabilities"])).to_numpy()


def unbounded(model):
    return list(model.terms.index[model.terms["p_value"].isna()])


@pytest.mark.parametrize("seed", [0, 4])
@pytest.mark.parametrize("learner", FAMILIES)
def test_it_agrees_with_statsmodels(con, learner, seed):
    table = sample(learner, seed)
    model = Model(con, learner, table, weight="w")
    peer = sm.GLM(table["y"], design(table), FAMILIES[learner], freq_weights=table["w"]).fit(tol=1e-13)
    assert_figures(model.terms, peer)
    model.assert_statistics(deviance=peer.deviance, null_deviance=peer.null_deviance, log_likelihood=peer.llf)
    model.assert_statistics(aic=peer.aic, bic=peer.bic_llf, df_model=peer.df_model, df_residual=peer.df_resid)
    found = model.scored()["score" if learner == "logistic" else "prediction"]
    np.testing.assert_allclose(found, peer.fittedvalues, rtol=1e-9)
    assert model.warnings == []


def test_four_classes_agree_with_statsmodels(con):
    table = sample("logistic", classes=4)
    model, rows = Model(con, "logistic", table, weight="w"), repeated(table)
    peer = sm.MNLogit(rows["y"], design(rows)).fit(disp=False, tol=1e-12)
    expected = [np.ravel(figure, "F") for figure in (peer.params, peer.bse, peer.tvalues, peer.pvalues)]
    np.testing.assert_allclose(model.terms[FIGURES[:4]].T, expected, rtol=2e-6)
    model.assert_statistics(log_likelihood=peer.llf, aic=peer.aic, bic=peer.bic, df_model=peer.df_model)
    np.testing.assert_allclose(chances(model), peer.predict(design(table)), rtol=1e-8)


@pytest.mark.parametrize("classes", [2, 4])
def test_a_penalised_classifier_agrees_with_scikit_learn(con, classes):
    table = sample("logistic", classes=classes)
    model, matrix = Model(con, "logistic", table, weight="w", l2=20), design(table).iloc[:, 1:]
    peer = LogisticRegression(C=1 / 20, **EXACTLY).fit(matrix, table["y"], table["w"])
    np.testing.assert_allclose(chances(model), peer.predict_proba(matrix), rtol=1e-7)
    assert model.terms["std_error"].isna().all()


def test_penalised_counts_agree_with_scikit_learn(con):
    table = sample("poisson")
    model = Model(con, "poisson", table, weight="w", l2=50)
    peer = PoissonRegressor(alpha=50 / table["w"].sum(), **EXACTLY)
    peer.fit(design(table).iloc[:, 1:], table["y"], table["w"])
    np.testing.assert_allclose(model.terms["estimate"], [peer.intercept_, *peer.coef_], rtol=1e-7)


def test_rates_weighted_by_exposure_are_a_model_with_an_offset(con):
    table = sample("poisson")
    peer = sm.GLM(table["y"], design(table), FAMILIES["poisson"], exposure=table["w"]).fit(tol=1e-13)
    assert_figures(Model(con, "poisson", table.assign(y=table["y"] / table["w"]), weight="w").terms, peer)


def test_there_is_no_hidden_penalty(con):
    model = Model(con, "logistic", {"x": [0] * 5 + [1] * 5, "y": [1, 0, 0, 0, 0, 1, 1, 1, 0, 0]})
    assert model.terms["estimate"]["x"] == pytest.approx(math.log(6), rel=1e-12)
    assert model.description == "log odds of y (1 against 0) = -1.38629 + 1.79176 * x"


@pytest.mark.parametrize(("values", "term"), [((0, 1), "x"), ((0, 1e-9), "x"), ("ab", "x = b")])
def test_separation_is_not_called_convergence(con, values, term):
    model = Model(con, "logistic", {"x": [values[0]] * 4 + [values[1]] * 3, "y": [0, 0, 1, 1, 1, 1, 1]})
    (warning,) = model.warnings
    assert warning.startswith(f'separation: there is no finite slope, and so no p-value, for "{term}",')
    assert unbounded(model) == [term]
    assert model.terms.loc[term, FIGURES].isna().all()
    assert model.description.endswith(" (unbounded)")
    assert model.terms.loc["(intercept)", FIGURES[:2]].tolist() == pytest.approx([0, 1], abs=1e-9)
    assert model.scored()["score"].tolist() == pytest.approx([0.5] * 4 + [1] * 3)


@pytest.mark.parametrize("count", [30, 20_000])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_line_that_separates_all_rows(con, count, classes):
    x, z = np.random.default_rng(0).normal(size=(2, count))
    table = {"x": x, "z": z, "y": np.digitize(x + z, np.arange(classes - 1))}
    model = Model(con, "logistic", table)
    assert model.warnings[0].startswith("separation")
    assert model.terms["p_value"].isna().all()
    assert (model.scored()["prediction"] == table["y"]).all()
    assert Model(con, "logistic", table, l2=1).warnings == []


@pytest.mark.parametrize("learner", FAMILIES)
def test_the_other_terms_have_the_figures_of_the_rows_that_are_not_separated(con, learner):
    table = sample(learner).drop(columns="w")
    table.loc[table["kind"] == "c", "y"] = 0
    model, rest = Model(con, learner, table), table[table["kind"] != "c"]
    assert unbounded(model) == ["kind = c"]
    peer = sm.GLM(rest["y"], design(rest).drop(columns="kind = c"), FAMILIES[learner]).fit(tol=1e-13)
    assert_figures(model.terms.drop("kind = c"), peer)


@pytest.mark.parametrize("learner", FAMILIES)
def test_a_far_outlier_is_no_separation(con, learner):
    table = sample(learner).drop(columns="w")
    expected = Model(con, learner, table[1:])
    table.loc[0, ["x", "y"]] = -1e9, 0
    model = Model(con, learner, table)
    assert model.warnings == []
    np.testing.assert_allclose(model.terms[FIGURES[:2]], expected.terms[FIGURES[:2]], rtol=1e-5)


def test_a_fit_that_is_cut_short_says_so_and_scores(con, monkeypatch):
    monkeypatch.setattr("dbmine.families.learners.regression.newton.MOST_PASSES", 2)
    model = Model(con, "logistic", sample("logistic"), weight="w")
    assert model.warnings[0].startswith("no convergence")
    assert model.terms["p_value"].isna().all()
    assert (model.scored()["prediction"] == model.table["y"]).mean() > 0.6


def test_one_outcome_only(con):
    table = {"x": [1.0, 2, 4], "y": 0}
    for learner in FAMILIES:
        model = Model(con, learner, table)
        assert "predicts nothing else" in model.warnings[-1]
        assert model.scored()["prediction"].tolist() == pytest.approx([0, 0, 0])


def test_a_class_without_a_complete_row_is_named(con):
    model = Model(con, "logistic", {"x": [None, 1, 2, 3, 4], "y": list("abcbc")})
    assert 'no complete row has the class "a"' in model.warnings[-1]
    assert chances(model)[:, 0].max() == 0


def test_negative_counts_are_refused(con):
    with pytest.raises(dbmine.DbmineError, match='"y" is negative in 1 of 3 rows'):
        Model(con, "poisson", {"x": [1.0, 2, 4], "y": [1, -1, 2]})


@needs_data
def test_the_defaults_on_adult(con):
    train, test = (con.read_csv(str(DATA / "tables" / f"adult-{part}.csv.gz")) for part in ("train", "test"))
    model = Model(con, "logistic", train, train.columns[-1])
    dropped, collinear, separated = model.warnings
    assert dropped.startswith("dropped 2,399 of 32,561 rows")
    assert collinear.startswith('"education-num" is')
    levels = ["Without-pay", "Preschool", "Holand-Netherlands", "Outlying-US(Guam-USVI-etc)"]
    assert [term.partition(" = ")[2] for term in unbounded(model) if term != "education-num"] == levels
    assert all(level in separated for level in levels)
    # A fifth, Never-worked, is only in rows that lack an occupation.
    assert "Never-worked" in Model(con, "logistic", train, train.columns[-1], exclude=["occupation"]).warnings[-1]
    scored = model.scored(test)
    assert (scored["prediction"] == scored[train.columns[-1]]).mean() > 0.85


@needs_data
def test_the_defaults_on_titanic_say_what_to_change(con):
    titanic, advice = con.read_csv(str(DATA / "tables" / "titanic.csv")), ["PassengerId", "Name", "Ticket", "Cabin"]
    with pytest.raises(dbmine.DbmineError) as refusal:
        Model(con, "logistic", titanic, "Survived")
    assert f"exclude := {advice}" in str(refusal.value)
    model = Model(con, "logistic", titanic, "Survived", exclude=advice)
    assert model.warnings == [
        'dropped 179 of 891 rows, which have a missing or infinite value in "Age" (177), "Embarked" (2)'
    ]
    assert model.scored().eval("prediction == Survived").mean() > 0.78


def test_all_groups_give_the_log_odds_of_one_class(con):
    # 'yes' is the rarer, but not in the smaller group. In both it goes with x.
    con.execute("""CREATE TABLE t AS SELECT range < 200 AS is_small, range % 2 AS x,
        if(range // 2 % 10 < 1 + x + 6 * is_small::INT, 'yes', 'no') AS y FROM range(1000)""")
    found = dbmine.coefficients(dbmine.logistic_regression("t", "y", group_by=["is_small"], con=con), con=con)
    assert found.filter("term = 'x'").project("class, estimate").fetchall() == [
        ("yes", pytest.approx(math.log(2 / 8 * 9))),
        ("yes", pytest.approx(math.log(8 / 2 * 3 / 7))),
    ]
