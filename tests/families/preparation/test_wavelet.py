"""Also what `fourier` shares with it: order, groups, gaps and rows as series."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import pywt

import dbmine

both = pytest.mark.parametrize("function", [dbmine.wavelet, dbmine.fourier], ids=["wavelet", "fourier"])


def rebuilt(function, values, *arguments, **options):
    return [x for (x,) in function(pa.table({"x": pa.array(values, pa.float64())}), *arguments, **options).fetchall()]


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize(("method", "name"), [("haar", "haar"), ("daubechies4", "db2")])
@pytest.mark.parametrize("length", [2, 3, 13, 64, 1001])
def test_equals_pywavelets(method, name, length):
    x, keep = np.random.default_rng(length).normal(size=length).cumsum(), length // 3 + 1
    levels = pywt.wavedec(x, name, "periodization", math.ceil(math.log2(length)))
    terms = [(level, place, value) for level, values in enumerate(levels) for place, value in enumerate(values)]
    terms = sorted(terms, key=lambda term: -abs(term[2]))[:keep]
    found = dbmine.wavelet(pa.table({"x": x}), keep, method=method, output="coefficients").fetchall()
    np.testing.assert_allclose([row[1:] for row in found], terms, atol=1e-10)
    kept = [values * (abs(values) >= abs(terms[-1][2])) for values in levels]
    expected = pywt.waverec(kept, name, "periodization")[:length]
    np.testing.assert_allclose(rebuilt(dbmine.wavelet, x, keep, method=method), expected, atol=1e-10)


def test_of_equal_coefficients_the_earlier_is_kept():
    assert rebuilt(dbmine.wavelet, [1, -1, 1, -1], 1) == pytest.approx([1, -1, 0, 0])


@both
@pytest.mark.parametrize("values", [[5], [0.1] * 7, [1e-200, 3e-200, 2e-200], [1.7e9 + n**2 for n in range(11)]])
def test_all_coefficients_give_the_series_back(function, values):
    assert rebuilt(function, values, fraction=1) == pytest.approx(values, rel=1e-14, abs=0)


@both
def test_gaps_are_bridged_and_stay_missing(function):
    found = rebuilt(function, [None, 2, math.nan, None, 8, 1, None], 2)
    whole = rebuilt(function, [2, 2, 4, 6, 8, 1, 1], 2)
    assert found == [None, whole[1], None, None, whole[4], whole[5], None]
    assert rebuilt(function, [None, None]) == [None, None]
    assert not function("SELECT NULL::DOUBLE AS x", output="coefficients").fetchall()


@both
def test_each_group_is_a_series_in_the_order_of_its_key(function):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame({"g": chance.integers(0, 3, 5000), "t": chance.permutation(5000), "x": chance.random(5000)})
    frame["y"] = frame["x"] ** 2
    found = function(frame, order_by=["t"], group_by=["g"]).df()
    terms = function(frame, order_by=["t"], group_by=["g"], output="coefficients").fetchall()
    assert found[["g", "t"]].equals(frame[["g", "t"]])
    for key, group in frame.sort_values("t").groupby("g"):
        alone = group[["x", "y"]]
        np.testing.assert_allclose(found.loc[group.index, ["x", "y"]], function(alone).df())
        assert [row[1:] for row in terms if row[0] == key] == function(alone, output="coefficients").fetchall()


@both
def test_ties_in_the_key_do_not_go_by_row_order(function):
    frame = pd.DataFrame({"t": np.arange(60) // 5, "x": np.random.default_rng(0).random(60)})
    assert (
        function(frame, order_by=["t"]).fetchall() == function(frame.iloc[::-1].copy(), order_by=["t"]).fetchall()[::-1]
    )


@both
def test_rows_as_series_equal_the_transposed_table(function):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.random((12, 9))).mask(chance.random((12, 9)) < 0.3)
    rows, columns = frame.rename(columns=str), frame.T.rename(columns=str)
    np.testing.assert_allclose(function(rows, 3, along="row").df(), function(columns, 3).df().T)
    by_row = function(rows, 3, along="row", output="coefficients").df()
    by_column = function(columns, 3, output="coefficients").df()
    np.testing.assert_allclose(by_row, by_column.astype(float))


@both
@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, math.inf], {}, '"x" has an infinite value'),
        ([1e308] * 8, {}, "too large"),
        ([1], {"keep": 1, "fraction": 0.5}, "either keep or fraction"),
        ([1], {"along": "row", "order_by": ["x"]}, "go with along := 'column'"),
    ],
)
def test_refusals_name_the_cause(function, values, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        rebuilt(function, values, **options)


def test_a_series_beyond_memory_is_refused(con, tmp_path):
    con.execute(f"SET memory_limit = '100MB'; SET temp_directory = '{tmp_path}'")
    with pytest.raises(dbmine.DbmineError, match="choose fewer columns or rows"):
        dbmine.wavelet("FROM range(1000000)", con=con)
