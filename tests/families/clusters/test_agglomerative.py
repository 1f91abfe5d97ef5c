import duckdb
import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from tests.families.clusters.pointed import in_order, labels, store, store_pairs
from tests.support import rows

LINKAGES = pytest.mark.parametrize("linkage", ["average", "single", "complete", "ward"])


def tree(con, arguments):
    call = f"dbmine.agglomerative({arguments}, output := 'tree')"
    return np.array(rows(con, f"SELECT left_node, right_node, height, count FROM {call}"))


@LINKAGES
@pytest.mark.parametrize(("count", "width"), [(2, 1), (300, 2), (1100, 7), (600, 41)])
def test_trees_and_cuts_are_scipys(con, linkage, count, width):
    store(con, points := np.random.default_rng(count).normal(size=(count, width)) * np.arange(1, width + 1))
    scaled = hierarchy.linkage(points / points.std(axis=0), linkage)
    np.testing.assert_allclose(tree(con, f"'t', linkage := '{linkage}'"), scaled)
    k = min(count, 6)
    assert labels(con, f"agglomerative('t', {k}, linkage := '{linkage}')") == in_order(
        hierarchy.fcluster(scaled, k, "maxclust")
    )
    plain = hierarchy.linkage(points, linkage)
    height = plain[-k // 2, 2]
    assert labels(con, f"agglomerative('t', height := {height}, linkage := '{linkage}')") == in_order(
        hierarchy.fcluster(plain, height, "distance")
    )


@pytest.mark.parametrize("linkage", ["average", "complete"])
def test_ties_go_as_in_scipy(con, linkage):
    store(con, points := np.random.default_rng(0).integers(0, 5, (200, 3)))
    found = tree(con, f"'t', linkage := '{linkage}', metric := 'manhattan', scale := 'none'")
    np.testing.assert_allclose(found, hierarchy.linkage(points, linkage, "cityblock"))


def test_single_linkage_takes_any_metric(con):
    store(con, points := np.random.default_rng(0).normal(size=(400, 4)))
    found = tree(con, "'t', linkage := 'single', metric := 'cosine'")
    np.testing.assert_allclose(found, hierarchy.linkage(points, "single", "cosine"), atol=1e-12)


def test_ward_weighs_columns(con):
    store(con, points := np.random.default_rng(0).normal(size=(90, 2)))
    found = tree(con, "'t', linkage := 'ward', scale := 'none', column_weights := {x1: 9}")
    np.testing.assert_allclose(found, hierarchy.linkage(points * [3, 1], "ward"))


@LINKAGES
def test_given_distances_make_the_same_tree(con, linkage):
    distances = pdist(np.random.default_rng(2).normal(size=(80, 3)))
    store_pairs(con, squareform(distances))
    np.testing.assert_allclose(tree(con, f"'d', linkage := '{linkage}'"), hierarchy.linkage(distances, linkage))


@LINKAGES
def test_the_height_is_inclusive_and_offsets_do_not_matter(con, linkage):
    store(con, [[0.1], [0.4], [5]])
    assert labels(con, f"agglomerative('t', height := 0.3, linkage := '{linkage}')") == [0, 0, 1]
    assert labels(con, f"agglomerative('t', height := 0.29, linkage := '{linkage}')") == [0, 1, 2]
    store(con, 1.7e9 + np.array([[0], [1], [3], [4], [9]]))
    assert labels(con, f"agglomerative('t', 3, linkage := '{linkage}')") == [0, 0, 1, 1, 2]


@LINKAGES
def test_equal_points_stay_together(con, linkage):
    store(con, [[3], [3], [3], [8], [8]])
    assert labels(con, f"agglomerative('t', 2, linkage := '{linkage}')") == [0, 0, 0, 1, 1]
    with pytest.raises(duckdb.Error, match="k is 3, but there are only two distinct points"):
        labels(con, f"agglomerative('t', 3, linkage := '{linkage}')")


@LINKAGES
def test_rows_with_gaps_are_placed_by_what_they_have(con, linkage):
    gap = np.nan
    store(con, [[0, 0], [1, 1], [10, 10], [11, 11], [gap, 10.5], [0.5, gap], [gap, gap]])
    assert labels(con, f"agglomerative('t', 2, linkage := '{linkage}')") == [0, 0, 1, 1, 1, 0, None]
    store(con, [[0, gap], [1, gap], [gap, 0], [gap, 1], [gap, 9]])
    found = tree(con, f"'t', linkage := '{linkage}'")
    assert hierarchy.is_valid_linkage(found)
    assert not np.isnan(found).any()


@LINKAGES
def test_many_gaps_still_make_a_tree(con, linkage):
    chance = np.random.default_rng(5)
    points = np.where(chance.random((600, 4)) < 0.4, np.nan, chance.integers(0, 9, (600, 4)))
    store(con, points)
    found = tree(con, f"'t', linkage := '{linkage}'")
    assert hierarchy.is_valid_linkage(found)
    assert (found[1:, 2] >= found[:-1, 2]).all()
    assert found[-1, 3] == (~np.isnan(points).all(axis=1)).sum()


def test_a_leaf_names_its_source_row(con):
    con.execute("""CREATE TABLE t AS FROM (VALUES ('v', 'n', NULL), ('w', 's', 0), ('x', 'n', 5), ('y', 's', 2),
        ('z', 'n', 6), ('zz', 'n', 9), ('only', 'e', 1)) AS t(name, side, x)""")
    call = "FROM dbmine.agglomerative('t', output := 'tree', scale := 'none', group_by := ['side'], {})"
    assert rows(con, call.format("id := 'name'")) == [
        ("n", 3, 0, 1, 1, 2, "x", "z"),
        ("n", 4, 2, 3, 3.5, 3, "zz", None),
        ("s", 2, 0, 1, 2, 2, "w", "y"),
    ]
    assert [row[-2:] for row in rows(con, call.format("columns := ['x']"))] == [(2, 4), (5, None), (1, 3)]


def test_only_average_and_complete_hold_all_pairs(con):
    con.execute("SET memory_limit = '200MB'; CREATE TABLE t AS SELECT i % 2 * 10.0 AS x FROM range(12000) AS t(i)")
    for linkage in ("single", "ward"):
        assert labels(con, f"agglomerative('t', 2, linkage := '{linkage}')") == [0, 1] * 6000
    with pytest.raises(duckdb.Error, match=r"12,000 rows would take about 1\.2 GB.*'ward' or 'single'"):
        labels(con, "agglomerative('t', 2)")


def test_the_model_gives_the_rows_their_clusters(shop):
    call = "agglomerative('customers', 3, linkage := 'ward', exclude := ['customer_id']{})"
    shop.execute(f"CREATE TABLE m AS FROM dbmine.{call.format(', output := $$model$$')}")
    predicted = rows(shop, "SELECT prediction FROM dbmine.predict('m', 'customers')")
    assert [label for (label,) in predicted] == labels(shop, call.format(""))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give k or height"),
        (", 2, height := 1", "give one"),
        (", 601, columns := ['spend']", "k := 601 needs at least 601 rows"),
        (", 2, linkage := 'ward', metric := 'manhattan'", "needs metric := 'euclidean', not 'manhattan'"),
        (", 2, linkage := 'ward', columns := ['age', 'plan']", 'needs numbers, and "plan" is categorical'),
    ],
)
def test_refusals(shop, arguments, message):
    with pytest.raises(duckdb.Error, match=message):
        labels(shop, f"agglomerative('customers'{arguments})")


@pytest.mark.parametrize("name", ["agglomerative", "divisive", "chameleon", "rock"])
def test_a_kept_row_with_few_values_does_not_draw_others_to_its_cluster(con, name):
    words = ["aaaa", "aaa_", "aa__", "a___", "aaab", "aaba", "abaa", *["bbbb", "bbbc", "bbcb", "bcbb"] * 2]
    letters = ", ".join(f"nullif(w[{place}], '_') AS c{place}" for place in range(1, 5))
    con.execute(f"CREATE TEMP MACRO spelt(words) AS TABLE SELECT {letters} FROM unnest(words) AS t(w)")
    con.execute(f"CREATE TABLE t AS FROM spelt({words}); CREATE TABLE new AS FROM spelt(['abbb'])")
    assert labels(con, f"{name}('t', 2)")[-9:] == [0] + [1] * 8
    con.execute(f"CREATE TABLE m AS FROM dbmine.{name}('t', 2, output := 'model')")
    assert rows(con, "SELECT prediction FROM dbmine.predict('m', 'new')") == [(1,)]
