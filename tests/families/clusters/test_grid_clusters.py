import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome
from tests.families.clusters.pointed import labels, store
from tests.naive import clique
from tests.support import rows


def subspaces(con, arguments):
    return con.sql(f"FROM dbmine.grid_clusters('t', {arguments}, output := 'subspaces')").to_arrow_table().to_pylist()


def store_picture(con, *lines):
    """A row for each #, in the whole numbers x1 and x2."""
    cells = [(x, y) for y, line in enumerate(lines) for x, mark in enumerate(line) if mark == "#"]
    con.execute(f"CREATE TABLE t AS FROM (VALUES {str(cells)[1:-1]}) cells(x1, x2)")


@pytest.mark.parametrize(("seed", "least"), [(0, 3), (1, 8), (2, 21)])
def test_the_clusters_are_those_of_a_naive_twin(con, seed, least):
    chance = np.random.default_rng(seed)
    points = np.clip(chance.random((4, 5))[chance.integers(4, size=300)] * 6 + chance.normal(size=(300, 5)), 0, 6)
    points[2:, 1:][chance.random((298, 4)) < 0.1] = np.nan
    points[:2] = [[0], [6]]
    store(con, points)
    expected = clique.clusters([[None if np.isnan(x) else min(int(x), 5) for x in row] for row in points], least)
    arguments = f"bins := 6, density := {(least - 0.5) / 300}, min_dimensions := 1"
    listed = [own for (own,) in rows(con, f"SELECT clusters FROM dbmine.grid_clusters('t', {arguments})")]
    found = []
    for cluster in subspaces(con, arguments):
        members = [number for number, own in enumerate(listed) if cluster["cluster"] in own]
        assert [number for (number,) in rows(con, f"SELECT rowid FROM t WHERE {cluster['condition']}")] == members
        assert cluster["count"] == len(members)
        found.append((tuple(int(name[1]) - 1 for name in cluster["subspace"]), frozenset(members)))
    assert (set(found), len(found)) == (expected, len(expected))


def test_planted_subspaces_are_found_among_noisy_columns(con):
    chance = np.random.default_rng(0)
    points, truth = chance.uniform(0, 10, (20_000, 12)), np.repeat([0, 1, 2, -1], [7000, 5000, 4000, 4000])
    points[:2] = [[0], [10]]
    points[2:7000, [0, 3, 7, 8]] = chance.uniform([1, 5, 2, 2], [2, 7, 3, 4], (6998, 4))
    points[truth == 1, 3:6] = chance.uniform([0, 8, 4], [1, 10, 5], (5000, 3))
    points[truth == 2, 9:] = chance.uniform(6, [7, 7, 9], (4000, 3))
    store(con, points)
    assert [cluster["description"] for cluster in subspaces(con, "bins := 10") if cluster["is_assigned"]] == [
        "x1 from 1 to 2 and x4 from 5 to 7 and x8 from 2 to 3 and x9 from 2 to 4",
        "x4 from 0 to 1 and x5 from 8 to 10 and x6 from 4 to 5",
        "x10 from 6 to 7 and x11 from 6 to 7 and x12 from 6 to 9",
    ]
    assert adjusted_rand_score(truth, labels(con, "grid_clusters('t')")) > 0.98


def test_a_description_has_maximal_boxes_and_none_to_spare(con):
    # The box that grows first, across the top, is covered by the two that follow. A corner connects nothing.
    store_picture(con, ".##..", "####.", "....#")
    found = subspaces(con, "density := 0.01")
    assert [cluster["description"] for cluster in found] == [
        "(x1 from 0 to 3 and x2 = 1) or (x1 from 1 to 2 and x2 from 0 to 1)",
        "x1 = 4 and x2 = 2",
    ]
    assert [cluster["lift"] for cluster in found] == pytest.approx([15 / 7] * 2)


def test_a_box_that_others_cover_is_dropped(con):
    store_picture(con, ".#.", "##.", "###", ".##", "..#")
    con.execute("DELETE FROM t WHERE x1 = 1 AND x2 = 0; INSERT INTO t VALUES (0, 0)")
    (found,) = subspaces(con, "density := 0.01")
    boxes = found["condition"][1:-1].split(" OR ")
    for box in boxes:
        others = " OR ".join(other for other in boxes if other != box)
        assert rows(con, f"FROM t WHERE NOT ({others})")


def test_thresholds_and_edges_are_exact(con):
    store(con, [[0]] * 43 + [[0.3]] * 7 + [[0.6]] * 6 + [[1]] * 44)
    found = subspaces(con, "density := 0.07")
    assert [cluster["description"] for cluster in found] == [
        f"x1 from {x}" for x in ("0.9 to 1", "0 to 0.1", "0.3 to 0.4")
    ]


def test_the_model_and_its_sql_give_the_rows_their_clusters(shop):
    call = "grid_clusters('customers', exclude := ['customer_id']"
    shop.execute(f"CREATE TABLE model AS FROM dbmine.{call}, output := 'model')")
    expected = rows(shop, f"SELECT cluster FROM dbmine.{call})")
    ((expression,),) = rows(shop, "SELECT expression FROM dbmine.to_sql('model')")
    assert rows(shop, "SELECT prediction FROM dbmine.predict('model', 'customers', explain := true)") == expected
    assert rows(shop, f"SELECT {expression} FROM customers") == expected
    sizes = f"SELECT cluster, count(*) FROM dbmine.{call}) WHERE cluster >= 0 GROUP BY 1 ORDER BY 1"
    assert rows(shop, f"SELECT cluster, count FROM dbmine.{call}, output := 'centers')") == rows(shop, sizes)


@pytest.mark.parametrize("points", [np.random.default_rng(0).random((5000, 3)), np.ones((9, 2))])
def test_even_or_constant_rows_are_noise(con, points):
    store(con, points)
    assert rows(con, "SELECT DISTINCT cluster, clusters FROM dbmine.grid_clusters('t')") == [(-1, [])]
    assert not subspaces(con, "bins := 10")
    assert not rows(con, "FROM dbmine.grid_clusters('t', output := 'centers')")
    con.execute("CREATE TABLE model AS FROM dbmine.grid_clusters('t', output := 'model')")
    assert "lower density" in rows(con, "SELECT warnings[1] FROM model")[0][0]
    assert rows(con, "SELECT DISTINCT prediction FROM dbmine.predict('model', 't')") == [(-1,)]


def test_a_blow_up_is_refused_with_what_to_change(con):
    store(con, np.tile(np.random.default_rng(0).random((500, 1)), 40))
    assert "raise density, set max_dimensions := 2" in outcome(con, "FROM dbmine.grid_clusters('t')")
    assert len(subspaces(con, "max_dimensions := 1")) == 40
    assert "max_dimensions is 2" in outcome(
        con, "FROM dbmine.grid_clusters('t', min_dimensions := 3, max_dimensions := 2)"
    )


@pytest.mark.parametrize("value", ["{}::DOUBLE", "{}::DECIMAL(9, 2)", "TIMESTAMP '2024-01-01' + to_days({})"])
def test_whole_values_of_any_type_leave_no_empty_interval_between_them(con, value):
    x, y = (value.format(f"(i // {step} % 2 + i % 2 * 3)") for step in (2, 4))
    con.execute(f"CREATE TABLE t AS SELECT {x} AS x, {y} AS y FROM range(80) AS t(i)")
    assert labels(con, "grid_clusters('t')") == [0, 1] * 40
