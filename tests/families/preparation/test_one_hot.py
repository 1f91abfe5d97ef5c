import json
import math

import pandas as pd
import pyarrow as pa
import pytest

import dbmine
from dbmine.cli.main import main
from tests.support import DATA, needs_data, rows


def encoded(values, **options):
    return dbmine.one_hot(pa.table({"x": values}), **options).to_arrow_table().to_pydict()


@needs_data
@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("name", ["credit-g", "labor"])
def test_equals_pandas_by_enum_and_by_argument(con, name, drop_first):
    frame = pd.read_csv(DATA / "tables" / f"{name}.csv")
    levels = {column: sorted(frame[column].dropna().unique()) for column in frame.select_dtypes(exclude="number")}
    expected = pd.get_dummies(frame, drop_first=drop_first, dtype="int8")
    for source, given in ((frame, levels), (frame.astype(dict.fromkeys(levels, "category")), None)):
        found = dbmine.one_hot(source, levels=given, drop_first=drop_first, con=con).df()
        pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_levels_that_differ_by_case_get_columns_of_their_own():
    found = encoded(["oak", "Oak", "oak_2", None], levels={"x": ["Oak", "oak", "oak_2"]})
    assert found == {"x_Oak": [0, 1, 0, 0], "x_oak_3": [1, 0, 0, 0], "x_oak_2": [0, 0, 1, 0]}


def test_an_enum_gives_its_declared_levels_however_they_are_spelt(con):
    result = dbmine.one_hot("""SELECT 'a"b'::ENUM('it''s, (', 'a"b', '') AS x, true AS y""", con=con)
    assert result.columns == ["x_it's, (", 'x_a"b', "x_", "y_false", "y_true"]
    assert result.fetchall() == [(0, 1, 0, 0, 1)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, {"x_a": [1, 0, 0]}),
        ({"missing": "null"}, {"x_a": [1, 0, None]}),
        ({"missing": "column", "unseen": "column"}, {"x_a": [1, 0, 0], "x_other": [0, 1, 0], "x_missing": [0, 0, 1]}),
        ({"keep": True, "prefix": "is_"}, {"x": ["a", "z", None], "is_x_a": [1, 0, 0]}),
    ],
)
def test_missing_and_unseen_values(options, expected):
    assert encoded(["a", "z", None], levels={"X": ["a"]}, **options) == expected


def test_numbers_match_by_value():
    assert encoded([1.0, 2.5, math.nan], levels={"x": [1]}, missing="null") == {"x_1": [1, 0, None]}
    assert encoded([2, 3], levels={"x": [2.0, 2.5]}) == {"x_2.0": [1, 0], "x_2.5": [0, 0]}
    assert encoded([2**60, 2**60 + 1], levels={"x": [2**60]}) == {f"x_{2**60}": [1, 0]}


def test_fit_on_gives_the_other_sources_columns(con):
    found = encoded(["b", "c"], fit_on="SELECT NULL::ENUM('a', 'b') AS x", con=con)
    assert found == {"x_a": [0, 0], "x_b": [1, 0]}


def test_the_advice_on_enums_works(shop):
    with pytest.raises(dbmine.DbmineError, match=r'levels of column "region".*CREATE TYPE') as refusal:
        dbmine.one_hot("customers", columns=["region"], con=shop)
    shop.execute(str(refusal.value).split("made by ")[1].replace("...", "customers"))
    result = dbmine.one_hot("SELECT region::region_level AS r FROM customers", con=shop)
    assert result.columns == ["r_east", "r_north", "r_south", "r_west"]


def test_levels_may_be_a_map_or_json_on_the_command_line(con, capsys):
    assert rows(con, "FROM dbmine.one_hot('SELECT 2 AS x', levels := MAP {'x': [1, 2]})") == [(0, 1)]
    main(["one_hot", "SELECT 2 AS x", "--levels", json.dumps({"x": [1, 2]}), "--format", "csv"])
    assert capsys.readouterr().out.split() == ["x_1,x_2", "0,1"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("SELECT 'a' AS x, true AS y", {}, 'the levels of column "x"'),
        ("SELECT 'a'::ENUM('a') AS x", {"drop_first": True}, '"x" has one level'),
        ("SELECT 'u' AS x", {"levels": {"x": ["u"]}, "drop_first": True}, '"x" has one level'),
        ("SELECT 1 AS x", {}, "no column with levels"),
        ("SELECT true AS x, 1 AS X_true", {}, '"X_true" has the name of a result column; set prefix'),
        ("SELECT 'z' AS x", {"levels": {"x": ["a"]}, "unseen": "error"}, "\"x\" has the value 'z'"),
        ("SELECT 1 AS x", {"levels": {"x": ["a"]}}, "'a' is no value for column \"x\""),
    ],
)
def test_refusals_name_the_cause(con, source, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.one_hot(source, con=con, **options)
