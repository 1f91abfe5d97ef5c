import datetime
import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dbmine
from tests.support import DATA, needs_data

METHODS = ["width", "frequency"]


def binned(values, fields="count", **options):
    table = pa.table({"x": pa.array(values, pa.float64())})
    found = dbmine.histogram(table, "x", **options).to_arrow_table()
    return [cell for field in fields.split() for cell in found[field].to_pylist()]


@needs_data
@pytest.mark.parametrize("column", ["Age", "Fare", "SibSp"])
def test_equals_numpy(column):
    path = DATA / "tables" / "titanic.csv"
    x = pd.read_csv(path)[column]
    found = dbmine.histogram(path, column, bins=7).df()
    counts, edges = np.histogram(x.dropna(), 7)
    assert list(found["count"]) == list(counts)
    assert set(found["missing"]) == {x.isna().sum()}
    np.testing.assert_allclose([*found["lower"], found["upper"].max()], edges)
    np.testing.assert_allclose((found["mean"] * counts).fillna(0), np.histogram(x.dropna(), 7, weights=x.dropna())[0])


def test_worked_examples():
    assert binned([3, 6, 12, 22, 24, 26, 27, 30, 30], "mean", bins=3, method="frequency") == [7, 24, 29]
    assert np.flatnonzero(binned([0, 0.3, 0.6, 0.7, 1])).tolist() == [0, 3, 6, 7, 9]
    assert binned([0] * 7 + [4, 9], bins=3, method="frequency")[0] == 7


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("offset", "step"), [(0, 0.1), (-3, 0.01), (1.7e9, 1e-3), (1, 2e-16), (0, 5e-324), (0, 1e300)])
def test_each_value_counts_between_its_edges(method, offset, step):
    chance = np.random.default_rng(1)
    for bins in (3, 10, 40):
        values = offset + step * chance.integers(0, 121, 400)
        found = dbmine.histogram(pa.table({"x": values}), "x", bins=bins, method=method).fetchall()
        for index, lower, upper, count, mean, share, _ in found:
            inside = values[(values >= lower) & ((values < upper) | (index == len(found) - 1))]
            assert (count, share) == (len(inside), len(inside) / 400)
            assert mean == (pytest.approx(inside.mean(), rel=1e-13, abs=1e-15) if count else None)


@pytest.mark.parametrize("method", METHODS)
def test_constant_missing_and_infinite_values(method):
    fields = "lower upper count mean missing"
    assert binned([0.1] * 3, fields, method=method) == [0.1, 0.1, 3, 0.1, 0]
    assert binned([None, math.nan], method=method) == binned([], method=method) == []
    assert binned([math.inf, None], fields, method=method) == [None, None, 1, None, 1]
    values = [-math.inf, 1, 3, math.inf, math.inf, math.nan, None]
    assert binned(values, "count mean missing", bins=2, method=method) == [2, 3, 1, 3, 2, 2]


def test_dates_get_timestamps_for_edges():
    found = dbmine.histogram("SELECT DATE '2024-01-01' + range::INTEGER AS d FROM range(4)", "d", bins=2).fetchall()
    assert found[0][1:4] == (datetime.datetime(2024, 1, 1), datetime.datetime(2024, 1, 3), 2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("values", "bins"),
    [
        ("unnest([0, 0.3, 0.6, 0.7, 1])::FLOAT", 10),
        ("(unnest(range(3001)) / 1000 + 0.7)::FLOAT", 30),
        ("DATE '2024-01-01' + unnest([0, 1, 2])", 5),
        ("DATE '2024-01-01' + unnest(range(40))::INTEGER", 7),
    ],
)
def test_the_bins_are_those_of_discretize(con, method, values, bins):
    source = f"SELECT {values} AS x"
    found = dbmine.histogram(source, "x", bins=bins, method=method, con=con).df()
    labels = dbmine.discretize(source, method, bins=bins, con=con).df()["x"]
    assert list(found["count"]) == np.bincount([int(label.split(":")[0]) for label in labels]).tolist()


def test_refusals_name_the_column():
    with pytest.raises(dbmine.DbmineError, match=r'"s" .* is VARCHAR, but numbers are needed'):
        dbmine.histogram("SELECT 'a' AS s", "s")
    with pytest.raises(dbmine.DbmineError, match='"x" has values too large'):
        binned([-1.7e308, 1.6e308, 1.65e308, 1.7e308], bins=1)
