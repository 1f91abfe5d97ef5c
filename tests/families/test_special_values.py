"""Values that the shared fragments must treat alike in every function."""

import math
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import dbmine
from dbmine.tallies.distribution import Distribution

ZEROS = "SELECT unnest(['-0.0', '0.0', '-0.0', '1.0'])::DOUBLE AS z, unnest(['a', 'b', 'c', 'c']) AS c"


def cells(relation, name):
    return relation.to_arrow_table()[name].to_pylist()


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_an_infinite_date_is_infinite_and_not_missing(con, kind):
    source = f"SELECT unnest(['-infinity', '2024-01-01', '2024-01-03', 'infinity', NULL])::{kind} AS d"
    assert cells(dbmine.normalize(source, con=con), "d") == [-math.inf, -1, 1, math.inf, None]
    assert cells(dbmine.histogram(source, "d", bins=2, con=con), "count") == [2, 2]
    labels = cells(dbmine.discretize(source, bins=2, con=con), "d")
    assert [label and label[0] for label in labels] == ["0", "0", "1", "1", None]
    with pytest.raises(dbmine.DbmineError, match='"d" has an infinite value'):
        dbmine.normalize(source, "l2", con=con).fetchall()


def test_an_infinite_date_tells_classes_apart(con):
    source = "SELECT unnest(['2024-01-01', 'infinity'])::DATE AS d, unnest(['a', 'b']) AS c FROM range(9)"
    assert cells(dbmine.gain_ratio(source, "c", con=con), "gain_ratio") == [pytest.approx(1)]


def test_both_zeros_are_one_category(con):
    plain = ZEROS.replace("-0.0", "0.0")
    assert dbmine.gain_ratio(ZEROS, "z", con=con).fetchall() == dbmine.gain_ratio(plain, "z", con=con).fetchall()
    for function in (dbmine.profile, dbmine.concept_hierarchy):
        found, expected = (function(source, categorical=["z"], con=con).fetchall() for source in (ZEROS, plain))
        assert found == expected


HUGE, TINY, ENDS = [1e200, 2e200, 3e200], [1e-200, 2e-200, 3e-200], [-1.7e308, 0, 1.7e308]


def beside_plain(values):
    return pa.table({"plain": np.arange(len(values), dtype=float), "odd": pa.array(values, pa.float64())})


@pytest.mark.parametrize(
    ("method", "values", "size"),
    [
        *[(method, values, "large") for method in ("zscore", "l2") for values in ([1, 2, 3, 1e300], HUGE, ENDS)],
        *[(method, values, "small") for method in ("zscore", "l2") for values in (TINY, [-1e-200, 0, 1e-200])],
        *[(method, ENDS, "large") for method in ("minmax", "mad", "decimal")],
        ("robust", [-1.7e308, -1.7e308, 1.7e308, 1.7e308], "large"),
        ("robust", [-1.7e308, 1e308, 1.2e308, 1.4e308, 1.7e308], "large"),
    ],
)
def test_normalize_refuses_what_it_cannot_scale(con, method, values, size):
    with pytest.raises(dbmine.DbmineError, match=f'"odd" has values too {size}'):
        dbmine.normalize(beside_plain(values), method, con=con).fetchall()


@pytest.mark.parametrize("values", [HUGE, TINY])
@pytest.mark.parametrize(
    ("method", "expected"), [("minmax", [0, 0.5, 1]), ("mad", [-1.5, 0, 1.5]), ("robust", [-1, 0, 1])]
)
def test_scalings_without_squares_take_extreme_values(con, method, values, expected):
    assert cells(dbmine.normalize(beside_plain(values), method, con=con), "odd") == pytest.approx(expected)


@pytest.mark.parametrize("values", [HUGE, TINY, ENDS, [-1e-200, 0, 1e-200]])
@pytest.mark.parametrize(
    "call",
    [
        lambda table, con: dbmine.smooth(table, "regression", against="odd", con=con),
        lambda table, con: dbmine.correlation(table, con=con),
        lambda table, con: dbmine.correlation(table.append_column("third", table["plain"]), con=con),
        lambda table, con: dbmine.anova(table, "odd", "plain", con=con),
        lambda table, con: dbmine.anova(table.append_column("same", [[1, 1, 1]]), "odd", "same", con=con),
    ],
)
def test_squares_beyond_a_double_are_refused(con, call, values):
    with pytest.raises(dbmine.DbmineError, match=r'"odd" has values too (large|small) to square'):
        call(beside_plain(values), con).fetchall()


@pytest.mark.parametrize(("unit", "against_unit"), [(1e-200, 1e-140), (1e-250, 1e100), (1e250, 1e-100), (1e250, 1e100)])
def test_a_slope_beyond_a_double_is_refused(con, unit, against_unit):
    table = pa.table({"x": np.arange(1, 4) * unit, "t": np.arange(1, 4) * against_unit})
    with pytest.raises(dbmine.DbmineError, match=r'"x" has values too .* for a line against "t"'):
        dbmine.smooth(table, "regression", against="t", con=con).fetchall()


def test_a_line_names_an_empty_against(con):
    fit_on = "SELECT 1 AS x, NULL::DOUBLE AS t"
    with pytest.raises(dbmine.DbmineError, match='no row with finite values of both "t" and "x"'):
        dbmine.smooth("SELECT 1 AS x, 1 AS t", "regression", against="t", fit_on=fit_on, con=con).fetchall()


def test_a_quantile_between_the_ends_of_the_range():
    job = SimpleNamespace(free_memory=1 << 20, threads=1)
    found = Distribution(job, [pa.array([-1.7e308, 1.7e308])], 2).quantiles([0, 0.25, 0.5, 0.75, 1])
    assert found.tolist() == pytest.approx([-1.7e308, -0.85e308, 0, 0.85e308, 1.7e308])
