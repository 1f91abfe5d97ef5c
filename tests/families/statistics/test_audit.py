import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dbmine
from tests.support import DATA, ROOT, needs_data


def audited(source, **options):
    source = pa.table(source) if isinstance(source, dict) else source
    return {(row[0], row[1]): (row[2], row[3]) for row in dbmine.audit(source, **options).fetchall()}


def of_column(values, finding, **options):
    return audited({"x": values}, **options).get(("x", finding))


@needs_data
@pytest.mark.parametrize("name", ["iris", "glass", "vote", "labor", "credit-g", "weather-numeric", "contact-lenses"])
def test_a_clean_table_has_only_the_duplicates_that_pandas_sees(name):
    path = DATA / "tables" / f"{name}.csv"
    repeats = pd.read_csv(path).duplicated().sum()
    found = {key: count for key, (count, _) in audited(path).items()}
    assert found == ({(None, "duplicate_rows"): repeats} if repeats else {})


@needs_data
def test_finds_the_known_faults_of_real_tables():
    path = DATA / "tables" / "diabetes.csv"
    zeros = (pd.read_csv(path)[["plas", "pres", "skin", "insu", "mass"]] == 0).sum()
    assert {key: count for key, (count, _) in audited(path).items()} == {
        (name, "disguised_missing"): count for name, count in zeros.items()
    }
    adult = audited(DATA / "tables" / "adult-train.csv.gz")
    assert {finding for _, finding in adult} == {"redundant", "disguised_missing", "duplicate_rows"}
    assert [examples for (name, _), (_, examples) in adult.items() if name] == [["education"], ["99999"]]


def test_rules_agree_with_pandas():
    chance = np.random.default_rng(0)
    n = pd.Series(chance.integers(0, 200_000, 150_000)).astype(float).mask(chance.random(150_000) < 0.1)
    frame = pd.DataFrame({"n": n, "s": "k" + n.astype("string")})
    found = audited(frame, unique_columns=["s"], not_null=["n", "s"], consecutive=["n"])
    skipped = sorted(set(range(int(n.min()), int(n.max()))) - set(n.dropna()))
    assert found["n", "not_consecutive"] == (len(skipped), [str(value) for value in skipped[:5]])
    for name, x in frame.items():
        tally = x.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        assert found[name, "not_unique"] == (x.count() - x.nunique(), [str(value) for value in tally.index[:5]])
        assert found[name, "null"] == (x.isna().sum(), [])
    assert found[None, "duplicate_rows"][0] == frame.duplicated().sum()


def test_rules_are_exact_on_huge_integers_and_spell_dates():
    source = """SELECT 4611686018427387904 + n AS big, 1e30::HUGEINT + n AS huge, DATE '2024-02-28' + n AS day
        FROM unnest([0, 2, 3]) AS t(n)"""
    assert audited(source, consecutive=["big", "day"], unique_columns=["huge"]) == {
        ("big", "not_consecutive"): (1, [str(2**62 + 1)]),
        ("day", "not_consecutive"): (1, ["2024-02-29"]),
    }


@pytest.mark.parametrize(("values", "message"), [(["a"], '"x" is VARCHAR'), ([0.5], '"x" has values that are not')])
def test_only_whole_numbers_are_consecutive(values, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        audited({"x": values}, consecutive=["x"])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["red", "N/A", "N/A", " ", "?", None], (4, ["N/A", " ", "?"])),
        (["DE", "US", "NA"], None),
        (["+", "-"], None),
        ([*range(20, 60), 999, -1, -1], (3, ["-1", "999"])),
        ([*range(20, 60), -999, -99], (2, ["-999", "-99"])),
        ([1, 2, 3, 4, 5, 99], (1, ["99"])),
        ([*range(100), 0, 99], None),
        ([-1, -1, 0, 1], None),
        ([0] * 50 + [*range(100, 120)], None),
        (np.array(["1900-01-01", "2020-01-01", "2020-02-01", "2020-03-01"], "datetime64[D]"), (1, ["1900-01-01"])),
    ],
)
def test_disguised_missing_values(values, expected):
    assert of_column(values, "disguised_missing") == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            ["New York"] * 3 + ["new york", "new york", "New-York", " New  York"],
            (4, ["new york", " New  York", "New-York"]),
        ),
        (["Zürich", "Zürich", "Zurich", "USA", "USA", "U.S.A."], (2, ["U.S.A.", "Zurich"])),
        (["oak", "Oak"], (1, ["oak"])),
        (["premium"] * 40 + ["premuim", "Premium"], (2, ["Premium", "premuim"])),
        (["A", "A-", "A+", "1.5", "15", "-15", "काल", "कुल"], None),
        (["grade A"] * 40 + ["grade B"] + ["Zambia"] * 40 + ["Gambia"] + ["type II"] * 40 + ["type III"], None),
    ],
)
def test_variant_spellings(values, expected):
    assert of_column(values, "variant_spelling") == expected


def test_nan_and_null_make_the_same_row(tmp_path):
    table = pa.table({"id": [1, 2, 3, 4], "x": [None, math.nan, 0.0, -0.0], "tags": [[1], [1], [2], [2]]})
    pq.write_table(table, tmp_path / "t.parquet")
    assert audited(tmp_path / "t.parquet") == {}
    assert audited(tmp_path / "t.parquet", exclude=["id"])[None, "duplicate_rows"][0] == 2


def test_redundant_columns():
    chance = np.random.default_rng(0)
    celsius, codes, noise = chance.normal(15, 8, 300), chance.integers(0, 4, 300), chance.normal(size=(2, 300))
    noise[:, 0] = 1e6
    names = [f"n{n}" for n in range(300)]
    table = {
        "gapped": np.where(codes == 0, np.nan, 1.7e9 - celsius),
        "celsius": celsius,
        "fahrenheit": (celsius * 1.8 + 32).round(),
        "code": codes,
        "label": np.array(["d", "a", "c", "b"])[codes],
        "shuffled": chance.permutation(codes),
        "id": range(300),
        "name": names,
        "again": names,
        "fixed": [0.1] * 300,
        "void": pa.nulls(300, pa.string()),
        "far": noise[0],
        "also far": noise[1],
    }
    expected = {"gapped": ["celsius"], "fahrenheit": ["celsius"], "label": ["code"], "again": ["name"]}
    expected |= {"fixed": ["0.1"], "void": []}
    assert audited(table) == {(name, "redundant"): (300, examples) for name, examples in expected.items()}
    assert ("fahrenheit", "redundant") not in audited(table, min_correlation=1)


def test_repeated_rows_do_not_make_keys_redundant():
    assert ("spend", "redundant") not in audited(ROOT / "examples" / "signups.csv")
    twice = {"id": [*range(50)] * 2, "name": [f"n{n}" for n in range(50)] * 2}
    assert set(audited(twice)) == {(None, "duplicate_rows")}
    assert audited({"code": [1, 2] * 20, "label": ["a", "b"] * 20})["label", "redundant"] == (40, ["code"])


@pytest.mark.parametrize("categorical", [None, ["a", "b"]])
@pytest.mark.parametrize(
    ("sql_type", "values"),
    [
        ("INTERVAL", ["1 day", "1 month"]),
        ("HUGEINT", ["0", "-1"]),
        ("HUGEINT", [str(2**100), str(2**100 + 1)]),
        ("DECIMAL(20,2)", ["0.00", "-0.01"]),
        ("HUGEINT[]", ["[0]", "[-1]"]),
    ],
)
def test_values_with_one_hash_stay_different(sql_type, values, categorical):
    pairs = f"SELECT {values}[range % 2 + 1]::{sql_type} AS a, {values}[2 - range % 2]::{sql_type} AS b FROM range"
    details = {row[1]: row[4] for row in dbmine.audit(f"{pairs}(30)", categorical=categorical).fetchall()}
    assert details["redundant"] == 'matches "a" one to one'
    assert audited(f"{pairs}(2)", categorical=categorical) == {}
    assert audited(f"{pairs}(3)", categorical=categorical)[None, "duplicate_rows"][0] == 1
