import itertools
import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import dbmine
from tests.support import DATA, needs_data


def intervals(values, **options):
    return dbmine.concept_hierarchy(pa.table({"x": pa.array(values, pa.float64())}), **options).df()


def edges(found):
    return [*found["lower"], found["upper"].iloc[-1]]


def test_the_textbooks_profits():
    found = intervals([-351_976, *np.linspace(-159_876, 1_838_761, 19), 4_700_896])
    top = found[found["level"] == 1]
    assert edges(top) == [-400_000, 0, 1_000_000, 2_000_000, 5_000_000]
    for concept, (start, step, parts) in zip(
        top["concept"], [(-4e5, 1e5, 4), (0, 2e5, 5), (1e6, 2e5, 5), (2e6, 1e6, 3)], strict=True
    ):
        assert edges(found[found["parent"] == concept]) == [start + step * n for n in range(parts + 1)]
    assert list(top["concept"])[::3] == ["[-400000, 0)", "[2000000, 5000000]"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 7], [0, 2, 5, 7]),
        ([0, 0.9], [0, 0.3, 0.6, 0.9]),
        ([0, 8e-12], [0, 2e-12, 4e-12, 6e-12, 8e-12]),
        ([1.7e9, 1.7e9 + 3], [1.7e9 + n for n in range(4)]),
        ([0.5, 10.4], [0, 5, 10, 10.4]),
    ],
)
def test_the_leading_digit_decides_the_parts(values, expected):
    assert edges(intervals(values, depth=1, trim=0)) == expected


@pytest.mark.parametrize("seed", range(12))
def test_each_level_parts_all_values_within_the_level_above(seed):
    chance = np.random.default_rng(seed)
    values = (chance.standard_t(2, 300).round(seed % 3) + chance.choice([0, 50, -1e6])) * 10.0 ** chance.integers(-9, 9)
    found = intervals(values, depth=3)
    for _, level in found.groupby("level"):
        assert list(level["count"]) == list(np.histogram(values, edges(level))[0])
        assert list(level["distinct_count"]) == list(np.histogram(np.unique(values), edges(level))[0])
        assert level["count"].sum() == len(values)
    for parent in found[found["level"] < 3].itertuples():
        children = edges(found[found["parent"] == parent.concept])
        assert (children[0], children[-1]) == (parent.lower, parent.upper)
        assert 4 <= len(children) <= 6


def test_constant_missing_and_infinite_values():
    assert intervals([0.1, 0.1, None, math.inf])[["concept", "count"]].to_numpy().tolist() == [["[0.1, 0.1]", 2]]
    assert intervals([None, math.nan]).empty
    assert edges(intervals([0] * 99 + [3], depth=1)) == [0, 1, 2, 3]
    assert list(intervals([1, np.nextafter(1, 2)]).groupby("level")["count"].sum()) == [2]
    with pytest.raises(dbmine.DbmineError, match='"x" has values too large'):
        intervals([-1.79e308, 1.79e308])


@needs_data
def test_categories_are_ordered_by_their_distinct_counts():
    path = DATA / "tables" / "titanic.csv"
    names = ["Ticket", "Pclass", "Embarked", "Sex", "Cabin"]
    counts = pd.read_csv(path)[names].nunique().sort_values(kind="stable")
    found = dbmine.concept_hierarchy(path, names, categorical=["Pclass"])
    assert found.select("parent, concept").fetchall() == list(itertools.pairwise([None, *counts.index]))
    assert list(found.df()["distinct_count"]) == list(counts)


def test_dates_are_not_cut():
    with pytest.raises(dbmine.DbmineError, match='"d" is DATE; name it in categorical'):
        dbmine.concept_hierarchy("SELECT current_date AS d", ["d"])
