import datetime
import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dbmine
from tests.support import DATA, needs_data, rows


def of_counts(counts):
    cells = [(f"a{i}", f"b{j}") for (i, j), count in np.ndenumerate(counts) for _ in range(count)]
    return pd.DataFrame(cells, columns=["a", "b"])


def assert_equals_scipy(found, frame, yates):
    assert list(zip(found.x, found.y, strict=True)) == list(itertools.combinations(frame.columns, 2))
    for row in found.itertuples():
        table = pd.crosstab(frame[row.x], frame[row.y]).to_numpy()
        assert row.n == table.sum()
        if row.n:
            test = stats.chi2_contingency(table, correction=yates)
            expected = (test.statistic, test.dof, test.pvalue, test.expected_freq.min())
            assert (row.statistic, row.df, row.p_value, row.min_expected) == pytest.approx(expected, rel=1e-9)
        if row.df:
            assert row.cramers_v == pytest.approx(stats.contingency.association(table))


@pytest.mark.parametrize(
    ("counts", "yates", "expected"),
    [
        ([[8, 2], [3, 7]], False, 5.0505),
        ([[8, 2], [3, 7]], True, 3.2323),
        ([[250, 200], [50, 1000]], False, 507.937),
        ([[5, 5], [5, 6]], True, 0),
    ],
)
def test_worked_values(counts, yates, expected):
    assert dbmine.chi_square(of_counts(counts), yates=yates).df().statistic[0] == pytest.approx(expected, rel=1e-5)


@needs_data
@pytest.mark.parametrize(("name", "yates"), [("vote", True), ("credit-g", False), ("titanic", False)])
def test_equals_scipy(con, name, yates):
    path = DATA / "tables" / f"{name}.csv"
    frame = con.read_csv(path).df().select_dtypes(exclude="number").iloc[:, :8]
    assert_equals_scipy(dbmine.chi_square(path, columns=list(frame), yates=yates, con=con).df(), frame, yates)


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_with_gaps(seed):
    """Up to four columns are tallied in SQL, and more in Python."""
    chance = np.random.default_rng(seed)
    values = np.array(["Oak", "oak", None, "", *map(str, range(50))])
    size, yates = chance.integers(3, 80), seed % 2 == 1
    columns = {f"v{n}": chance.choice(values[: chance.choice([1, 3, 4, 50])], size) for n in range(2 + seed % 5)}
    frame = pd.DataFrame(columns, dtype="string")
    assert_equals_scipy(dbmine.chi_square(frame, yates=yates).df(), frame, yates)


def test_cells_include_the_empty_ones():
    counts = np.array([[8, 0, 4], [3, 7, 1]])
    found = dbmine.chi_square(of_counts(counts)[::-1], output="cells").df()
    expected = stats.contingency.expected_freq(counts)
    assert list(found.x_value + found.y_value) == ["a0b0", "a0b1", "a0b2", "a1b0", "a1b1", "a1b2"]
    assert list(found.observed) == list(counts.flat)
    np.testing.assert_allclose(found.expected, expected.ravel())
    np.testing.assert_allclose(found.residual, ((counts - expected) / expected**0.5).ravel())


def test_adjusted_residuals_of_two_by_two_are_the_root_of_the_statistic():
    found = dbmine.chi_square(of_counts([[8, 2], [3, 7]]), output="cells").df().adjusted_residual
    np.testing.assert_allclose(found, 5.0505**0.5 * np.array([1, -1, -1, 1]), rtol=1e-5)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("[10, 9, NULL]", [9, 10]),
        ("['0.1', 'nan', '-inf']::DOUBLE[]", [-np.inf, 0.1]),
        ("['-0.0', '0.0']::DOUBLE[]", [0]),
        ("[true, false]", [False, True]),
        ("['b', 'it''s']::ENUM('it''s', 'unused', 'b')[]", ["b", "it's"]),
        ("[DATE '2020-02-01']", [datetime.date(2020, 2, 1)]),
        ("[9007199254740993, 9007199254740992]", [2**53, 2**53 + 1]),
    ],
)
def test_a_named_columns_values_keep_their_type(values, expected):
    found = dbmine.chi_square(f"SELECT unnest({values}) AS a, 'k' AS b", "a", output="cells")
    assert found.select("x_value, adjusted_residual").fetchall() == [(value, None) for value in expected]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "ab ac bc"),
        ({"x": "B"}, "ba bc"),
        ({"y": "i"}, "ai bi ci"),
        ({"x": "c", "y": "a"}, "ca"),
        ({"categorical": ["i"], "exclude": ["a"]}, "bc bi ci"),
    ],
)
def test_the_choice_of_pairs(options, expected):
    found = dbmine.chi_square("SELECT 'u' AS a, 'v' AS b, true AS c, 1 AS i, [1] AS l", **options).fetchall()
    assert " ".join(x + y for x, y, *_ in found) == expected


def test_constant_and_empty_columns():
    source = "SELECT unnest(['u', 'v']) AS a, 'k' AS constant, NULL::VARCHAR AS empty"
    assert dbmine.chi_square(source, "a").fetchall() == [
        ("a", "constant", 2, 0, 0, 1, None, 1),
        ("a", "empty", 0, None, 0, None, None, None),
    ]
    assert dbmine.chi_square(source, "a", "empty", output="cells").fetchall() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["a", "i"]}, '"i" is INTEGER, but categories are needed; name it in categorical'),
        ({"x": "l"}, '"l" is INTEGER.., but categories'),
        ({"x": "a", "y": "A"}, 'both "a"'),
        ({"x": "a", "y": "b", "exclude": ["i"]}, "cannot go with both x and y"),
        ({"exclude": ["a"]}, "fewer than two"),
        ({"yates": True, "output": "cells"}, "cannot go with output"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.chi_square("SELECT 'u' AS a, 'v' AS b, 1 AS i, [1] AS l", **options)


def test_rows_beyond_memory_give_the_same_answer(con, tmp_path):
    columns = ", ".join(f"'level ' || (range // {n * n} + hash(range) % 3) % {7 * n} AS v{n}" for n in range(1, 6))
    con.execute(f"COPY (SELECT {columns} FROM range(400000)) TO '{tmp_path}/t.parquet' (ROW_GROUP_SIZE 20000)")
    call = f"SELECT n, statistic, df FROM dbmine.chi_square('{tmp_path}/t.parquet'"
    expected = [rows(con, f"{call}, 'v{i}', 'v{j}')")[0] for i, j in itertools.combinations(range(1, 6), 2)]
    con.execute(f"SET threads = 2; SET memory_limit = '30MB'; SET temp_directory = '{tmp_path}'")
    np.testing.assert_allclose(rows(con, f"{call})"), expected, rtol=1e-10)


def test_identifiers_are_tested_but_too_many_cells_are_refused(con):
    con.execute("SET memory_limit = '100MB'; CREATE TABLE t AS SELECT range::TEXT AS a, a AS b FROM range(20000)")
    assert rows(con, "SELECT statistic, cramers_v FROM dbmine.chi_square('t')") == [pytest.approx((20000 * 19999, 1))]
    with pytest.raises(Exception, match='400,000,000 of "a" by "b"'):
        rows(con, "FROM dbmine.chi_square('t', output := 'cells')")
