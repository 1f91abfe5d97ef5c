import itertools
import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import dbmine
from dbmine.families.statistics.association import spearman
from tests.support import DATA, needs_data, rows

METHODS = ["pearson", "spearman"]
# Two columns are tallied in SQL, and more in Python.
either_way = pytest.mark.parametrize("padding", [0, 3])


def pair(x, y, method="pearson", padding=0):
    """n, covariance, correlation and p-value."""
    columns = {"x": x, "y": y} | {f"pad {n}": range(len(x)) for n in range(padding)}
    table = pa.table({name: pa.array(values, pa.float64()) for name, values in columns.items()})
    return dbmine.correlation(table, method).fetchall()[0][2:]


def assert_equals_pandas(found, frame, method):
    pairs = list(itertools.combinations(frame.columns, 2))
    assert list(zip(found.x, found.y, strict=True)) == pairs
    expected = frame.corr(method)
    np.testing.assert_allclose(found.correlation, [expected.loc[p] for p in pairs], rtol=1e-9, atol=1e-12)
    assert list(found.n) == [len(frame[[*p]].dropna()) for p in pairs]


@needs_data
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["glass", "titanic", "labor"])
def test_equals_pandas_and_scipy(con, name, method):
    path = DATA / "tables" / f"{name}.csv"
    frame = con.read_csv(path).df().select_dtypes("number").astype(float)
    found = dbmine.correlation(path, method, con=con).df()
    assert_equals_pandas(found, frame, method)
    for row in found.dropna().itertuples():
        both = frame[[row.x, row.y]].dropna()
        both = both.rank() if method == "spearman" else both
        assert row.covariance == pytest.approx(both.cov().iloc[0, 1], rel=1e-11, abs=1e-12)
        assert row.p_value == pytest.approx(stats.pearsonr(both[row.x], both[row.y]).pvalue, rel=1e-7, abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(12))
def test_random_tables_with_ties_and_gaps(seed, method):
    chance = np.random.default_rng(seed)
    values = chance.integers(0, chance.choice([2, 5, 1000]), (chance.integers(2, 40), 2 + seed % 4)) / 4
    values[chance.random(values.shape) < chance.choice([0, 0.1, 0.7], values.shape[1])] = np.nan
    frame = pd.DataFrame(values).add_prefix("v")
    assert_equals_pandas(dbmine.correlation(frame, method).df(), frame, method)


@either_way
@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (1e15, 1), (0, 1e-100), (0, 1e100)])
def test_offsets_and_units_change_nothing(offset, unit, padding):
    x = [offset + unit * n for n in range(5)]
    assert pair(x, [1, 3, 5, 9, 7], padding=padding)[:3] == pytest.approx((5, 4.5 * unit, 0.9), rel=1e-13, abs=0)


@either_way
def test_a_pair_far_from_its_columns_centre_keeps_its_digits(padding):
    x, y = [-1e12] * 9 + [0.1, 0.2, 0.4], [None] * 9 + [1, 2, 4]
    assert pair(x, y, padding=padding)[2] == pytest.approx(1, rel=1e-13)


@either_way
@pytest.mark.parametrize("method", METHODS)
def test_what_is_undefined_is_null(method, padding):
    assert pair([0.1] * 3, [1, 2, 4], method, padding) == (3, 0, None, None)
    assert pair([0.1] * 3 + [0.7] * 4, [1, 2, 4] + [None] * 4, method, padding) == (3, 0, None, None)
    assert pair([None] * 3, [1, 2, 4], method, padding) == (0, None, None, None)
    assert pair([1, None], [1, 2], method, padding) == (1, None, None, None)
    assert pair([1, 2], [2, 1], method, padding) == (2, -0.5, pytest.approx(-1), None)


@either_way
@pytest.mark.parametrize("method", METHODS)
def test_infinities_are_left_out(method, padding):
    found = pair([1, 2, 4, math.inf, 3, math.nan], [1, 3, 2, 5, -math.inf, 0], method, padding)
    assert found == pytest.approx(pair([1, 2, 4], [1, 3, 2], method))


def test_every_numeric_type_serves(con):
    source = """SELECT DATE '2020-01-01' + n::INTEGER AS d, (n / 4)::DECIMAL(9, 2) AS m, (60000 * n)::INTEGER AS i,
        n::HUGEINT << 100 AS h, n > 1 AS b FROM range(5) AS t(n)"""
    found = dbmine.correlation(source, con=con).df()
    assert list(found.correlation) == pytest.approx([1] * 6)
    assert found.covariance[0] == pytest.approx(86400 * 2.5 / 4)


@pytest.mark.parametrize(
    ("select", "options", "message"),
    [
        ("1 AS a, 'text' AS s", {}, 'only "a" is left'),
        ("1 AS a, 'text' AS s", {"columns": ["a", "s"]}, '"s" .* is VARCHAR'),
        ("1 AS a, unnest([1e300, -1e300]) AS b", {}, '"b" has values too large'),
        ("1 AS a, unnest([1e300, -1e300]) AS b, 2 AS c", {}, '"b" has values too large'),
        ("1 AS a, 2 AS b, 3 AS n", {"group_by": ["n"]}, '"n" has the name of a result column'),
    ],
)
def test_refusals_name_the_column(select, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.correlation(f"SELECT {select}", **options).fetchall()


def test_an_empty_source_has_no_pairs(con):
    for columns, method in itertools.product(["1 a, 2 b", "1 a, 2 b, 3 c"], METHODS):
        assert rows(con, f"FROM dbmine.correlation('SELECT {columns} LIMIT 0', '{method}')") == []


@pytest.mark.parametrize("method", METHODS)
def test_rows_beyond_memory_give_the_same_answer(con, tmp_path, monkeypatch, method):
    con.execute(f"""COPY (SELECT sin(range) AS a, if(range % 9 = 0, NULL, sin(range) + range % 5) AS b, range % 7 AS c
        FROM range(600000)) TO '{tmp_path}/t.parquet' (ROW_GROUP_SIZE 20000)""")
    call = f"SELECT n, covariance, correlation FROM dbmine.correlation('{tmp_path}/t.parquet', '{method}')"
    expected = rows(con, call)
    con.execute(f"SET threads = 2; SET memory_limit = '30MB'; SET temp_directory = '{tmp_path}'")
    monkeypatch.setattr(spearman, "_in_memory", None)
    np.testing.assert_allclose(rows(con, call), expected, rtol=1e-9, atol=1e-12)


def test_gaps_that_begin_far_into_the_rows(con):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 4)).cumsum(axis=1), columns=list("abcd"))
    frame.loc[(frame.index > 150_000) & (frame.a > 0), "b"] = np.nan
    frame.loc[(frame.index > 80_000) & (frame.b > 1), "d"] = np.nan
    con.execute("SET threads = 1")
    found = dbmine.correlation(frame, con=con).df()
    assert found.correlation.tolist() == pytest.approx(frame.corr().to_numpy()[np.triu_indices(4, 1)], rel=1e-10)
