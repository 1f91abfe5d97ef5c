import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

import dbmine
from tests.naive import bins as naive
from tests.support import DATA, needs_data, rows


def gains(con, source, target="y", **options):
    """By column: gain, split_info, gain_ratio, gini and threshold."""
    return {name: rest for name, *rest in dbmine.gain_ratio(source, target, con=con, **options).fetchall()}


@needs_data
def test_the_worked_example(con):
    path = DATA / "tables" / "buys-computer.csv"
    found = gains(con, path, "buys_computer")
    expected = {"age": 0.2467, "student": 0.1518, "credit_rating": 0.0481, "income": 0.0292}
    assert list(found) == list(expected)
    assert {name: row[0] for name, row in found.items()} == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("a", "b", "threshold"), [("Oak", "oak", None), (1.0, 2.0, 1), (-math.inf, math.inf, -math.inf)]
)
def test_missing_values_count_as_in_c45(con, a, b, threshold):
    source = pa.table({"x": [a, a, b, b, None, None, a], "y": ["yes", "yes", "no", "no", "yes", "no", None]})
    assert gains(con, source)["x"] == pytest.approx([2 / 3, math.log2(3), 2 / 3 / math.log2(3), 0, threshold])


@needs_data
@pytest.mark.parametrize(
    ("name", "target"), [("credit-g", None), ("labor", None), ("glass", None), ("titanic", "Survived")]
)
def test_equals_scikit_learn(con, name, target):
    frame = pd.read_csv(DATA / "tables" / f"{name}.csv")
    target = target or frame.columns[-1]
    found = gains(con, frame, target)
    assert len(found) == frame.shape[1] - 1
    for column, (gain, split_info, _, gini, threshold) in found.items():
        known = frame.dropna(subset=column)
        branches, share = known[column], len(known) / len(frame)
        if threshold is not None:
            tree = DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(known[[column]], known[target]).tree_
            left = tree.n_node_samples[1:] @ tree.impurity[1:] / len(known)
            assert gain == pytest.approx(share * (tree.impurity[0] - left))
            branches = branches <= threshold
        assert gain == pytest.approx(share * mutual_info_score(branches, known[target]) / math.log(2), abs=1e-12)
        assert split_info == pytest.approx(naive.entropy([*branches, *[None] * (len(frame) - len(known))]))
        table = pd.crosstab(branches, known[target]).to_numpy()
        assert gini == pytest.approx(1 - (table**2 / table.sum(1, keepdims=True)).sum() / len(known))


@pytest.mark.parametrize("seed", range(30))
def test_the_threshold_is_the_lowest_of_the_best(con, seed):
    chance = np.random.default_rng(seed)
    size = int(chance.integers(8, 500))
    values = chance.integers(0, [4, 30, 1000][seed % 3], size) * [1e-12, 1][seed % 2] + [0, 1.7e9][seed % 2]
    classes = chance.integers(0, 2 + seed % 5, size) * (chance.random(size) < 0.9)
    value, bits = naive.best_threshold(list(zip(values.tolist(), classes.tolist(), strict=True)))
    gain, *_, threshold = gains(con, pa.table({"x": values, "y": classes}))["x"]
    assert threshold == value
    assert gain == pytest.approx(naive.entropy(classes.tolist()) - bits)


def test_constant_and_empty_columns_gain_nothing(con):
    source = "SELECT 1 AS a, 'k' AS b, 'nan'::DOUBLE AS c, NULL::VARCHAR AS d, range % 2 AS y FROM range(4)"
    constant, empty = [0, 0, 0, 0.5, None], [0, 0, 0, None, None]
    assert list(gains(con, source).items()) == [("a", constant), ("b", constant), ("c", empty), ("d", empty)]
    assert gains(con, source, "c") == {}
    assert gains(con, source, "a")["y"] == [0, 1, 0, 0, 0]


def test_many_categories_score_as_each_does_alone(con):
    levels = np.array(["a", "b", "", None])
    frame = pd.DataFrame(np.random.default_rng(0).choice(levels, (60, 21))).add_prefix("c")
    together = gains(con, frame, "c0")
    for name in ("c1", "c10", "c20"):
        assert together[name] == gains(con, frame, "c0", columns=[name])[name]


def test_categorical_overrides_the_type(con):
    source = "SELECT range AS x, range % 2 AS y FROM range(8)"
    assert gains(con, source, categorical=["x"])["x"] == pytest.approx([1, 3, 1 / 3, 0, None])


def test_spilling_changes_nothing(con, tmp_path):
    con.execute(f"""SET temp_directory = '{tmp_path}'; SET threads = 2;
        CREATE VIEW t AS SELECT if(range % 99 = 0, 'inf'::DOUBLE, hash(range) % 100000) AS x,
            nullif((x + hash(range, 1) % 50000 > 90000)::INTEGER + (range % 50 = 0)::INTEGER, 2) AS y
        FROM range(700000)""")
    expected = rows(con, "FROM dbmine.gain_ratio('t', 'y')")
    con.execute("SET memory_limit = '32MB'")
    assert rows(con, "FROM dbmine.gain_ratio('t', 'y')") == expected


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("x", {}, '"x" has more than 1,000 classes'),
        ("y", {"columns": ["z"]}, 'column "z" is .* numbers or categories'),
        ("y", {"exclude": ["x"]}, "no column is left"),
    ],
)
def test_refusals(con, target, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        gains(con, "SELECT range AS x, true AS y, [1] AS z FROM range(2000)", target, **options)
