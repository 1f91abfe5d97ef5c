import datetime as dt
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LinearRegression

import dbmine
from dbmine.cli.main import main
from dbmine.learning.learner import LEARNERS
from tests.support import DATA, needs_data, rows

NUMBERS = ["a", "b", "c"]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def related(count, seed=0):
    chance = np.random.default_rng(seed)
    common = chance.normal(size=count)
    a, b, c, d, e = common + chance.normal(size=(5, count)) / 2
    kind = np.array(["it's", "Oak", "oak"])[np.digitize(d, [-0.5, 0.5])]
    return pd.DataFrame({"a": a, "kind": kind, "b": 1e4 + 50 * b, "c": np.exp(c / 3), "flag": pd.array(e > 0)})


def gapped(frame, share=0.2, seed=1):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def imputed(con, source, **options):
    return dbmine.impute(source, "model", con=con, **options).df()


def loss(found, truth, holes):
    """Of a column: the mean squared error over its variance, or the share of wrong guesses."""
    if truth.dtype.kind in "if":
        return ((found - truth)[holes] ** 2).mean() / truth.var()
    return (found != truth)[holes].mean()


def peer(train, rounds):
    ends = {"min_value": train.min().to_numpy(), "max_value": train.max().to_numpy()}
    return IterativeImputer(LinearRegression(), max_iter=rounds, tol=0, imputation_order="roman", **ends).fit(train)


@pytest.mark.parametrize("rounds", [None, 1, 6])
def test_equals_scikit_learns_chained_regressions(con, rounds):
    train, test = gapped(related(400)[NUMBERS]), gapped(related(100, 5)[NUMBERS], 0.4)
    fitted = peer(train, rounds or 3)
    np.testing.assert_allclose(imputed(con, train, rounds=rounds), fitted.transform(train), rtol=1e-7)
    np.testing.assert_allclose(imputed(con, test, rounds=rounds, fit_on=train), fitted.transform(test), rtol=1e-7)


@pytest.mark.parametrize("name", LEARNERS)
def test_any_learner_guesses_what_its_own_model_predicts(con, name):
    role, target = ("classifier", "kind") if LEARNERS[name].classifies else ("regressor", "c")
    frame = related(300)
    frame[target] = frame[target].mask(frame.index % 5 == 0)
    predicted = dbmine.predict(getattr(dbmine, name)(frame, target, con=con), frame, con=con).df().prediction
    pd.testing.assert_series_equal(imputed(con, frame, **{role: name})[target], frame[target].fillna(predicted))


def test_it_beats_mean_and_mode_and_leaves_known_values_in_order(con):
    truth = related(6000)
    frame = gapped(truth)
    found, plain = imputed(con, frame), dbmine.impute(frame, con=con).df()
    assert found.notna().all(axis=None)
    for name in truth:
        holes = frame[name].isna()
        assert (found[name] == truth[name])[~holes].all()
        for among in (holes, holes & (frame.isna().sum(axis=1) > 1)):
            assert loss(found[name], truth[name], among) < 0.65 * loss(plain[name], truth[name], among)


@needs_data
@pytest.mark.parametrize("name", ["labor", "vote", "iris", "glass"])
def test_it_beats_them_on_small_tables_with_many_gaps(con, name):
    truth = pd.read_csv(DATA / "tables" / f"{name}.csv")
    frame = gapped(truth, 0.15)
    holes = frame.isna() & truth.notna()
    found, plain = (
        np.nanmean([loss(filled[column], truth[column], holes[column]) for column in truth])
        for filled in (imputed(con, frame), dbmine.impute(frame, con=con).df())
    )
    assert found < 0.85 * plain


def test_a_row_is_filled_from_fit_on_and_itself_alone(con):
    train, test = related(300).assign(a=lambda frame: gapped(frame.a)), gapped(related(30, 2), 0.3)
    test.loc[0, ["a", "kind"]] = 1e9, "new"
    together = imputed(con, test, fit_on=train)
    assert (together.a[0], together.kind[0]) == (1e9, "new")
    assert together.c.corr(test.b) > 0.5
    assert together.b[test.b.isna()].nunique() > 1  # though no row of train lacks b
    con.from_df(test).create("test")
    for row in range(1, 8):
        alone = imputed(con, f"FROM test WHERE rowid = {row}", fit_on=train)
        pd.testing.assert_series_equal(alone.iloc[0], together.iloc[row], check_names=False)
    train, test = "SELECT unnest([2, 4, NULL]) AS x", "SELECT unnest([90, NULL]) AS x"
    assert imputed(con, test, fit_on=train).x.tolist() == [90, 3]


def test_each_group_has_its_own_models(con):
    frame = gapped(related(600)).assign(cohort=[0, 1, None] * 200)
    frame.loc[frame.cohort == 1, "a"] *= -1
    frame.loc[frame.cohort == 0, ["b", "kind"]] = None
    found = imputed(con, frame, group_by="cohort")
    for _, own in frame.groupby("cohort", dropna=False):
        con.from_df(frame.assign(place=frame.index)).create_view("t")
        alone = imputed(con, f"SELECT * EXCLUDE (place) FROM t WHERE place % 3 = {own.index[0]}", exclude="cohort")
        for name in ("a", "b", "c", "kind", "flag"):
            assert found[name][own.index].dropna().tolist() == pytest.approx(alone[name].dropna().tolist())
    assert found.b.isna().tolist() == (frame.cohort == 0).tolist()
    unseen = imputed(con, frame.assign(cohort=7), fit_on=frame, group_by="cohort")
    assert unseen.a.isna().tolist() == frame.a.isna().tolist()


def test_identifiers_are_no_predictors_unless_named(con):
    frame = gapped(related(3000)).sort_values("c").reset_index(drop=True)
    keyed = frame.assign(id=frame.index, name=[None, "x", "x", *map("user {}".format, range(2997))])
    found = imputed(con, keyed.assign(town=(frame.index % 1400).astype(str)))
    pd.testing.assert_frame_equal(found[frame.columns], imputed(con, frame))
    assert found.name[0] == "x"
    assert imputed(con, keyed, columns="a", predictors="id").a[frame.a.isna()].is_monotonic_increasing


def test_columns_says_what_is_filled_and_exclude_what_is_not_looked_at(con):
    frame = gapped(related(300))
    only = imputed(con, frame, columns="a", constants={"kind": "unknown"})
    np.testing.assert_allclose(only.a, imputed(con, frame).a)
    assert only.b.isna().equals(frame.b.isna())
    assert (only.kind == frame.kind.fillna("unknown")).all()
    np.testing.assert_allclose(imputed(con, frame, exclude="b").a, imputed(con, frame.drop(columns="b")).a)


@pytest.mark.parametrize(
    "source",
    [
        "SELECT unnest([1, 2, 6, NULL]) AS x",
        "SELECT unnest([1, 2, 6, NULL]) AS x, unnest(['b', 'a', NULL, NULL]) AS y, 1 AS same WHERE false",
        "SELECT unnest(['b', 'a', 'c', NULL]) AS x, 1 AS same, NULL::TEXT AS never, NULL::DOUBLE AS nothing, [1] AS l",
        "SELECT unnest([1, NULL, 6, NULL]) AS x, unnest([1, 2, 3, 4]) AS y",
        "SELECT unnest([5, 5, 5, NULL]) AS x, unnest([1, 2, 3, 4]) AS y",
        "SELECT unnest([1e200, 2e200, 6e200, NULL]) AS x, unnest([1, 2, 3, 4]) AS y",
    ],
)
def test_the_mean_or_mode_stands_in_where_no_model_can_be_fitted(con, source):
    assert dbmine.impute(source, "model", con=con).fetchall() == dbmine.impute(source, con=con).fetchall()


def test_guesses_take_the_columns_types(con):
    con.execute("""CREATE TABLE whole AS SELECT (range % 20)::INT AS x, DATE '2020-01-01' + x AS "a""b'c; --",
        (x / 4)::DECIMAL(4, 2) AS price, if(x < 9, 'low', 'high')::ENUM('none', 'low', 'high') AS position,
        if(x < 9, 10, 20) AS mode, 3e0 * x AS run_id FROM range(200)""")
    guesses = {"a\"b'c; --": dt.date(2020, 1, 4), "price": Decimal("0.75"), "position": "low", "mode": 10, "run_id": 9}
    for name, expected in guesses.items():
        quoted, gap = name.replace('"', '""'), "'nan'" if name == "run_id" else "NULL"
        source = f'SELECT x, if(rowid = 3, {gap}, "{quoted}") AS "{quoted}" FROM whole'
        (_, guess) = dbmine.impute(source, "model", categorical=[name] * (name == "mode"), con=con).fetchall()[3]
        assert guess == (pytest.approx(expected) if name == "run_id" else expected)


def test_infinities_stay_and_guesses_keep_to_the_known_range(con):
    source = (
        "SELECT unnest([1, 2, 3, 4, 'inf'::DOUBLE, 100, 5]) AS x, unnest([2, 4, 6, 8, NULL, NULL, '-inf'::DOUBLE]) AS y"
    )
    found = imputed(con, source, rounds=1)
    assert (found.x[4], found.y[6], found.y[5]) == (np.inf, -np.inf, 8)
    assert 2 <= found.y[4] <= 8


def test_a_view_is_read_once(con):
    con.from_df(gapped(related(100))).create("t")
    con.execute("CREATE SEQUENCE reads; CREATE VIEW counted AS FROM t WHERE nextval('reads') > 0")
    for reads, call in ((100, "'counted', 'model'"), (200, "'t', 'model', fit_on := 'counted'")):
        assert rows(con, f"SELECT count(a), count(kind) FROM dbmine.impute({call})") == [(100, 100)]
        assert rows(con, "SELECT currval('reads')") == [(reads,)]


@pytest.mark.parametrize("groups", [[], ["g"]])
def test_rows_on_disk_get_the_same_guesses(con, tmp_path, groups):
    frame = gapped(related(120_000), 0.05).assign(g=np.arange(120_000) % 2, key=np.arange(120_000).astype(str))
    con.from_df(frame).to_parquet(path := str(tmp_path / "t.parquet"), row_group_size=10_000)
    call = f"FROM dbmine.impute('{path}', 'model', group_by := {groups}, rounds := 2, classifier := 'naive_bayes')"
    with dbmine.connect(config={"memory_limit": "48MB", "temp_directory": str(tmp_path), "threads": 2}) as small:
        small.execute(f"COPY ({call}) TO '{tmp_path}/filled.csv'")
    found, expected = pd.read_csv(tmp_path / "filled.csv"), con.sql(call).df()
    assert found.key.tolist() == list(range(120_000))
    np.testing.assert_allclose(found[NUMBERS], expected[NUMBERS], atol=1e-7)
    assert (found.kind == expected.kind).all()


def test_the_command_line_takes_a_learner_with_options(con, tmp_path):
    (frame := gapped(related(200))).to_parquet(path := tmp_path / "t.parquet")
    stiff = '{"algorithm": "linear_regression", "l2": 1e15}'
    main(["impute", str(path), "model", "--regressor", stiff, "--out", str(tmp_path / "filled.parquet")])
    np.testing.assert_allclose(pd.read_parquet(tmp_path / "filled.parquet").a, frame.a.fillna(frame.a.mean()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifier": "linear_regression"}, "is no classifier; give it as regressor := 'linear_regression'"),
        ({"classifier": ""}, 'there is no learner ""'),
        ({"regressor": "linear"}, 'there is no learner "linear"'),
        ({"regressor": {"l2": 1}}, "regressor must be a learner's name, or a struct"),
        ({"classifier": {"algorithm": "naive_bayes", "laplce": 1}}, 'did you mean "laplace"'),
        ({"regressor": "poisson_regression"}, '(in the model of "a")'),
        ({"predictors": "knid"}, 'did you mean "kind"'),
        ({"predictors": "tags"}, 'the predictor "tags" is BIGINT[]'),
        ({"fit_on": "SELECT 1 AS a"}, 'no column "kind" in the query'),
        ({"method": "mean", "rounds": 2}, "rounds goes with method := 'model'"),
    ],
)
def test_bad_options_are_explained(con, options, message):
    con.from_df(gapped(related(50))).project("*, [1::BIGINT] AS tags").create("t")
    with pytest.raises(dbmine.DbmineError, match=re.escape(message)):
        dbmine.impute("t", con=con, **{"method": "model"} | options)
