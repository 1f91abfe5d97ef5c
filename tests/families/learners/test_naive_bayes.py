import numpy as np
import pyarrow as pa
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import dbmine
from tests.support import DATA, needs_data, rows


def probabilities(con, train, test, **options):
    model = dbmine.naive_bayes(pa.table(train), "y", con=con, **options)
    scored = dbmine.predict(model, pa.table(test), con=con)
    return np.array([list(row.values()) for (row,) in scored.project("probabilities").fetchall()])


# With a group, the tallies come from a kernel and not from SQL.
@pytest.mark.parametrize("options", [{}, {"group_by": ["g"]}])
@pytest.mark.parametrize("seed", range(3))
def test_it_is_scikit_learns_two_models_together(con, seed, options):
    chance = np.random.default_rng(seed)
    y, weights = chance.integers(0, 2 + seed, 500), chance.uniform(0.5, 3, 500)
    numbers, codes = (
        chance.normal(y[:, None], 1 + y[:, None], (500, 3)),
        chance.integers(0, 3, (500, 6)) + y[:, None] // 2,
    )
    table = {f"x{n}": column for n, column in enumerate(numbers.T)} | {"y": y, "w": weights, "g": np.zeros(500)}
    table |= {f"c{n}": column.astype(str) for n, column in enumerate(codes.T)}
    gaussian = GaussianNB(var_smoothing=0).fit(numbers, y, weights)
    categorical = CategoricalNB(alpha=0.5).fit(codes, y, weights)
    joint = gaussian.predict_proba(numbers) * categorical.predict_proba(codes) / gaussian.class_prior_
    found = probabilities(con, table, table, laplace=0.5, weight="w", **options)
    np.testing.assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), rtol=1e-9)


def test_an_unseen_category_is_skipped(con):
    train = {"colour": ["red", "red", "blue", "blue", "red"], "size": list("sslll"), "y": list("AAABB")}
    found = probabilities(con, train, {"colour": ["green", None], "size": ["s", "s"]})
    assert found[:, 0] == pytest.approx([18 / 23] * 2)


@needs_data
def test_the_textbooks_example(con):
    train = con.read_csv(str(DATA / "tables" / "buys-computer.csv"), all_varchar=True).to_arrow_table()
    train = train.rename_columns([*train.column_names[:-1], "y"])
    test = dict(zip(train.column_names, [["youth"], ["medium"], ["yes"], ["fair"]], strict=False))
    ((no, yes),) = probabilities(con, train, test, laplace=0)
    assert yes / no == pytest.approx(0.0282 / 0.0069, rel=0.01)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e100, 0), (1, 1.7e9), (1e-3, -1e6)])
def test_units_and_offsets_change_nothing(con, scale, shift):
    chance = np.random.default_rng(0)
    y = chance.integers(0, 3, 300)
    # The last class has no spread in x.
    x, other = np.where(y == 2, 3, chance.integers(0, 9, 300) + y), chance.normal(y)
    plain, moved = ({"x": values, "other": other, "y": y} for values in (x * 1.0, x * scale + shift))
    np.testing.assert_allclose(probabilities(con, moved, moved), probabilities(con, plain, plain), atol=1e-6)


def test_a_rough_centre_makes_it_fetch_the_rows(con):
    con.execute("""CREATE TABLE t AS
        SELECT if(range < 2000, NULL, 1e12 + range % 2 * 10 + range // 2 % 2)::DOUBLE AS x, range % 2 AS y
        FROM range(6000)""")
    ((parameters,),) = rows(con, "SELECT parameters FROM dbmine.naive_bayes('t', 'y')")
    assert parameters["means"] == [1e12 + 0.5, 1e12 + 10.5]
    assert parameters["deviations"] == pytest.approx([0.5, 0.5])


def test_constant_empty_and_infinite_values_tell_nothing(con):
    train = {"c": list("aabab"), "y": [0, 0, 1, 1, 1]}
    noise = {"same": [0.1] * 5, "none": pa.nulls(5, pa.float64()), "far": [np.inf, -np.inf, np.nan, None, np.inf]}
    test = {"c": ["a"], "same": [7.0], "none": [1.0], "far": [2.0], "blank": ["x"]}
    found = probabilities(con, train | noise | {"blank": pa.nulls(5, pa.string())}, test)
    np.testing.assert_allclose(found, probabilities(con, train, test))


def test_values_that_no_class_has_together_still_get_a_class(con):
    train = {"a": list("xxy"), "b": list("uuv"), "y": [0, 0, 1]}
    assert probabilities(con, train, {"a": ["x"], "b": ["v"]}, laplace=0)[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(("scale", "complaint"), [(1e200, "too large"), (1e-200, "too small")])
def test_values_that_cannot_be_squared_are_named(con, scale, complaint):
    with pytest.raises(dbmine.DbmineError, match=f'column "x" has values {complaint} to square'):
        dbmine.naive_bayes(pa.table({"x": np.arange(6) * scale, "y": list("aaabbb")}), "y", con=con)


def test_the_description_and_a_reason(con):
    con.execute(
        "CREATE TABLE t AS FROM (VALUES (1, 'a', 'no'), (3, 'a', 'no'), (4, 'b', 'yes'), (8, 'a', 'yes')) AS t(x, c, y)"
    )
    con.execute("CREATE TABLE model AS FROM dbmine.naive_bayes('t', 'y')")
    assert rows(con, "SELECT description FROM model")[0][0].splitlines() == [
        "prior: no 0.5, yes 0.5",
        "x: no 2 ± 1, yes 6 ± 2",
        "c = a: no 0.75, yes 0.5",
        "c = b: no 0.25, yes 0.5",
    ]
    reasons = rows(con, "SELECT reason FROM dbmine.predict('model', 't', explain := true)")
    assert reasons[2] == ("x = 4 (2.24 to 1), c = b (2 to 1)",)


def test_the_tallies_are_generated_sql(shop):
    sql = dbmine.generated_sql("naive_bayes", "customers", "churned", con=shop)
    assert "GROUPING SETS" in sql
    assert "sum(x1 * x1)" in sql
