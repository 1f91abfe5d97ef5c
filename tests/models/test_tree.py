"""The tree form, on fitted trees and on shapes that C4.5 does not grow."""

import numpy as np
import pytest

from tests.contract.examples import outcome, same
from tests.support import rows

TRAIN = "SELECT range % 7 AS x, 'abc'[range % 3 + 1] AS c, range % 2 = 0 AS y, range / 2 AS amount FROM range(30)"
SCORED = "SELECT x, c FROM unnest([0, 5, NULL]) AS a(x), unnest(['a', 'b', 'c', 'new']) AS b(c) ORDER BY ALL"
# c in {a, c}: (x <= 3, x > 3); c = b
SHARED = {
    "features": [1, 0, -1, -1, -1],
    "thresholds": [0, 3, 0, 0, 0],
    "branches": [2, 2, 0, 0, 0],
    "routes": [0, 1, 0],
}
CLASSES = {"counts": [5, 5, 4, 4, 1, 1, 4, 0, 0, 4], "means": [], "class_weights": [1, 1]}


def plant(con, parameters, target="y"):
    """Make `model` a tree with these arrays."""
    con.execute(f"CREATE OR REPLACE TABLE train AS {TRAIN}; CREATE OR REPLACE TABLE test AS {SCORED}")
    learner, class_counts = ("c45", [5, 5]) if target == "y" else ("linear_regression", [])
    parameters = parameters | {"class_counts": class_counts, "is_float": [0]}
    con.execute(
        f"""CREATE OR REPLACE TABLE model AS SELECT * REPLACE ('tree' AS form, map(?, ?::DOUBLE[][]) AS parameters)
        FROM dbmine.{learner}('train', '{target}', columns := ['x', 'c'])""",
        [list(parameters), [list(map(float, values)) for values in parameters.values()]],
    )


def assert_sql_scores_alike(con):
    ((expression, score),) = rows(con, "FROM dbmine.to_sql('model')")
    expected = rows(con, f"SELECT prediction, {'score' if score else 'NULL'} FROM dbmine.predict('model', 'test')")
    assert same(rows(con, f"SELECT {expression}, {score or 'NULL'} FROM test"), expected)
    return expression


def test_levels_may_share_a_branch(con):
    plant(con, SHARED | CLASSES)
    scored = rows(con, "SELECT score, reason FROM dbmine.predict('model', 'test', explain := true)")
    assert [score for score, _ in scored] == pytest.approx([0, 0.5, 0, 0.1, 1, 0.5, 1, 0.9, 0.5, 0.5, 0.5, 0.5])
    assert scored[2][1] == "c in {a, c}, x <= 3"
    assert scored[8][1] == "c in {a, c}, x is missing, so its branches are blended"
    assert rows(con, "FROM dbmine.importance('model')") == [("x", 1), ("c", 0)]
    (condition,), *_ = rows(con, "SELECT condition FROM dbmine.rules('model')")
    assert condition == "\"c\" IN ('a', 'c') AND \"x\" <= 3"
    assert_sql_scores_alike(con)


def test_leaves_may_hold_means(con):
    plant(con, SHARED | {"counts": [10, 8, 2, 4, 4], "means": [4, 2, 12, 1, 3], "class_weights": [1]}, "amount")
    found = rows(con, "SELECT prediction FROM dbmine.predict('model', 'test')")
    assert np.ravel(found) == pytest.approx([1, 12, 1, 3.2, 3, 12, 3, 4.8, 2, 12, 2, 4])
    assert dict(rows(con, "FROM dbmine.importance('model')")) == pytest.approx({"c": 160 / 168, "x": 8 / 168})
    assert_sql_scores_alike(con)


@pytest.mark.parametrize(
    "change",
    [
        {"features": [1, -1, -1, 0, -1], "branches": [2, 0, 0, 2, 0]},  # a node that is its own child
        {"features": [1, 0, 0, -1, -1], "branches": [2, 2, 2, 0, 0]},
        {"features": [1, 0, -1, -1, -1], "branches": [3, 1, 0, 0, 0]},
        {"features": [1, -1, -1, -1, -1]},
        {"features": [2, 0, -1, -1, -1]},
        {"routes": [0, 2, 0]},
        {"routes": [0, 0, 0]},
        {"routes": [0, 1]},
        {"thresholds": [0, np.nan, 0, 0, 0]},
        {"counts": [0] * 10},
        {"counts": [1e308] * 10},
        dict.fromkeys([*SHARED, "counts"], ()),
    ],
)
def test_arrays_that_are_no_tree_are_refused(con, change):
    plant(con, SHARED | CLASSES | change)
    assert "the model is damaged" in outcome(con, "FROM dbmine.predict('model', 'test')")


def test_the_sql_of_a_deep_tree_runs(con):
    depth = 400
    tests = np.append(0, np.tile([-1, 0], depth))
    tests[-1] = -1
    counts = [[(depth - at // 2) / 2] * 2 if tests[at] == 0 else [at % 4 == 1, at % 4 != 1] for at in range(len(tests))]
    chain = {"features": tests, "thresholds": np.arange(len(tests)) / 2, "branches": 2 * (tests + 1), "routes": []}
    plant(con, CLASSES | chain | {"counts": np.ravel(counts)})
    con.execute("INSERT INTO test SELECT range * 101, 'a' FROM range(15)")
    assert len(assert_sql_scores_alike(con)) < 1500 * depth


def test_the_sql_of_a_wide_tree_is_not_quadratic(con):
    con.execute("""CREATE TABLE train AS SELECT (range % 300)::VARCHAR AS c, range // 300 % 2 = 0 AS flag,
        if(range % 3 = 0, flag AND range % 2 = 0, range % 3 = 1 OR flag) AS y FROM range(6000)""")
    con.execute("CREATE TABLE model AS FROM dbmine.c45('train', 'y')")
    con.execute("""CREATE TABLE test AS
        SELECT nullif(range, 7)::VARCHAR AS c, flag FROM range(310), unnest([true, false, NULL]) AS flags(flag)""")
    ((size,),) = rows(con, "SELECT statistics['size'] FROM model")
    assert size > 300
    assert len(assert_sql_scores_alike(con)) < 300 * size


@pytest.mark.parametrize(
    "x",
    [
        "v",
        "v / 7",
        "(v / 7)::FLOAT",
        "v * 1e-30",
        "(v / 100)::DECIMAL(9, 2)",
        "v * 10000000000000007",
        "DATE '2020-01-01' + v::INTEGER",
        "TIMESTAMP '2020-01-01' + to_microseconds(v * 1000003)",
        "(TIMESTAMP '2020-01-01' + to_seconds(v))::TIMESTAMP_S",
        "make_timestamp_ns(v * 1000000700)",
        "TIMESTAMPTZ '2020-01-01' + to_hours(v)",
    ],
)
def test_each_rule_selects_the_rows_that_it_covers(con, x):
    con.execute(f"""CREATE TABLE t AS SELECT {x} AS "x""1", if(range % 3 = 0, 'it''s', 'b') AS c,
        (v // 25 + (range % 3 = 0)::INT) % 2 = 0 OR v < 10 AS y
        FROM (SELECT range, range % 100 AS v FROM range(900))""")
    con.execute("CREATE TABLE model AS FROM dbmine.c45('t', 'y')")
    found = rows(con, "SELECT condition, prediction, covered, accuracy FROM dbmine.rules('model')")
    assert len(found) > 4
    is_float = con.table("t").types[0] in ("DOUBLE", "FLOAT")
    con.execute(f"INSERT INTO t VALUES ({'$$NaN$$' if is_float else 'NULL'}, 'b', true)")
    for condition, prediction, covered, accuracy in found:
        assert condition.count('"x""1"') <= 2
        counted = rows(con, f"SELECT count(*), avg((y = {prediction})::INT) FROM t WHERE {condition}")
        assert counted == [(covered, pytest.approx(accuracy))]


@pytest.mark.parametrize(
    ("x", "as_number", "as_category"),
    [
        ("v", '"x" > 0', '"x" = 1'),
        ("DATE '0001-01-01' + v::INT", "\"x\" > DATE '0001-01-01'", "\"x\" = DATE '0001-01-02'"),
        ("DATE '9999-12-30' + v::INT", "\"x\" > DATE '9999-12-30'", "\"x\" = DATE '9999-12-31'"),
        ("v / 2", "nullif(\"x\", 'NaN') > 0", '"x" = 0.5'),
        ("DATE '2020-01-01' + v::INT", "\"x\" > DATE '2020-01-01'", "\"x\" = DATE '2020-01-02'"),
        (
            "make_timestamp(v * 1000000)::TIMESTAMP_MS",
            "\"x\" > TIMESTAMP '1970-01-01'",
            "\"x\" = TIMESTAMP '1970-01-01 00:00:01'",
        ),
    ],
)
def test_conditions_are_plain(con, x, as_number, as_category):
    con.execute(f"CREATE TABLE t AS SELECT {x} AS x, v AS y FROM (SELECT range % 2 AS v FROM range(20))")
    for options, expected in (("", as_number), (", categorical := ['x']", as_category)):
        model = f"WITH model AS (FROM dbmine.c45('t', 'y'{options}))"
        assert rows(con, f"{model} SELECT condition FROM dbmine.rules('model') WHERE prediction = 1") == [(expected,)]
        assert rows(con, f"SELECT count(*), min(y) FROM t WHERE {expected}") == [(10, 1)]


def test_a_time_with_a_zone_is_shown_with_it(con):
    con.execute("CREATE TABLE t AS SELECT to_timestamp(range % 2) AS x, range % 2 AS y FROM range(20)")
    assert rows(con, "SELECT description FROM dbmine.c45('t', 'y')")[0][0].startswith("x <= 1970-01-01 00:00:00+00:")


def test_rules_cover_whole_rows_despite_class_weights(con):
    con.execute("CREATE TABLE t AS SELECT range % 7 AS x, x = 0 AS y FROM range(703)")
    model = "WITH model AS (FROM dbmine.c45('t', 'y', class_weight := 'balanced'))"
    assert rows(con, f"{model} SELECT covered FROM dbmine.rules('model')") == [(101,), (602,)]
