import datetime as dt
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.impute import SimpleImputer

import dbmine
from tests.support import DATA, needs_data, rows


def filled(con, values, sql_type, method="mean", **options):
    con.execute(f"CREATE OR REPLACE TABLE t AS SELECT unnest(?::VARCHAR[])::{sql_type} AS x", [values])
    result = dbmine.impute("t", method, con=con, **options)
    return str(result.types[0]), [x for (x,) in result.fetchall()]


@needs_data
@pytest.mark.parametrize("method", ["mean", "median", "mode"])
@pytest.mark.parametrize("name", ["titanic", "labor"])
def test_equals_scikit_learn(con, name, method):
    frame = pd.read_csv(DATA / "tables" / f"{name}.csv")
    found = dbmine.impute(frame, method, con=con).df()
    numbers, texts = frame.select_dtypes("number"), frame.select_dtypes(exclude="number").astype(object)
    strategy = "most_frequent" if method == "mode" else method
    np.testing.assert_allclose(found[numbers.columns], SimpleImputer(strategy=strategy).fit_transform(numbers))
    assert (found[texts.columns].to_numpy() == SimpleImputer(strategy="most_frequent").fit_transform(texts)).all()


@needs_data
@pytest.mark.parametrize("method", ["mean", "median"])
def test_class_statistics_equal_pandas(con, method):
    frame = pd.read_csv(DATA / "tables" / "titanic.csv")
    expected = frame["Age"].fillna(frame.groupby(["Pclass", "Sex"])["Age"].transform(method))
    np.testing.assert_allclose(dbmine.impute(frame, method, group_by=["pclass", "sex"], con=con).df()["Age"], expected)


@pytest.mark.parametrize(
    ("values", "sql_type", "method", "result_type", "fill"),
    [
        (["1", "2"], "INTEGER", "mean", "DOUBLE", 1.5),
        (["1", "2"], "UBIGINT", "median", "DOUBLE", 1.5),
        (["1", "2"], "DECIMAL(38,0)", "mean", "DOUBLE", 1.5),
        (["1", "2"], "FLOAT", "mean", "FLOAT", 1.5),
        (["0.01", "0.02"], "DECIMAL(4,2)", "mean", "DECIMAL(10,8)", Decimal("0.015")),
        (["9999999999999999.99"], "DECIMAL(18,2)", "mean", "DECIMAL(24,8)", Decimal("9999999999999999.99")),
        (["-9999999999999999.99"], "DECIMAL(18,2)", "median", "DECIMAL(24,8)", Decimal("-9999999999999999.99")),
        ([], "FLOAT", "mean", "FLOAT", None),
        ([], "INTEGER", "mode", "INTEGER", None),
        (["0.1"] * 3, "DOUBLE", "mean", "DOUBLE", 0.1),
        (["2", "4", "inf"], "DOUBLE", "mean", "DOUBLE", 3),
        (["2", "4", "9", "-inf"], "DOUBLE", "median", "DOUBLE", 4),
        (["1960-01-01", "1960-01-02", "1960-01-02"], "DATE", "mean", "DATE", dt.date(1960, 1, 2)),
        (["2020-01-01", "2020-01-02"], "TIMESTAMP_S", "median", "TIMESTAMP_S", dt.datetime(2020, 1, 1, 12)),
        ([str(2**100 + 1)] * 2 + [str(2**100)], "HUGEINT", "mode", "HUGEINT", 2**100 + 1),
        (["10", "10", "9", "9"], "INTEGER", "mode", "INTEGER", 9),
        (["0.30000000000000004"], "DOUBLE", "mode", "DOUBLE", 0.1 + 0.2),
        (["b", "b", "a", "a"], "VARCHAR", "mean", "VARCHAR", "a"),
        (["a", "a", "b", "b"], "VARCHAR", "mean", "VARCHAR", "a"),
        (["Oak", "oak", "oak"], "ENUM('Oak', 'oak')", "mean", "ENUM('Oak', 'oak')", "oak"),
        (["true", "true", "false"], "BOOLEAN", "median", "BOOLEAN", True),
        ([], "DOUBLE", "mean", "DOUBLE", None),
        ([], "DOUBLE", "median", "DOUBLE", None),
        ([], "VARCHAR", "mode", "VARCHAR", None),
    ],
)
def test_the_fill_and_its_type(con, values, sql_type, method, result_type, fill):
    found = filled(con, [None, *values], sql_type, method)
    assert found == (result_type, [fill, *(x for (x,) in rows(con, "FROM t OFFSET 1"))])


@pytest.mark.parametrize("method", ["mean", "mode"])
def test_a_wide_table_equals_pandas(con, method):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.integers(0, 4, (30, 70))).mask(chance.random((30, 70)) < 0.2).add_prefix("x")
    expected = frame.fillna(frame.mean() if method == "mean" else frame.mode().iloc[0])
    np.testing.assert_allclose(dbmine.impute(frame, method, con=con).df(), expected)


def test_a_time_zone_does_not_shift_the_mean(con):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    source = "SELECT to_timestamp(unnest([10, 30, NULL])) AS x"
    assert rows(con, f"SELECT epoch(x) FROM dbmine.impute('{source}')") == [(10,), (30,), (20,)]


@pytest.mark.parametrize("method", ["mean", "median", "mode"])
def test_nan_is_a_gap_and_no_value(con, method):
    assert filled(con, ["nan", "nan", "2"], "DOUBLE", method)[1] == [2, 2, 2]


def test_categorical_numbers_get_their_mode(con):
    assert filled(con, ["1", "1", "7", None], "INTEGER", categorical=["x"]) == ("INTEGER", [1, 1, 7, 1])


GAPS = "SELECT NULL::INTEGER AS n, NULL::VARCHAR AS s, NULL::DATE AS d, NULL::BOOLEAN AS b, NULL::ENUM('a') AS e"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"value": 0}, {"n": 0}),
        ({"value": 2.5}, {"n": 2.5}),
        ({"value": "it's"}, {"s": "it's"}),
        ({"value": "a"}, {"s": "a", "e": "a"}),
        ({"value": False}, {"b": False}),
        ({"value": dt.date(2020, 1, 2)}, {"d": dt.date(2020, 1, 2)}),
        ({"value": 0, "columns": ["s"], "constants": {"N": 7}}, {"s": "0", "n": 7}),
    ],
)
def test_a_constant_goes_to_the_columns_that_it_suits(con, options, expected):
    (row,) = dbmine.impute(GAPS, "constant", con=con, **options).to_arrow_table().to_pylist()
    assert {name: cell for name, cell in row.items() if cell is not None} == expected


def test_constants_override_the_method(con):
    con.execute("CREATE TABLE t AS FROM (VALUES (2, 2, [1]), (NULL, NULL, NULL)) AS v(x, y, z)")
    assert rows(con, "FROM dbmine.impute('t', constants := {y: 0, z: '[]'})")[1] == (2, 0, [])


@pytest.mark.parametrize("method", ["mean", "median"])
def test_test_rows_do_not_leak_in(con, method):
    train = pa.table({"x": [2, 4, None], "s": ["a", None, None]})
    test = pa.table({"s": ["b", None], "x": [90, None]})
    assert dbmine.impute(test, method, fit_on=train.to_reader(), con=con).fetchall() == [("b", 90), ("a", 3)]


def test_a_fill_that_no_gap_needs_may_be_too_large(con):
    assert dbmine.impute("SELECT 1::FLOAT AS k", fit_on="SELECT 1e300 AS k", con=con).fetchall() == [(1,)]


def test_a_group_without_values_keeps_its_gaps(con):
    train = pa.table({"g": ["a", None], "x": [1.0, 2.0]})
    test = pa.table({"g": ["new", "new", None, "a"], "x": [5.0, math.nan, None, None]})
    assert [x for _, x in dbmine.impute(test, fit_on=train, group_by=["g"], con=con).fetchall()] == [5, None, 2, 1]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (f"SELECT {2**53 + 1} AS id", {}, r""""id" has a whole number too large.*exclude := \['id'\]"""),
        (f"SELECT 1 AS n, {2**53 + 1} AS id", {"exclude": ["n"]}, r"exclude := \['n', 'id'\]"),
        ("SELECT NULL::TINYINT AS k", {"method": "mode", "fit_on": "SELECT 1000 AS k"}, '"k" is TINYINT, which cannot'),
        ("SELECT NULL::DECIMAL(3,1) AS k", {"fit_on": "SELECT 1000 AS k"}, '"k" is DECIMAL.*cannot hold'),
        ("SELECT NULL::DECIMAL(18,2) AS k", {"fit_on": "SELECT 2e16 AS k"}, '"k" is DECIMAL.*cannot hold'),
        ("SELECT NULL::FLOAT AS k", {"fit_on": "SELECT 1e300 AS k"}, '"k" is FLOAT, which cannot'),
        ("SELECT NULL::TIMESTAMP_NS AS k", {"fit_on": "SELECT DATE '3000-01-01' AS k"}, '"k" is TIMESTAMP_NS, which'),
        ("SELECT unnest([1e308, 1e308, 1, NULL]) AS x", {}, '"x" are too large to add up'),
        (GAPS, {"method": "constant"}, "needs a value"),
        (GAPS, {"value": 1}, "goes with method := 'constant'"),
        (GAPS, {"constants": {"n": "many"}}, "'many' is no value for column \"n\", which is INTEGER"),
        (GAPS, {"constants": {"n": None}}, "constants must be a struct or MAP"),
        (GAPS, {"columns": ["e"], "fit_on": "SELECT 'z' AS e"}, "may not hold the mode"),
        ("SELECT 1 AS x", {"method": "constant", "value": "a"}, "suits the value 'a'"),
        ("SELECT [1] AS x", {"columns": ["x"]}, "which has no mean"),
    ],
)
def test_refusals_name_the_cause(con, source, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.impute(source, con=con, **options)


@pytest.mark.parametrize("method", ["mean", "median"])
def test_parquet_beyond_memory_keeps_its_order(con, tmp_path, method):
    path, gapped = tmp_path / "t.parquet", "if(range = 1000000, NULL, range)"
    con.execute(f"COPY (SELECT range AS id, {gapped} AS x, {gapped} AS y FROM range(2000001)) TO '{path}'")
    con.execute(f"SET threads = 2; SET memory_limit = '40MB'; SET temp_directory = '{tmp_path}'")
    numbered = f"SELECT *, row_number() OVER () - 1 AS place FROM dbmine.impute('{path}', '{method}')"
    assert rows(con, f"SELECT count(*) FROM ({numbered}) WHERE x = place AND y = place") == [(2_000_001,)]
