"""What holds for each of the outlier methods."""

import functools

import numpy as np
import pyarrow as pa
import pytest

import dbmine
from tests.families.outliers.screened import normal, screened
from tests.support import DATA, needs_data

METHODS = {
    **{name: ("statistical_outliers", {"method": name}) for name in ("iqr", "zscore", "grubbs", "mahalanobis")},
    **{
        name: (name, {}) for name in ("isolation_forest", "deviation_outliers", "cluster_outliers", "distance_outliers")
    },
    "lof": ("lof", {"k": 5}),
}


@pytest.fixture(params=METHODS)
def screen(con, request):
    function, options = METHODS[request.param]
    return functools.partial(screened, con, function, **options)


def planted():
    values = normal(400, 3)
    values[7, 1] = 40
    return values


def test_a_gross_value_is_flagged_first_and_named(screen):
    found = screen(planted())
    assert (found.scores.argmax(), 7 in found.flagged, len(found.flagged) <= 12) == (7, True, True)
    assert found.reasons[found.flagged.index(7)].split(": ")[-1].startswith("x1 = 40 ")


def test_top_flags_just_so_many(screen):
    found = screen(planted(), top=30)
    assert found.flagged == sorted(np.argsort(-found.scores, kind="stable")[:30])
    assert len(screen(planted(), top=1000).flagged) == 400
    assert screen([*normal(99), 99, 99], top=1).flagged == [99]


def test_the_order_of_the_rows_changes_nothing(screen):
    options = {"k": 2} if "cluster_outliers" in screen.args else {}  # k-means has many optima in one cloud
    values = planted() + np.arange(400)[:, None] % 2 * 30
    assert screen(values[::-1], **options).scores[::-1] == pytest.approx(screen(values, **options).scores)


@pytest.mark.parametrize(("unit", "offset"), [(1, 1.7e9), (1e-200, 0), (1e200, 0)])
def test_units_and_offsets_do_not_hide_it(screen, unit, offset):
    found = screen(planted() * [1, unit, 1] + [0, offset, 0])
    assert found.scores[7] == found.scores.max() == pytest.approx(screen(planted()).scores[7], rel=0.1)


def test_new_rows_are_judged_by_the_history_alone(screen):
    new, history = np.array([[0, 0, 0], *[[30, -30, 30]] * 20]), normal(400, 3)
    found = screen(new, fit_on=history)
    assert found.flagged == list(range(1, 21))
    assert screen(new[:2], fit_on=history).scores == pytest.approx(found.scores[:2])


def test_equal_rows_are_no_outliers(screen):
    if "lof" in screen.args:
        with pytest.raises(Exception, match=r"dbmine\.lof: .*distinct"):
            screen(np.full((20, 2), 0.1))
    else:
        found = screen(np.full((20, 2), 0.1))
        assert (found.flagged, len(set(found.scores))) == ([], 1)


def test_gaps_are_passed_over(screen):
    values = planted()
    values[::3, 0], values[1::5, 2], values[9] = np.nan, np.nan, np.nan
    found = screen(values)
    assert (np.flatnonzero(np.isnan(found.scores)).tolist(), np.nanargmax(found.scores)) == ([9], 7)
    assert "missing" not in " ".join(found.reasons)


def test_a_group_with_too_little_history_gets_nulls(screen):
    history = pa.table({"who": ["old"] * 50 + ["young"], "x": normal(51)})
    found = screen(pa.table({"who": ["new", "old", "young"], "x": [50.0] * 3}), fit_on=history, group_by=["who"])
    assert (np.isnan(found.scores).tolist(), found.flagged) == ([True, False, True], [1])


@pytest.mark.parametrize(("values", "message"), [([1], "needs at least"), ([1, 2, 3, np.inf], "infinite value")])
def test_what_cannot_be_judged_is_refused(screen, values, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        screen(values)


@needs_data
@pytest.mark.parametrize(
    ("name", "exclude"), [("adult-test.csv.gz", []), ("titanic.csv", ["PassengerId", "Name", "Ticket", "Cabin"])]
)
def test_defaults_flag_a_few_rows(screen, name, exclude):
    found = screen(str(DATA / "tables" / name), exclude=exclude)
    assert 0 < len(found.flagged) <= 0.035 * len(found.scores)


@pytest.mark.parametrize(
    ("history", "message"), [([np.nan] * 9, "no row of fit_on"), (normal(9) * 1e-200, '"x0" has values too large')]
)
def test_a_history_that_cannot_judge_is_refused(screen, history, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        screen([1.0], fit_on=history)


@pytest.mark.parametrize(("count", "width"), [(7, 2), (30, 20), (2500, 20)])
def test_neither_few_rows_nor_many_columns_hide_a_gross_value(screen, count, width):
    values = normal(count, width)
    values[3, 1] = 1e6
    found = screen(values)
    assert "x1 = 1000000 " in found.reasons[found.flagged.index(3)]


def test_a_departure_from_a_constant_history_is_flagged_in_any_unit(screen):
    assert screen([[1e-5, 0], [5e-3, 0]], fit_on=normal(100, 2) * [0, 1] + [1e-5, 0]).flagged == [1]


def test_rows_that_lack_a_column_do_not_keep_its_outlier_company(screen):
    values = normal(300, 2)
    values[::3, 0], values[1::3, 1], values[1, 0] = np.nan, np.nan, 200
    found = screen(values)
    assert (1 in found.flagged, found.scores[1] > np.quantile(found.scores, 0.97)) == (True, True)


def test_a_row_whose_only_value_the_history_lacks_is_not_flagged(screen):
    assert screen([[np.nan, 3], [99, 3]], fit_on=normal(100, 2) * [1, np.nan]).flagged == [1]


def test_an_outlier_does_not_round_the_usual_range_away(con):
    minutes = "SELECT TIMESTAMP '2024-01-01' + to_minutes(if(i = 100, 9999999, i)) AS t FROM range(101) _(i)"
    (reason,) = screened(con, "statistical_outliers", minutes).reasons
    assert reason.endswith("(2024-01-01 00:25:00 to 2024-01-01 01:15:00)")


@pytest.mark.parametrize("function", ["lof", "cluster_outliers"])
def test_a_group_with_too_few_distinct_rows_gets_nulls(con, function):
    table = pa.table({"who": [None] * 9 + ["varied"] * 50, "x": [1.0] * 9 + list(normal(50))})
    found = screened(con, function, table, k=3, group_by=["who"])
    assert np.isnan(found.scores).tolist() == [True] * 9 + [False] * 50


def test_categories_do_not_mute_a_gross_value_for_lof(con):
    levels = np.random.default_rng(0).integers(0, 4, (5, 999)).astype(str)
    table = pa.table({"x": [1e6, *normal(998)], **{f"c{place}": own for place, own in enumerate(levels)}})
    assert screened(con, "lof", table).flagged[0] == 0


def test_the_forest_names_what_is_far_out_and_nothing_ordinary(con):
    history = pa.table({"land": ["a", "b"] * 200, "km": normal(400), "hour": normal(400, seed=1)})
    new = pa.table({"land": ["c"], "km": [9400.0], "hour": [1.4]})
    (reason,) = screened(con, "isolation_forest", new, fit_on=history).reasons
    assert [name in reason for name in ("land = c", "km = 9400", "hour")] == [True, True, False]


@pytest.mark.parametrize("ones", [0, 25])
def test_a_gross_value_in_a_sparse_column_is_flagged(screen, ones):
    values = np.hstack([np.zeros((1000, 2)), normal(1000, 20)])
    values[:ones, 0], values[100 : 100 + ones, 1], values[500, 0] = 1, 1, 1e6
    found = screen(values)
    assert "x0 = 1000000 " in (reason := found.reasons[found.flagged.index(500)])
    assert "e-" not in reason


def test_a_history_may_have_levels_that_an_enum_lacks(con):
    new, past = (
        "SELECT 'a'::ENUM('c', 'a') AS e, 9 AS x",
        "SELECT chr(97 + i::INT % 2) AS e, sin(i) AS x FROM range(50) _(i)",
    )
    found = screened(con, "lof", new, fit_on=past)
    assert found.scores == pytest.approx(screened(con, "lof", "SELECT 'a' AS e, 9 AS x", fit_on=past).scores)
    with pytest.raises(dbmine.DbmineError, match='lacks "b"; give both sources one type'):
        screened(con, "lof", new, fit_on=past, ordinal=["e"])


def test_a_float_is_shown_as_it_was_written(con):
    (reason,) = screened(con, "statistical_outliers", pa.table({"x": np.float32([*range(9), 77.7])})).reasons
    assert reason.startswith("x = 77.7 is")
