import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.linalg import solve_triangular
from sklearn.linear_model import Ridge

import dbmine
from tests.families.learners.regressions import Model, assert_figures, design, mixed, repeated
from tests.support import DATA, needs_data

# The sums come from SQL, from a kernel, or for few rows from the kernel with doubled digits.
routes = pytest.mark.parametrize(("count", "options"), [(400, {}), (400, {"group_by": ["g"]}), (60, {})])
NIST = {"Norris": 1, "Pontius": 2, "Longley": 1, "NoInt1": 1, "Filip": 10} | {f"Wampler{n}": 5 for n in range(1, 6)}


def sample(count, options, seed=0):
    table, signal, chance = mixed(seed, count)
    table = table.assign(y=signal + chance.normal(size=count), w=chance.integers(1, 4, count))
    return table.assign(g=0) if options else table


@routes
@pytest.mark.parametrize("intercept", [True, False])
def test_it_agrees_with_statsmodels(con, count, options, intercept):
    table = sample(count, options)
    model, rows = Model(con, "linear", table, weight="w", intercept=intercept, **options), repeated(table)
    matrix = design(rows)
    if not intercept:
        matrix.insert(2, "kind = a", 1.0 * (rows["kind"] == "a"))
        del matrix["(intercept)"]
    peer = sm.OLS(rows["y"], matrix, hasconst=intercept).fit()
    assert_figures(model.terms, peer)
    model.assert_statistics(r2=peer.rsquared, adjusted_r2=peer.rsquared_adj, f_statistic=peer.fvalue)
    model.assert_statistics(log_likelihood=peer.llf, aic=peer.aic, bic=peer.bic, residual_sd=peer.scale**0.5)
    model.assert_statistics(df_model=peer.df_model, df_residual=peer.df_resid, rmse=peer.resid.pow(2).mean() ** 0.5)
    np.testing.assert_allclose(model.scored(rows)["prediction"], peer.fittedvalues, atol=1e-10)
    assert model.warnings == []


@routes
@pytest.mark.parametrize("degree", [1, 3])
@pytest.mark.parametrize("l2", [0, 7.5])
def test_powers_and_penalties_agree_with_scikit_learn(con, count, options, degree, l2):
    table = sample(count, options, seed=1)
    model = Model(con, "linear", table, weight="w", degree=degree, l2=l2, **options)
    powers = {f"{name}^{power}": table[name] ** power for name in "xz" for power in range(2, degree + 1)}
    matrix = design(table).assign(**powers)[model.terms.index[1:]]
    peer = Ridge(l2, solver="svd").fit(matrix, table["y"], table["w"])
    np.testing.assert_allclose(model.terms["estimate"], [peer.intercept_, *peer.coef_], rtol=1e-7)
    np.testing.assert_allclose(model.scored()["prediction"], peer.predict(matrix), atol=1e-9)
    model.assert_statistics(r2=peer.score(matrix, table["y"], table["w"]))
    assert model.terms["p_value"].isna().all() == bool(l2)


def right_digits(found, certified):
    """Whole ones. Reading the data as doubles leaves some sets only 13, and what a fit gets beyond is luck."""
    errors = abs(np.asarray(found) - certified) / np.where(certified == 0, 1, abs(certified))
    return min(int(-np.log10(errors.max() + 1e-16)), 13)


@needs_data
@pytest.mark.parametrize("copies", [1, 40])
@pytest.mark.parametrize("name", NIST)
def test_nist(con, name, copies):
    text = (DATA / "nist" / f"{name}.dat").read_text()
    estimates, errors = np.array(re.findall(r"^\s*B\d+\s+(\S+)\s+(\S+)\s*$", text, re.MULTILINE), float).T
    y, *xs = np.tile(np.loadtxt(text.splitlines()[60:]).T, copies)
    table, intercept = {"y": y} | {f"x{n}": x for n, x in enumerate(xs)}, name != "NoInt1"
    terms = Model(con, "linear", table, degree=NIST[name], intercept=intercept).terms
    if copies > 1:  # so many rows start from plain sums, whose errors are to be nothing beside the standard errors
        assert (abs(terms["estimate"] - estimates) <= 1e-11 * (abs(estimates) + errors)).all()
        return
    matrix = np.column_stack([y**0] * intercept + [x**power for x in xs for power in range(1, NIST[name] + 1)])
    q, r = np.linalg.qr(matrix)
    by_qr = right_digits(solve_triangular(r, q.T @ y), estimates)
    assert right_digits(terms["estimate"], estimates) >= max(by_qr, 13)
    assert right_digits(terms["std_error"], errors) >= 12


@pytest.mark.parametrize("copies", [1, 100])
def test_a_large_offset_costs_nothing(con, copies):
    model = Model(con, "linear", {"x": np.tile(1.7e9 + np.arange(5), copies), "y": [1, 3, 5, 7, 9] * copies})
    assert model.terms["estimate"].tolist() == [1 - 3.4e9, 2]
    assert model.scored()["prediction"].tolist() == [1, 3, 5, 7, 9] * copies
    ((expression,),) = dbmine.to_sql(model.relation, con=con).project("expression").fetchall()
    assert con.sql(f"SELECT {expression} FROM (SELECT 1700000010 AS x)").fetchall() == [(21.0,)]


def test_integers_do_not_overflow(con):
    x = np.int32(60_000 + 7 * np.arange(200))
    model = Model(con, "linear", {"x": x, "y": x.astype(float) ** 2}, degree=2)
    assert model.terms["estimate"].tolist() == pytest.approx([0, 0, 1], abs=1e-12)
    ((expression,),) = dbmine.to_sql(model.relation, con=con).project("expression").fetchall()
    assert con.sql(f"SELECT {expression} FROM (SELECT 60000 AS x)").fetchall() == [(pytest.approx(3.6e9),)]


@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_collinear_column_is_named(con, copies, kind):
    celsius = np.tile([0.1, 10.1, 20.1, 30.1], copies)
    table = {"celsius": kind(celsius), "fahrenheit": kind(celsius * 1.8 + 32), "y": [1, 3, 4, 8] * copies}
    model = Model(con, "linear", table)
    assert model.scored()["prediction"].tolist() == pytest.approx([0.7, 2.9, 5.1, 7.3] * copies, rel=1e-5)
    assert model.warnings == ['"fahrenheit" is constant or collinear with earlier terms, and left out']
    assert model.terms["estimate"].isna().tolist() == [False, False, True]


def test_nearly_collinear_columns_are_both_kept(con):
    x, gap = np.random.default_rng(0).normal(size=(2, 500))
    z = x + 1e-8 * gap
    model = Model(con, "linear", {"x": x, "z": z, "y": 3 + (z - x) * 2**27})
    assert model.terms["estimate"].tolist() == pytest.approx([3, -(2**27), 2**27], rel=1e-9)


def test_more_terms_than_rows(con):
    model = Model(con, "linear", {"a": [1.0, 2, 4], "b": [5.0, 3, 4], "c": [0.5, 9, 1], "y": [1, 7, 2]})
    assert model.scored()["prediction"].tolist() == pytest.approx([1, 7, 2])
    assert "more terms (4) than rows (3)" in model.warnings[0]
    assert model.terms["std_error"].isna().all()


def test_a_constant_target_has_no_r2(con):
    model = Model(con, "linear", {"x": np.sqrt(np.arange(300)), "y": 0.1})
    assert model.statistics["r2"] is None
    assert model.scored()["prediction"].tolist() == pytest.approx([0.1] * 300, rel=1e-14)


@pytest.mark.parametrize(("scale", "complaint"), [(1e200, "large"), (1e-140, "small")])
@pytest.mark.parametrize("count", [20, 300])
def test_values_whose_squares_do_not_fit_are_refused(con, scale, complaint, count):
    with pytest.raises(dbmine.DbmineError, match=f'column "x" .*{complaint}'):
        Model(con, "linear", {"x": scale * np.arange(count), "y": np.arange(count) % 3})


def test_it_explains_itself(con):
    table = {"x": [0.0, 2, 0, 2], "kind": list("aabb"), "y": [1, 7, 0, 6]}
    model = Model(con, "linear", table)
    assert model.description == "y = 1 + 3 * x - 1 * [kind = b]"
    assert model.scored(explain=True)["reason"][1] == "x = 2 (+3), kind = a (+0.5)"
    shares = dbmine.importance(model.relation, con=con).fetchall()
    assert shares == [("x", pytest.approx(6 / 7)), ("kind", pytest.approx(1 / 7))]
