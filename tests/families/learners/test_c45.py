import threading
import time

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import dbmine
from dbmine.families.learners.trees import building, in_memory, in_sql, sorted_ranges
from tests.contract.examples import outcome
from tests.naive import c45 as naive
from tests.support import DATA, needs_data, rows

METHODS = ["memory", "sql", "disk"]
every_method = pytest.mark.parametrize("method", METHODS)


@pytest.fixture
def fit(con, monkeypatch):
    """Gives the model's row. The method `disk` is `auto` with room for few rows, in nodes and in sorted runs."""

    def fitted(options="", method="memory", source="t", room=3):
        with monkeypatch.context() as patch:
            if method == "disk":
                at_once = building.Builder.at_once

                def if_small(builder, pieces, *others):
                    return at_once(builder, pieces, *others) if sum(piece.size for piece in pieces) <= room else None

                patch.setattr(building.Builder, "at_once", if_small)
                patch.setattr(building, "block_rows", lambda *_: room)
                patch.setattr(sorted_ranges, "_LONGEST_RUN", room)
                patch.setattr(sorted_ranges, "_SHORTEST_PAGE", room // 3)
            call = f"dbmine.c45('{source}', 'y', method := '{method.replace('disk', 'auto')}'{options})"
            con.execute(f"CREATE OR REPLACE TABLE model AS FROM {call}")
        return dict(zip(con.table("model").columns, rows(con, "FROM model")[0], strict=True))

    return fitted


def generated(seed, count):
    """Three numbers, two categories, and weights; with gaps for odd seeds."""
    chance = np.random.default_rng(seed)
    numbers = [chance.normal(size=count).round(places) for places in (0, 1, 2)]
    codes = [chance.integers(0, levels, count) for levels in (2, 5)]
    signal = np.sin(2 * numbers[0]) + numbers[1] * codes[0] + numbers[2] / 2 + codes[1] % 3 + chance.normal(size=count)
    columns = zip("abcde", [*numbers, *(own.astype(str) for own in codes)], strict=True)
    table = {name: pa.array(own, mask=chance.random(count) < 0.1 * (seed % 2)) for name, own in columns}
    weights = chance.integers(1, 9, count) / 4 if seed % 3 == 0 else np.ones(count)
    return pa.table(table | {"y": np.digitize(signal, [1, 2][: 1 + seed // 2 % 2]), "w": weights})


def assert_same_tree(found, expected):
    for name, values in expected["parameters"].items():
        np.testing.assert_allclose(found["parameters"][name], values, atol=1e-8, err_msg=name)


@pytest.mark.parametrize("seed", range(12))
def test_the_tree_of_the_naive_twin(con, fit, seed):
    table, min_leaf, confidence = generated(seed, 250), (1, 2, 2, 4)[seed % 4], (0.25, 0.5, 0.1)[seed % 3]
    con.from_arrow(table).create("t")
    records = [(list(row.values())[:5], row["y"], row["w"]) for row in table.to_pylist()]
    labels = sorted({label for _, label, _ in records})
    unpruned = naive.collapsed(naive.grown(records, [None] * 3 + [list("01"), list("01234")], len(labels), min_leaf))
    for prune, tree in ((False, unpruned), (True, naive.pruned(unpruned, records, confidence))):
        nodes = naive.level_by_level(tree)
        expected = {
            "features": [node.column if node.children else -1 for node in nodes],
            "counts": [naive.classes(node.rows)[label] for node in nodes for label in labels],
        }
        options = f", weight := 'w', min_leaf := {min_leaf}, confidence := {confidence}, prune := {prune}"
        for method in METHODS if prune else ["memory"]:
            assert_same_tree(fit(options, method, room=30), {"parameters": expected})


@pytest.mark.parametrize("seed", [1, 6])
def test_methods_threads_and_row_order_agree_on_many_rows(con, fit, seed):
    con.from_arrow(generated(seed, 20_000)).create("t")
    options = ", weight := 'w', max_depth := 7"
    con.execute("SET threads = 1")
    expected = fit(options)
    assert expected["statistics"]["depth"] == 7
    con.execute("SET threads = 4; CREATE TABLE shuffled AS FROM t ORDER BY hash(rowid)")
    for method in METHODS:
        assert_same_tree(fit(options, method, "shuffled", room=1500), expected)


def test_sql_may_take_a_range_of_values_at_a_time(con, fit, monkeypatch):
    con.from_arrow(generated(3, 600)).project("a, c + (b > 1)::INT * 1e-6 AS c, e, y").create("t")
    ranges = in_sql._range_bounds
    monkeypatch.setattr(in_sql, "_BYTES_A_VALUE", 10**12)
    monkeypatch.setattr(in_sql, "_range_bounds", lambda data, _: ranges(data, 130))
    assert_same_tree(fit(", max_depth := 4, prune := false", "sql"), fit(", max_depth := 4, prune := false"))


@every_method
def test_missing_values_are_shared_out(con, fit, method):
    con.execute("""CREATE TABLE t AS SELECT unnest(['a', 'a', 'b', 'b', NULL, NULL]) AS x,
        unnest(['yes', 'yes', 'no', 'no', 'yes', 'no']) AS y""")
    assert fit(method=method)["description"] == "x = a: yes (3.0/0.5)\nx = b: no (3.0/0.5)"
    scored = "SELECT probabilities['yes'] FROM dbmine.predict('model', 'SELECT unnest([$$a$$, NULL, $$new$$]) AS x')"
    assert np.ravel(rows(con, scored)) == pytest.approx([5 / 6, 0.5, 0.5])


@every_method
@pytest.mark.parametrize(
    ("x", "threshold"),
    [
        ("range * 1e-12", 4e-12),
        ("1.7e9 + range / 8", 1.7e9 + 0.5),
        ("(range - 5) * 3e307", -3e307),
        ("if(range < 5, '-inf'::DOUBLE, range)", -np.inf),
        ("if(range < 5, range, 'inf'::DOUBLE)", 4),
        ("if(range < 5, 1e0, nextafter(1e0, 2))", 1),
    ],
)
def test_numbers_of_any_size_split(con, fit, method, x, threshold):
    con.execute(f"CREATE TABLE t AS SELECT {x} AS x, range >= 5 AS y FROM range(10)")
    assert fit(method=method)["parameters"]["thresholds"] == [pytest.approx(threshold, rel=1e-15, abs=0), 0, 0]
    assert rows(con, "SELECT bool_and(prediction = y) FROM dbmine.predict('model', 't')") == [(True,)]


@every_method
def test_no_cut_falls_in_a_rare_tiny_gap(con, fit, method):
    con.execute("CREATE TABLE t AS SELECT if(range = 10, 9.000001e0, range) AS x, range >= 10 AS y FROM range(20)")
    assert fit(method=method)["description"] == "x <= 8: false (9.0)\nx > 8: true (11.0/1.0)"


@every_method
def test_columns_without_values_are_passed_over(con, fit, method):
    con.execute("""CREATE TABLE t AS
        SELECT NULL::DOUBLE AS a, NULL::VARCHAR AS b, 1 AS c, range % 2 = 0 AS d, range % 2 AS y FROM range(8)""")
    assert fit(method=method)["description"] == "d = false: 1 (4.0)\nd = true: 0 (4.0)"


def test_limits_on_growth(con, fit):
    con.from_arrow(generated(4, 2000)).create("t")

    def nodes(options):
        parameters = fit(options + ", prune := false")["parameters"]
        return np.reshape(parameters["counts"], (-1, 2)), np.array(parameters["features"])

    counts, features = nodes(", purity := 0.8")
    assert 0.75 < (counts.max(axis=1) / counts.sum(axis=1).clip(1))[features >= 0].max() < 0.8
    counts, _ = nodes(", min_leaf := 100, exclude := ['e']")
    assert 100 <= counts.sum(axis=1).min() < 200
    stump = fit(", max_depth := 0")
    assert (stump["statistics"], stump["warnings"]) == ({"leaves": 1, "size": 1, "depth": 0}, [])


def test_a_tree_without_a_split_says_what_to_change(con, fit):
    con.execute("CREATE TABLE t AS SELECT range % 2 AS x, range % 10 = 0 AS y FROM range(200)")
    assert "class_weight := 'balanced'" in fit()["warnings"][0]
    balanced = fit(", class_weight := 'balanced'")
    assert (balanced["statistics"]["leaves"], balanced["warnings"]) == (2, [])
    found = rows(con, "SELECT condition, prediction, round(covered, 9), round(accuracy, 9) FROM dbmine.rules('model')")
    assert found == [('"x" <= 0', True, 100, 0.2), ('"x" > 0', False, 100, 1)]


def test_a_long_description_is_cut_short(con, fit):
    con.execute("CREATE TABLE t AS SELECT (range % 10050)::VARCHAR AS x, range % 2 AS y FROM range(40200)")
    *lines, last = fit()["description"].splitlines()
    assert (len(lines), last) == (10_000, "... and 50 more lines; dbmine.rules lists every leaf")


def test_what_does_not_fit_in_memory_is_refused_with_a_remedy(con, tmp_path):
    con.from_arrow(generated(4, 200_000)).create("t")
    con.execute(f"SET memory_limit = '48MB'; SET temp_directory = '{tmp_path}'")
    assert "use method := 'auto'" in outcome(con, "FROM dbmine.c45('t', 'y', method := 'memory')")


def test_a_tree_of_too_many_nodes_is_refused(con, fit, monkeypatch):
    con.from_arrow(generated(4, 2000)).create("t")
    expected = fit()
    monkeypatch.setattr(building.Builder, "most_nodes", lambda *_: 60)
    assert "raise min_leaf" in outcome(con, "FROM dbmine.c45('t', 'y', method := 'memory')")
    assert_same_tree(fit(method="auto"), expected)


def test_an_interrupt_reaches_the_kernel(con, monkeypatch):
    con.from_arrow(generated(4, 1000)).create("t")
    grow, sizes, done = in_memory.grow, [], threading.Event()

    def interrupted(*arguments):
        con.interrupt()
        for _ in range(1000):
            time.sleep(0 if arguments[-1][0] else 0.01)
        nodes, large = grow(*arguments)
        sizes.append(len(nodes))
        done.set()
        return nodes, large

    monkeypatch.setattr(in_memory, "grow", interrupted)
    with pytest.raises(duckdb.InterruptException):
        con.execute("CREATE TABLE model AS FROM dbmine.c45('t', 'y')")
    assert done.wait(60)
    assert sizes == [1]


@needs_data
def test_the_defaults_on_titanic():
    path = str(DATA / "tables" / "titanic.csv")
    with pytest.raises(dbmine.DbmineError, match=r"exclude := \['PassengerId', 'Name', 'Ticket', 'Cabin'\]"):
        dbmine.c45(path, "Survived").fetchall()
    measured = dbmine.cross_validate(path, "Survived", "c45", exclude=["PassengerId", "Name", "Ticket", "Cabin"])
    assert dict(measured.project("metric, mean").fetchall())["accuracy"] > 0.79
