import math
import re
import statistics

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dbmine
from tests.support import DATA, needs_data


def profiled(source, **options):
    return {row["column_name"]: row for row in dbmine.profile(source, **options).to_arrow_table().to_pylist()}


def of_values(values, sql_type, fields, **options):
    cells = ", ".join("NULL" if value is None else f"'{value}'" for value in values)
    row = profiled(f"SELECT unnest([{cells}])::{sql_type} AS x", **options)["x"]
    return [row[field] for field in fields.split()]


def assert_as_pandas(found, frame):
    assert list(found) == list(frame)
    for name, x in frame.items():
        row = found[name]
        expected = {"count": x.count(), "missing": x.isna().sum(), "distinct_count": x.nunique()}
        expected["mode_count"] = x.value_counts().max()
        if row["kind"] == "numeric":
            q1, median, q3 = x.quantile([0.25, 0.5, 0.75])
            reach = 1.5 * (q3 - q1) + 1e-12
            expected |= {"mean": x.mean(), "stddev": x.std(), "skewness": x.skew(), "min": x.min(), "max": x.max()}
            expected |= {"q1": q1, "median": median, "q3": q3, "outliers": ((x < q1 - reach) | (x > q3 + reach)).sum()}
            assert float(row["mode"]) == x.mode()[0]
        else:
            assert (row["mode"], row["min_text"], row["max_text"]) == (x.mode()[0], x.min(), x.max())
        assert {field: row[field] for field in expected} == pytest.approx(expected, rel=1e-9, abs=1e-12), name


@needs_data
@pytest.mark.parametrize("name", ["glass.csv", "titanic.csv", "labor.csv", "credit-g.csv", "adult-test.csv.gz"])
def test_equals_pandas(name):
    path = DATA / "tables" / name
    assert_as_pandas(profiled(path), pd.read_csv(path))


@needs_data
@pytest.mark.parametrize("name", ["NumAcc1", "NumAcc2", "NumAcc3", "NumAcc4", "Mavro", "Michelso"])
def test_as_many_certified_digits_as_numpy(name):
    text = (DATA / "nist" / f"{name}.dat").read_text()
    values = np.array(re.split(r"Data: *Y\s+-+", text)[-1].split(), float)
    row = profiled(pa.table({"y": values}))["y"]
    for field, label, peer in (
        ("mean", "Sample Mean", values.mean()),
        ("stddev", r"Sample Standard Deviation.*:", values.std(ddof=1)),
    ):
        certified = float(re.search(rf"{label}.*?(\d[\d.]*)", text)[1])
        ours, theirs = (-math.log10(max(abs(x / certified - 1), 1e-15)) for x in (row[field], peer))
        assert round(ours, 1) >= round(theirs, 1)


@pytest.mark.parametrize(("offset", "scale"), [(1.7e9, 1), (0, 1e-300), (0, 1e300), (-1e15, 8)])
def test_moments_survive_any_offset_and_scale(offset, scale):
    plain = np.random.default_rng(0).geometric(0.2, 500)
    values = (offset + scale * plain.astype(float)).tolist()
    row = profiled(pa.table({"x": values}))["x"]
    expected = [statistics.mean(values), statistics.stdev(values), pd.Series(plain).skew()]
    assert [row["mean"], row["stddev"], row["skewness"]] == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("values", "sql_type", "fields", "expected"),
    [
        ([2, 4, "nan", 6, None], "DOUBLE", "count missing median max", [3, 2, 4, 6]),
        ([0.1] * 3, "DOUBLE", "mean stddev skewness outliers", [0.1, 0, None, 0]),
        ([7], "INTEGER", "q1 stddev mode", [7, None, "7"]),
        ([None], "DOUBLE", "count missing distinct_count mean mode", [0, 1, 0, None, None]),
        ([1, 3, "inf", "inf", "-inf"], "DOUBLE", "count infinite distinct_count mean mode", [5, 3, 4, 2, "inf"]),
        (["-inf"], "FLOAT", "min max median outliers", [-math.inf, -math.inf, None, 1]),
        (["-0.0", 0, 0.1], "FLOAT", "distinct_count mode max_text", [2, "0.0", "0.1"]),
        ([-(2**31), 2**31 - 1, 2**31 - 1], "INTEGER", "stddev", [pytest.approx((2**32 - 1) / 3**0.5)]),
        ([-128, 127, 127], "TINYINT", "mean outliers", [42, 0]),
        ([2**62 + n for n in (0, 1, 2)], "BIGINT", "distinct_count stddev max_text", [3, 1, str(2**62 + 2)]),
        ([2**64 - 1, 2**64 - 2], "UBIGINT", "distinct_count mode", [2, str(2**64 - 2)]),
        ([10**30, 10**30 - 1], "HUGEINT", "distinct_count mode mean", [2, "9" * 30, 1e30]),
        ([-9, -10, 2], "DECIMAL(38, 2)", "mode max_text median", ["-10.00", "2.00", -9]),
        (["1234567890123456.78", "1234567890123456.79"], "DECIMAL(18, 2)", "mode", ["1234567890123456.78"]),
        ([0.1, 0.2], "DECIMAL(2, 1)", "mean median", [0.15, 0.15]),
        (["1970-01-03", "infinity", None], "DATE", "mean mode max_text missing", [172800, "1970-01-03", "infinity", 1]),
        (["1969-12-31 23:59:59.5"], "TIMESTAMP", "min mode", [-0.5, "1969-12-31 23:59:59.5"]),
        (["2024-01-01 00:00:00.000000001", "2024-01-01"], "TIMESTAMP_NS", "distinct_count", [2]),
        (["2024-01-01 00:00:00+00"], "TIMESTAMPTZ", "median", [1704067200]),
        (["Oak", "oak", None], "VARCHAR", "distinct_count missing mean", [2, 1, None]),
        ("bbaa", "VARCHAR", "mode mode_count", ["a", 2]),
        ("aabb", "ENUM('b', 'a')", "mode kind", ["a", "categorical"]),
        ([True, True, False], "BOOLEAN", "mode", ["true"]),
        (["[1]", "[1]", "[]"], "INTEGER[]", "kind distinct_count mode", ["list", 2, "[1]"]),
        (["12:00", None], "TIME", "kind missing mode", ["other", 1, "12:00:00"]),
    ],
)
def test_worked_values(values, sql_type, fields, expected):
    assert of_values(values, sql_type, fields) == expected


def test_numbers_can_be_categories():
    assert of_values([1, "nan"], "DOUBLE", "kind count mean", categorical=["x"]) == ["categorical", 1, None]


def test_files_are_read_whole_and_nan_is_missing(tmp_path):
    (tmp_path / "late.csv").write_text("sku,kg\n" + "42,2\n" * 30_000 + "0042,2.6\n")
    late = profiled(tmp_path / "late.csv")
    assert (late["kg"]["max"], late["sku"]["distinct_count"]) == (2.6, 2)
    (tmp_path / "gaps.csv").write_text("id,x\n1,9\n2,NA\n3,10\n4,\n5,2\n")
    pq.write_table(pa.table({"x": [9, 10, math.nan, 2]}), tmp_path / "gaps.parquet")
    for name in ("gaps.csv", "gaps.parquet"):
        row = profiled(tmp_path / name)["x"]
        assert (row["count"], row["mean"], row["median"], row["max"]) == (3, 7, 9, 10)


def test_an_empty_source_keeps_a_row_per_column():
    assert [row["count"] for row in profiled("SELECT 1 AS x, 'a' AS s LIMIT 0").values()] == [0, 0]


def test_columns_beyond_memory_give_the_same_answer(con, tmp_path):
    con.execute(f"""
        CREATE VIEW made AS SELECT sqrt(hash(range) % 900000) AS x, (hash(range) % 5000)::BIGINT AS n
        FROM range(1200000);
        COPY made TO '{tmp_path}/t.parquet';
        SET memory_limit = '40MB'; SET threads = 2; SET temp_directory = '{tmp_path}/spill'""")
    found = profiled(tmp_path / "t.parquet", con=con)
    assert (tmp_path / "spill").exists()
    assert_as_pandas(found, pd.read_parquet(tmp_path / "t.parquet"))


def test_several_columns_of_unique_text_spill(con, tmp_path):
    texts = ", ".join(f"md5('{name}' || range) AS {name}" for name in "abc")
    con.execute(f"""
        COPY (SELECT {texts} FROM range(500000)) TO '{tmp_path}/t.parquet';
        SET memory_limit = '100MB'; SET threads = 2; SET temp_directory = '{tmp_path}/spill'""")
    assert dbmine.profile(tmp_path / "t.parquet", con=con).select("distinct_count").fetchall() == [(500_000,)] * 3


def test_wide_numbers_are_ordered_as_numbers(con):
    source = "SELECT unnest([-21, -12, -3, 100, 9, 20])::HUGEINT AS x"
    assert dbmine.profile(source, con=con).select("mode, min_text, max_text").fetchall() == [("-21", "-21", "100")]
