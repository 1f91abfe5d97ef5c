"""What holds for all three regressions."""

import numpy as np
import pandas as pd
import pytest

import dbmine
from tests.families.learners.regressions import Model, design, mixed

every_regression = pytest.mark.parametrize("learner", ["linear", "logistic", "poisson"])
LINKS = {"linear": lambda y: y, "logistic": lambda p: np.log(p / (1 - p)), "poisson": np.log}


def sample(learner, count=400):
    table, signal, chance = mixed(0, count)
    counts = chance.poisson(np.exp(signal / 2))
    return table.assign(y=counts > 1 if learner == "logistic" else counts)


def sums(learner, model, table=None):
    return LINKS[learner](model.scored(table)["score" if learner == "logistic" else "prediction"].to_numpy())


@every_regression
@pytest.mark.parametrize(("scale", "shift"), [(2.0**-100, 0), (2.0**200, 0), (1, 1.7e9)])
def test_units_and_offsets_do_not_matter(con, learner, scale, shift):
    table = sample(learner)
    table["x"] = (table["x"] * 1024).round() / 1024
    plain, moved = Model(con, learner, table), Model(con, learner, table.assign(x=table["x"] * scale + shift))
    np.testing.assert_allclose(moved.terms["p_value"][1:], plain.terms["p_value"][1:], rtol=1e-8)
    np.testing.assert_allclose(sums(learner, moved), sums(learner, plain), atol=1e-9)


@every_regression
def test_redundant_terms_are_named_and_change_nothing(con, learner):
    table = sample(learner)
    model = Model(con, learner, table.assign(both=table["x"] / 3 + table["z"], same=0.1, is_b=table["kind"] == "b"))
    assert model.warnings == [
        '"both", "same", "is_b = true" are constant or collinear with earlier terms, and left out'
    ]
    pd.testing.assert_frame_equal(model.terms[:-3], Model(con, learner, table).terms, rtol=1e-8)


@every_regression
@pytest.mark.parametrize("options", [{}, {"group_by": ["g"]}])
def test_incomplete_rows_are_dropped_and_scored_with_the_means(con, learner, options):
    table = sample(learner).assign(**dict.fromkeys(options.get("group_by", ()), 0))
    complete = table[6:]
    table = table.copy()
    table.loc[:2, "x"], table.loc[2:4, "kind"], table.loc[5, ["z", "kind"]] = np.nan, None, (np.inf, "rare")
    model = Model(con, learner, table, **options)
    assert (model.n_rows, model.n_skipped) == (394, 6)
    assert model.warnings == [
        'dropped 6 of 400 rows, which have a missing or infinite value in "x" (3), "kind" (3), "z" (1)'
    ]
    pd.testing.assert_frame_equal(model.terms, Model(con, learner, complete, **options).terms, rtol=1e-8)
    table.loc[6, "kind"] = "unseen"
    matrix = design(table).replace(np.inf, np.nan)
    matrix.loc[2:6, matrix.columns.str.startswith("kind")] = np.nan
    expected = matrix.fillna(design(complete).mean()) @ model.terms["estimate"]
    np.testing.assert_allclose(sums(learner, model, table), expected, atol=1e-10)


@every_regression
def test_a_column_that_costs_most_rows_is_named_with_the_remedy(con, learner):
    table = sample(learner).assign(rare=np.where(np.arange(400) < 90, np.arange(400) % 7, np.nan))
    assert Model(con, learner, table).warnings[0].endswith("fill them with impute, or use exclude := ['rare']")
    with pytest.raises(dbmine.DbmineError, match=r"no row is complete.*exclude := \['rare'\]"):
        Model(con, learner, table[90:])


@every_regression
def test_threads_do_not_matter(con, learner):
    table, terms = sample(learner, 250_000), []
    for threads in (1, 3):
        con.execute(f"SET threads = {threads}")
        terms.append(Model(con, learner, table).terms[["estimate", "std_error"]])
    np.testing.assert_allclose(*terms, rtol=1e-9)


@every_regression
def test_too_many_levels_are_refused_with_their_column(con, learner):
    con.execute("SET memory_limit = '200MB'")
    table = sample(learner, 30_000).assign(street=np.arange(30_000) % 5000)
    with pytest.raises(dbmine.DbmineError, match='exclude "street" with its 5,000 values'):
        Model(con, learner, table, categorical=["street"])
