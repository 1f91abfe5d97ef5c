import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats

import dbmine
from tests.support import DATA, needs_data


def analysed(values, levels):
    found = dbmine.anova(pa.table({"v": pa.array(values, pa.float64()), "l": levels}), "v", "l").fetchall()
    return found[0] if found else None


def by_scipy(frame, response, factor):
    return stats.f_oneway(*(part.dropna() for _, part in frame.groupby(factor)[response]))


@needs_data
@pytest.mark.parametrize("name", ["SiRstv", "AtmWtAg", "SmLs01", "SmLs04", "SmLs07"])
def test_has_as_many_right_digits_as_scipy_on_nist(name):
    lines = (DATA / "nist" / f"{name}.dat").read_text().splitlines()
    certified = float(next(line for line in lines if line.startswith("Between")).split()[-1])
    frame = pd.DataFrame(np.loadtxt(lines[60:]), columns=["level", "value"])

    def digits(found):  # of the 15 that are certified
        return math.floor(-math.log10(max(abs(found / certified - 1), 1e-15)))

    ours, theirs = analysed(frame.value, frame.level)[0], by_scipy(frame, "value", "level").statistic
    assert digits(ours) >= digits(theirs)


@needs_data
@pytest.mark.parametrize(
    ("name", "response", "factor"),
    [("titanic", "Age", "Embarked"), ("titanic", "Fare", "Pclass"), ("glass", "RI", "Type")],
)
def test_equals_scipy(con, name, response, factor):
    path = DATA / "tables" / f"{name}.csv"
    found = dbmine.anova(path, response, factor, con=con).df().iloc[0]
    assert (found.f_statistic, found.p_value) == pytest.approx(
        by_scipy(con.read_csv(path).df(), response, factor), 1e-9
    )


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1.7e9, 1), (1e15, 1), (0, 1e-100), (0, 1e100)])
def test_a_worked_example_at_any_offset_and_unit(offset, unit):
    found = analysed([offset + unit * n for n in (1, 2, 3, 5, 7)], ["Oak", "Oak", "Oak", "oak", "oak"])
    expected = (14.4, 1, 3, stats.f.sf(14.4, 1, 3), 5, 19.2 * unit**2, 4 * unit**2, 19.2 / 23.2)
    assert found == pytest.approx(expected, rel=1e-13, abs=0)


def test_rows_without_a_finite_response_or_a_level_are_left_out():
    found = analysed([1, 2, 5, 7, None, math.nan, -math.inf, 1e9, 3], [1, 1, 2, 2, 3, 1, 2, None, math.nan])
    assert found == pytest.approx(analysed([1, 2, 5, 7], [1, 1, 2, 2]))
    assert analysed([None], ["a"]) is None


@pytest.mark.parametrize(
    ("values", "levels", "expected"),
    [
        ([0.1] * 7, "aaabbbb", (None, 1, 5, None)),
        ([1, 2, 4], "aaa", (None, 0, 2, None)),
        ([1, 2, 4], "abc", (None, 2, 0, None)),
        ([0.1] * 3 + [0.7] * 4, "aaabbbb", (math.inf, 1, 5, 0)),
    ],
)
def test_degenerate_designs(values, levels, expected):
    assert analysed(values, list(levels))[:4] == expected


@pytest.mark.parametrize(
    ("response", "factor", "message"),
    [
        ("s", "i", '"s" .* is VARCHAR'),
        ("i", "I", 'both "i"'),
        ("i", "l", '"l" is INTEGER'),
        ("h", "s", '"h" has values'),
    ],
)
def test_refusals_name_the_column(response, factor, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.anova("SELECT 'a' AS s, 1 AS i, [1] AS l, unnest([1e300, 0]) AS h", response, factor).fetchall()
