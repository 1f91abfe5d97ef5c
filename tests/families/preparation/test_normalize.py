import math

import numpy as np
import pyarrow as pa
import pytest
from sklearn import preprocessing

import dbmine
from tests.support import DATA, needs_data, rows

FITTED = ["zscore", "minmax", "decimal", "mad", "robust"]
PEERS = {
    "zscore": preprocessing.scale,
    "minmax": preprocessing.minmax_scale,
    "robust": preprocessing.robust_scale,
    "mad": lambda x: (x - np.nanmean(x, 0)) / np.nanmean(abs(x - np.nanmean(x, 0)), 0),
    "log1p": np.log1p,
    "l1": lambda x: preprocessing.normalize(np.nan_to_num(x), "l1") + 0 * x,
    "l2": lambda x: preprocessing.normalize(np.nan_to_num(x), "l2") + 0 * x,
}


def scaled(values, method="zscore", **options):
    table = pa.table({"x": pa.array(values, pa.float64())})
    return [x for (x,) in dbmine.normalize(table, method, **options).fetchall()]


@needs_data
@pytest.mark.parametrize("method", PEERS)
@pytest.mark.parametrize("name", ["glass", "titanic", "labor"])
def test_equals_scikit_learn(con, name, method):
    path = DATA / "tables" / f"{name}.csv"
    numbers = con.read_csv(path).df().select_dtypes("number").astype(float)
    found = dbmine.normalize(path, method, con=con).df()[numbers.columns]
    np.testing.assert_allclose(found, PEERS[method](numbers.to_numpy()), rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(
    ("values", "method", "expected"),
    [
        ([1e-12, 2e-12, 3e-12], "zscore", [-(1.5**0.5), 0, 1.5**0.5]),
        ([1.7e9 + n for n in (0, 1, 2)], "zscore", [-(1.5**0.5), 0, 1.5**0.5]),
        ([-986, 917], "decimal", [-0.986, 0.917]),
        ([1000, 1], "decimal", [0.1, 0.0001]),
        ([999.9999999999999, 0], "decimal", [1, 0]),
        ([1, math.e], "log", [0, 1]),
        ([1e-20, 0], "log1p", [1e-20, 0]),
        ([0, -2], "l2", [0, -1]),
    ],
)
def test_worked_values(values, method, expected):
    assert scaled(values, method) == pytest.approx(expected, rel=1e-12, abs=0 if method == "log1p" else 1e-12)


def test_minmax_stretches_to_the_bounds():
    assert scaled([2, 3, 6], "minmax", lower=-1, upper=3) == [-1, 0, 3]


@pytest.mark.parametrize("method", ["zscore", "minmax", "mad", "robust"])
def test_a_constant_column_gives_exact_zeros(method):
    assert scaled([0.1] * 3, method) == [0, 0, 0]


@pytest.mark.parametrize("method", FITTED)
def test_missing_and_infinite_values_stay_and_do_not_count(method):
    found = scaled([2, 4, None, math.nan, math.inf, -math.inf, 9], method)
    assert found[2:6] == [None, None, math.inf, -math.inf]
    assert [*found[:2], found[6]] == scaled([2, 4, 9], method)
    assert scaled([None, math.inf], method) == [None, math.inf]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, -1], {"method": "log"}, '"x" has a value of 0 or less'),
        ([math.inf], {"method": "l1"}, '"x" has an infinite value'),
        ([1], {"method": "minmax", "lower": 2}, "must be below upper"),
        ([1], {"upper": 2}, "go with method := 'minmax'"),
        ([1], {"exclude": ["x"]}, "no numeric column"),
        ([1], {"fit_on": "SELECT 'a' AS x"}, '"x" is DOUBLE in the source, but VARCHAR'),
        ([1], {"fit_on": "SELECT NULL::DOUBLE AS x"}, 'no finite value of "x" to fit on'),
    ],
)
def test_refusals_name_the_cause(values, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        scaled(values, **options)


def test_text_is_no_number():
    with pytest.raises(dbmine.DbmineError, match=r'"s" .* is VARCHAR, but numbers are needed'):
        dbmine.normalize("SELECT 1 AS x, 'a' AS s", columns=["s"])


@pytest.mark.parametrize("method", ["minmax", "robust"])
def test_fit_on_takes_each_groups_statistics_from_the_other_source(method):
    train = pa.table({"x": [0, 4, 10, 20], "g": pa.array([1, 1, None, None], pa.int8())})
    test = pa.table({"g": [None, 1, 7], "x": [30.0, 6.0, None]})
    expected = {"minmax": [2, 1.5, None], "robust": [3, 2, None]}[method]
    assert [x for _, x in dbmine.normalize(test, method, fit_on=train, group_by=["g"]).fetchall()] == expected
    with pytest.raises(dbmine.DbmineError, match="for one of the groups"):
        dbmine.normalize("SELECT 7 AS g, 1 AS x", method, fit_on=train, group_by=["g"])


@pytest.mark.parametrize("options", ["", ", group_by := ['g']", ", method := 'robust', group_by := ['g']"])
def test_rows_keep_their_order_on_many_threads(con, options):
    con.execute(
        "SET threads = 4; CREATE TABLE t AS SELECT range AS id, range % 50 AS g, range % 7 AS x FROM range(600000)"
    )
    con.execute(f"CREATE TABLE r AS FROM dbmine.normalize('t', columns := ['x']{options})")
    assert rows(con, "SELECT count(*) FROM r WHERE id = rowid AND x IS NOT NULL") == [(600_000,)]
