import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.cluster import Birch
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome
from tests.families.clusters.pointed import in_order, labels, store
from tests.support import DATA, needs_data, rows


def clouds(count, width, seed=0):
    """Five that lie well apart, and each row's."""
    chance = np.random.default_rng(seed)
    members, middles = chance.integers(5, size=count), np.zeros((5, width))
    middles[:, :2] = [[0, 0], [0, 20], [20, 0], [20, 20], [40, 10]]
    return middles[members] + chance.normal(size=(count, width)), members


def tree(con, arguments):
    return con.sql(f"FROM dbmine.birch('t', {arguments}, output := 'tree')").df()


@pytest.mark.parametrize(("width", "threshold", "branching"), [(2, 0.3, 3), (2, 0.2, 50), (10, 2.0, 7)])
def test_the_subclusters_are_those_of_scikit_learn(con, width, threshold, branching):
    store(con, points := clouds(2000, width)[0])
    peer = Birch(threshold=threshold, branching_factor=branching, n_clusters=None).fit(points)
    arguments = f"threshold := {threshold}, branching := {branching}"
    found = tree(con, arguments).query("depth == depth.max()").filter(like="x").to_numpy()
    assert np.allclose(sorted(found.tolist()), sorted(peer.subcluster_centers_.tolist()))
    assert labels(con, f"birch('t', {arguments})") == in_order(peer.labels_)


def test_the_global_step_weighs_subclusters_by_their_rows(con):
    chance = np.random.default_rng(0)
    store(con, points := chance.random((60, 2))[(60 * chance.random(600) ** 3).astype(int)])
    assert labels(con, "birch('t', 6, scale := 'none')") == in_order(fcluster(ward(points), 6, "maxclust"))


@pytest.mark.parametrize("has_gaps", [False, True])
def test_a_rebuilt_tree_is_bounded_and_sums_its_rows_up(con, has_gaps):
    points = clouds(3000, 4)[0]
    points[:, 1:][np.random.default_rng(0).random((3000, 3)) < 0.3 * has_gaps] = np.nan
    store(con, points)
    found = tree(con, "5, max_subclusters := 40, branching := 4, scale := 'none'")
    children = found.groupby("parent")["count"]
    assert 10 < (found.depth == found.depth.max()).sum() <= 40
    assert children.size().max() <= 4
    assert children.sum().tolist() == found.query("depth < depth.max()")["count"].tolist()
    assert np.allclose(found.filter(like="x").iloc[0], np.nanmean(points, axis=0))
    assert found.radius[0] ** 2 == pytest.approx(4 * np.nanmean((points - np.nanmean(points, axis=0)) ** 2))


@pytest.mark.parametrize(("width", "unit", "offset"), [(2, 1, 0), (2, 1e-60, 0), (3, 0.01, 1.7e9), (60, 1e60, 0)])
def test_the_defaults_suit_any_scale_and_find_k(con, width, unit, offset):
    points, members = clouds(5000, width)
    store(con, points * unit + offset)
    assert labels(con, "birch('t', scale := 'none')") == in_order(members)


def test_rows_with_gaps_are_placed_by_their_values(con):
    points, members = clouds(3000, 2)
    points = np.tile(points, 10) + np.random.default_rng(0).normal(size=(3000, 20))
    points[np.random.default_rng(1).random(points.shape) < 0.3] = np.nan
    store(con, points)
    assert adjusted_rand_score(members, labels(con, "birch('t', 5)")) > 0.99


def test_rows_that_share_no_column(con):
    store(con, [[0, np.nan], [np.nan, 5], [0.1, np.nan], [np.nan, np.nan]])
    assert rows(con, "SELECT count FROM dbmine.birch('t', threshold := 1, output := 'tree')") == [(3,), (2,), (1,)]
    assert [label is None for label in labels(con, "birch('t', 2)")] == [False, False, False, True]


def test_the_threshold_is_inclusive(con):
    store(con, [[0.1], [0.7]])
    assert labels(con, "birch('t', threshold := 0.3)") == [0, 0]
    assert labels(con, "birch('t', threshold := 0.299)") == [0, 1]


def test_too_few_subclusters_are_explained(con):
    store(con, [[3], [3], [3], [8], [8]])
    assert labels(con, "birch('t', 2)") == labels(con, "birch('t')") == [0, 0, 0, 1, 1]
    assert "only two distinct points" in outcome(con, "FROM dbmine.birch('t', 3)")
    assert "leaves only 1 subcluster; lower threshold" in outcome(con, "FROM dbmine.birch('t', 2, threshold := 9)")
    assert "less than k" in outcome(con, "FROM dbmine.birch('t', 3, max_subclusters := 2)")


def test_the_model_gives_the_rows_their_clusters_and_warns_of_a_raised_threshold(con):
    store(con, clouds(1000, 3)[0])
    arguments = "'t', 7, threshold := 0.1, max_subclusters := 50"
    con.execute(f"CREATE TABLE model AS FROM dbmine.birch({arguments}, output := 'model')")
    predicted = con.sql("FROM dbmine.predict('model', 't')").fetchnumpy()["prediction"]
    assert predicted.tolist() == labels(con, f"birch({arguments})")
    assert "threshold rose" in rows(con, "SELECT warnings[1] FROM model")[0][0]


@pytest.mark.parametrize("call", ["birch(@, threshold := 0.5", "cobweb(@, depth := 2"])
@pytest.mark.parametrize("groups", ["NULL", "['g']"])
def test_order_by_stands_for_the_order_of_the_rows(con, call, groups):
    store(con, clouds(300, 2)[0], "u")
    con.execute("""CREATE TABLE t AS SELECT nullif(rowid * 7 % 100, 3) AS turn, rowid % 3 = 0 AS g, rowid AS id,
        if(rowid % 50 = 0, NULL, COLUMNS('x')) AS '\\0' FROM u;
        CREATE TABLE sorted AS FROM t ORDER BY turn NULLS LAST, id; SET default_order = 'DESC'""")
    call = f"SELECT id, cluster FROM dbmine.{call}, group_by := {groups}, exclude := ['id', "
    found = rows(con, call.replace("@", "'t'") + "], order_by := ['turn'])")
    assert found == sorted(rows(con, call.replace("@", "'sorted'") + "'turn'])"))
    assert found != rows(con, call.replace("@", "'t'") + "'turn'])")


@needs_data
def test_the_defaults_find_the_clusters_of_s1(con):
    con.execute(f"CREATE TABLE s1 AS FROM '{DATA}/shapes/s1.csv'")
    found = labels(con, "birch('s1', columns := ['x', 'y'])")
    assert adjusted_rand_score(con.table("s1").fetchnumpy()["label"], found) > 0.95
