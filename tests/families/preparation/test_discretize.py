import datetime
import itertools
import math
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.cluster import KMeans

import dbmine
from tests.naive import bins as naive
from tests.support import DATA, needs_data, rows

METHODS = {"width": {}, "frequency": {}, "kmeans": {}, "entropy": {"target": "y"}, "chimerge": {"target": "y"}}


def table(values, classes=None):
    return pa.table({"x": pa.array(values, pa.float64()), "y": ["a"] * len(values) if classes is None else classes})


def binned(con, source, method="width", labels="index", **options):
    found = dbmine.discretize(source, method, labels=labels, con=con, **METHODS[method], **options)
    return found.to_arrow_table()["x"].to_pylist()


def cuts(con, source, method, **options):
    found = dbmine.discretize(source, method, output="bins", con=con, **METHODS[method], **options)
    return found.df()["lower"].tolist()[1:]


def within(values, bins):
    return pd.Series(values).groupby(bins).transform(lambda part: (part - part.mean()) ** 2).sum()


@pytest.mark.parametrize("kind", ["DOUBLE", "FLOAT", "DECIMAL(4, 2)"])
def test_a_value_on_an_edge_begins_its_bin(con, kind):
    source = f"SELECT unnest([0, 0.3, 0.6, 0.7, 1])::{kind} AS x"
    assert binned(con, source, bins=10) == [0, 3, 6, 7, 9]
    assert binned(con, source, bins=10, labels="interval")[3:] == ["7: [0.7, 0.8)", "9: [0.9, inf]"]


def test_ties_stay_together(con):
    assert binned(con, table([0] * 7 + [4, 9]), "frequency", bins=3) == [0] * 7 + [1, 2]


def test_the_bins_of_the_worked_example(con):
    source = table([3, 6, 12, 22, 24, 26, 27, 30, 30, math.inf, None])
    assert dbmine.discretize(source, "frequency", bins=3, output="bins", con=con).fetchall() == [
        ("x", 0, "0: [-inf, 22)", 3, 22, 3, 7),
        ("x", 1, "1: [22, 27)", 22, 27, 3, 24),
        ("x", 2, "2: [27, inf]", 27, 30, 4, 29),
    ]


@pytest.mark.parametrize("bins", [1, 8, 1000])
def test_equals_pandas(con, bins):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(2000, 3)), columns=["x", "v", "w"])
    assert binned(con, frame, bins=bins) == pd.cut(frame.x, bins, labels=False, right=False).tolist()
    assert binned(con, frame, "frequency", bins=bins) == pd.qcut(frame.x, bins, labels=False).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_kmeans_is_the_optimum(con, seed):
    values = np.random.default_rng(seed).geometric(0.15, 16) + 0.0
    values[0] = [values[0], 1e13, -1e13][seed % 3]
    splits = itertools.combinations(np.unique(values)[1:], 3)
    groups = [np.searchsorted(split, values, "right") for split in splits]
    least = min(sum(values[group == at].var() * (group == at).sum() for at in range(4)) for group in groups)
    assert within(values, np.array(binned(con, table(values), "kmeans", bins=4))) == pytest.approx(least)


def test_kmeans_of_many_values_is_settled_and_no_worse_than_scikit_learn(con):
    values = np.random.default_rng(0).lognormal(0, 1.5, 30_000)
    found = np.array(binned(con, table(values), "kmeans", bins=6))
    means = pd.Series(values).groupby(found).mean().to_numpy()
    assert (abs(values[:, None] - means).argmin(1) == found).all()
    assert within(values, found) <= KMeans(6, n_init=3, random_state=0).fit(values[:, None]).inertia_ * 1.0001


@needs_data
def test_entropy_gives_the_published_cuts_of_iris(con):
    found = dbmine.discretize(DATA / "tables" / "iris.csv", "entropy", target="class", output="bins", con=con).df()
    assert found[found.bin > 0].lower.tolist() == [5.55, 6.15, 2.95, 3.35, 2.45, 4.75, 0.8, 1.75]


@pytest.mark.parametrize("seed", range(15))
def test_supervised_cuts_equal_the_naive_ones(con, seed):
    chance = np.random.default_rng(seed)
    values = chance.integers(0, [12, 40, 70][seed % 3], 200).tolist()
    classes = [str((x // 5 + (chance.random() < 0.2)) % (2 + seed % 4)) for x in values]
    pairs, source = list(zip(values, classes, strict=True)), table([*values, 3.5, None], [*classes, None, "0"])
    assert cuts(con, source, "entropy") == naive.mdl_cuts(pairs)
    most, level = [(4, 0.05), (100, 0.01)][seed % 2]
    assert cuts(con, source, "chimerge", bins=most, significance=level) == naive.chimerge_cuts(pairs, most, level)


def test_entropy_may_find_any_number_of_bins(con):
    classes = [n // 50 for n in range(2000)]
    assert binned(con, table(range(2000), classes), "entropy") == classes


def test_a_limit_on_entropy_keeps_the_splits_that_gain_most(con):
    source = table(range(300), ["a"] * 20 + ["b"] * 130 + ["c"] * 100 + ["d"] * 50)
    assert cuts(con, source, "entropy") == [19.5, 149.5, 249.5]
    assert cuts(con, source, "entropy", bins=3) == [149.5, 249.5]


@pytest.mark.parametrize("method", METHODS)
def test_labels_are_true_of_values_beyond_the_fitted_ones(con, method):
    train = table(np.arange(240) / 7, [str(n // 20) for n in range(240)])
    values = [-math.inf, -5, *(np.arange(240) / 7), 1e9, math.inf]
    labels = binned(con, pa.table({"x": values}), method, "interval", bins=12, fit_on=train)
    assert labels == sorted(labels)
    assert len(set(labels)) == 12
    assert labels[2:-2] == binned(con, train, method, "interval", bins=12)
    for value, label in zip(values, labels, strict=True):
        lower, upper, bracket = re.fullmatch(r"\d\d: \[(.+), (.+)([])])", label).groups()
        assert float(lower) <= value
        assert value < float(upper) or (value == float(upper) and bracket == "]")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.1, 0.1, None, math.nan, math.inf], [0, 0, None, None, 0]),
        ([None, None], [None, None]),
        ([-math.inf, math.inf], [0, 0]),
        ([], []),
    ],
)
def test_columns_without_spread(con, method, values, expected):
    classes = pa.array(list("ababa")[: len(values)], pa.string())
    assert binned(con, table(values, classes), method) == expected


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "shift"), [(1e-300, 0), (1, 1.7e9), (1e306, 0)])
def test_units_and_offsets_change_nothing(con, method, scale, shift):
    values = np.array([*range(-100, -90), *range(90, 100)]) * scale + shift
    assert binned(con, table(values, ["Oak"] * 10 + ["oak"] * 10), method, bins=2) == [0] * 10 + [1] * 10


def test_times_are_labelled_as_times(con):
    days = "SELECT unnest(['2020-01-01', '2020-01-04', 'infinity', '-infinity', NULL])::DATE AS x"
    early, late = "0: [-inf, 2020-01-03)", "1: [2020-01-03, inf]"
    assert binned(con, days, labels="interval", bins=2) == [early, late, late, early, None]
    times = pa.table({"x": [datetime.datetime(1969, 1, 1), datetime.datetime(1969, 1, 1, 0, 0, 20)]})
    assert binned(con, times, labels="interval", bins=2)[0] == "0: [-inf, 1969-01-01 00:00:10)"


@pytest.mark.parametrize("method", METHODS)
def test_spilling_changes_nothing(con, tmp_path, method):
    con.execute(f"""SET temp_directory = '{tmp_path}'; SET threads = 2;
        COPY (SELECT (hash(range) % {2000 if method == "chimerge" else 10**6})::DOUBLE AS x,
            (x + hash(range, 1) % 900 > 1400) <> (x > 700000) AS y FROM range(900000)) TO '{tmp_path}/t.parquet'""")
    target = ", target := 'y'" if METHODS[method] else ""
    call = f"FROM dbmine.discretize('{tmp_path}/t.parquet', '{method}'{target}, output := 'bins')"
    expected = rows(con, call)
    con.execute("SET memory_limit = '32MB'")
    assert rows(con, call) == expected
    assert len(expected) > 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "entropy"}, "needs target"),
        ({"target": "y"}, "target goes with"),
        ({"significance": 0.1}, "significance goes with"),
        ({"method": "entropy", "target": "yy"}, 'no column "yy"'),
        ({"columns": ["y"]}, 'column "y" .* numbers are needed'),
        ({"fit_on": table([None])}, 'no finite value of "x"'),
        ({"method": "entropy", "target": "y"}, '"y" has more than 1,000 classes'),
    ],
)
def test_refusals(con, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.discretize(table(range(1001), list(map(str, range(1001)))), con=con, **options).fetchall()


@pytest.mark.parametrize(("kind", "fitted_kind"), [("FLOAT", "DOUBLE"), ("DOUBLE", "FLOAT"), ("FLOAT", "INTEGER")])
def test_a_value_on_an_edge_begins_its_bin_whatever_the_type_of_fit_on(con, kind, fitted_kind):
    source, fit_on = f"SELECT unnest([0.1, 0.3, 0.7])::{kind} AS x", f"SELECT unnest([0, 1])::{fitted_kind} AS x"
    found = dbmine.discretize(source, "width", bins=10, fit_on=fit_on, con=con).fetchall()
    assert found == [("1: [0.1, 0.2)",), ("3: [0.3, 0.4)",), ("7: [0.7, 0.8)",)]
