import datetime
import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dbmine
from tests.support import DATA, needs_data

PRICES = [3, 6, 12, 22, 24, 26, 27, 30, 30]


def table(values, **others):
    return pa.table({"x": pa.array(values, pa.float64()), **others})


def smoothed(con, source, method="mean", **options):
    return dbmine.smooth(source, method, con=con, **options).to_arrow_table()["x"].to_pylist()


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("mean", [7, 7, 7, 24, 24, 24, 29, 29, 29]),
        ("median", [6, 6, 6, 24, 24, 24, 30, 30, 30]),
        ("boundary", [3, 3, 12, 22, 22, 26, 27, 30, 30]),
    ],
)
def test_the_worked_example_among_gaps_and_infinities(con, method, expected):
    found = smoothed(con, table([None, math.nan, math.inf, -math.inf, *PRICES[::-1]]), method, bins=3)
    assert found == [None, None, math.inf, -math.inf, *expected[::-1]]


@needs_data
@pytest.mark.parametrize("binning", ["width", "frequency", "kmeans", "entropy", "chimerge"])
def test_equals_pandas_over_the_bins_of_discretize(con, binning):
    frame = pd.read_csv(DATA / "tables" / "diabetes.csv").rename(columns={"insu": "x"})
    options = {"bins": 7, "target": "class" if binning in ("entropy", "chimerge") else None}
    bins = frame.x.groupby(dbmine.discretize(frame, binning, con=con, **options).df().x)
    low, high = bins.transform("min"), bins.transform("max")
    peers = {"mean": bins.transform("mean"), "median": bins.transform("median")}
    for method, expected in (peers | {"boundary": low.where(frame.x - low <= high - frame.x, high)}).items():
        assert smoothed(con, frame, method, binning=binning, **options) == pytest.approx(expected.tolist())


@pytest.mark.parametrize("method", ["mean", "median", "boundary"])
@pytest.mark.parametrize("values", [[0.1] * 3, [None], [math.inf], [1.7e308] * 3 + [-1.7e308], [1e-310, 0]])
def test_bins_of_equal_values_are_unchanged(con, method, values):
    assert smoothed(con, table(values), method) == values


def test_fit_on_sends_outliers_to_the_end_bins_and_keeps_values_of_empty_ones(con):
    found = smoothed(con, table([-50, 14, 99]), binning="width", bins=3, fit_on=table([0, 2, 28, 30]))
    assert found == [1, 14, 29]


def test_dates_become_timestamps(con):
    days = pa.table({"x": [datetime.date(2020, 1, 1), datetime.date(2020, 1, 2), None]})
    assert smoothed(con, days, bins=1) == [datetime.datetime(2020, 1, 1, 12)] * 2 + [None]


def test_regression_equals_numpy_at_a_large_offset(con):
    chance = np.random.default_rng(0)
    times = chance.integers(0, 100, 50) + 0.0
    values = 3 * times + chance.normal(size=50)
    source = table([*values, None, math.inf, 5, 6], t=[*(times + 1.7e9), 1, 1, None, math.inf])
    expected = [*np.polyval(np.polyfit(times, values, 1), times), None, math.inf, 5, 6]
    assert smoothed(con, source, "regression", against="t") == pytest.approx(expected, abs=1e-5)


def test_regression_by_group_on_other_rows(con):
    train = table([1, 3, 10, 20], t=[0, 1, 0.1, 0.1], g=list("aabb"))
    test = table([0, 0], t=[5, 5], g=list("ba"))
    assert smoothed(con, test, "regression", against="t", fit_on=train, group_by=["g"]) == [15, 11]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "regression"}, "needs against"),
        ({"against": "t"}, "against goes with"),
        ({"method": "regression", "against": "t", "bins": 3}, "makes no bins"),
        ({"binning": "entropy"}, "needs target"),
        ({"fit_on": table([None], t=[1])}, 'finite values? of .*"x"'),
    ],
)
def test_refusals(con, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        smoothed(con, table([1], t=[1]), **options)
