import math

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.pairwise import nan_euclidean_distances

import dbmine
from tests.support import DATA, needs_data


def table(points, **labels):
    return pa.table({**{f"x{place}": column for place, column in enumerate(points.T)}, **labels})


def quality(con, source, *columns, **options):
    (found,) = dbmine.cluster_quality(source, *columns or ["c"], con=con, **options).to_arrow_table().to_pylist()
    return found


def clouds(count, width, clusters, seed=0):
    chance = np.random.default_rng(seed)
    labels = chance.choice(clusters, count, p=chance.dirichlet([1] * clusters))
    return chance.normal(size=(clusters, width))[labels] * 2 + chance.normal(size=(count, width)), labels


@pytest.mark.parametrize(
    ("count", "width", "clusters", "metric"),
    [(1500, 3, 3, "euclidean"), (900, 40, 5, "euclidean"), (700, 2, 300, "manhattan"), (300, 5, 4, "cosine")],
)
def test_measures_agree_with_scikit_learn(con, count, width, clusters, metric):
    points, labels = clouds(count, width, clusters)
    truth = (labels + (points[:, 0] > 1)) % 4
    found = quality(con, table(points, c=labels, t=truth), "c", "t", metric=metric, scale="none")
    assert found["silhouette"] == pytest.approx(silhouette_score(points, labels, metric=metric), rel=1e-9)
    assert found["adjusted_rand"] == pytest.approx(adjusted_rand_score(truth, labels))
    assert (found["n"], found["clusters"]) == (count, len(set(labels)))


@pytest.mark.parametrize("width", [2, 40])
def test_offsets_and_units_change_nothing(con, width):
    points, labels = clouds(400, width, 3)
    scaled = (points - points.mean(axis=0)) / points.std(axis=0)
    found = quality(con, table(points * np.arange(1, width + 1) + 1.7e9, c=labels))
    assert found["sse"] == pytest.approx(
        sum(scaled[labels == c].var(axis=0).sum() * (labels == c).sum() for c in range(3))
    )
    assert found["silhouette"] == pytest.approx(silhouette_score(scaled, labels))
    far = quality(con, table(points + 1.7e9, c=labels), scale="none")
    assert far["silhouette"] == pytest.approx(silhouette_score(points, labels))


def test_tight_clusters_far_apart_keep_their_digits(con):
    points, labels = clouds(300, 40, 2)
    moved = np.concatenate([points + 1e7, points - 1e7])
    found = quality(con, table(moved, c=np.append(labels, labels + 2)), scale="none")
    assert found["silhouette"] == pytest.approx(silhouette_score(points, labels))


def test_category_utility_of_a_worked_example(con):
    # Squared shares sum to 0.36 + 0.36 + 0.68 in all rows, to 1 + 0.5 + 1 in the first cluster, and to 5/9 thrice.
    gems = """FROM (VALUES ('red', 'short', true, 0), ('red', 'long', true, 0), ('blue', 'medium', true, 1),
        ('green', 'medium', true, 1), ('green', 'long', false, 1)) t(colour, size, heavy, c)"""
    found = quality(con, gems)
    assert found["category_utility"] == pytest.approx((0.4 * 2.5 + 0.6 * 5 / 3 - 1.4) / 2)
    assert found["sse"] == pytest.approx((1 + 1 + 4) / 9)


def test_category_utility_of_numbers_is_classits(con):
    source = pa.table({"x": [0.0, 2, 10, 10], "c": [0, 0, 1, 1]})
    spread, factor = np.std([0, 2, 10, 10]), 1 / (2 * math.sqrt(math.pi)) / 2
    found = quality(con, source, scale="none", acuity=0.5)["category_utility"]
    assert found == pytest.approx(factor * (0.5 / 1 + 0.5 / 0.5 - 1 / spread))
    assert quality(con, source)["category_utility"] == pytest.approx(factor * (0.5 * spread + 0.5 / 0.1 - 1))


@pytest.mark.parametrize("label", ["c", "c::DOUBLE", "c::VARCHAR", "c::DECIMAL(4, 1)", "c::HUGEINT"])
def test_noise_and_missing_labels_are_left_out_and_counted(con, label):
    rows = "(VALUES (0, 5), (1, 5), (10, 7), (11, 7), (50, -1), (60, -1), (70, NULL), (NULL, 7)) t(x, c)"
    found = quality(con, f"SELECT x, {label} AS c FROM {rows}", scale="none")
    assert [found[name] for name in ("n", "clusters", "n_noise", "n_skipped", "sse")] == [4, 2, 2, 2, 1]
    assert found["silhouette"] == pytest.approx((9.5 / 10.5 + 8.5 / 9.5) / 2)


@pytest.mark.parametrize("label", ["i < 2", "[i // 2]", "{a: i // 2}", "DATE '2020-01-01' + (i // 2)::INTEGER"])
def test_labels_have_any_type(con, label):
    source = f"SELECT i / 1 AS x, {label} AS c, {label} AS t FROM range(4) r(i)"
    found = quality(con, source, "c", "t", scale="none")
    assert (found["sse"], found["adjusted_rand"]) == (1, 1)
    alone = quality(con, source, "c", "t", exclude=["x"])
    assert (alone["n"], alone["sse"], alone["adjusted_rand"]) == (4, None, 1)


def test_pairs_that_share_no_column_do_not_count(con):
    points, labels = clouds(600, 2, 3)
    points[:100, 0] = points[100:200, 1] = np.nan
    distances = nan_euclidean_distances(points)
    np.fill_diagonal(distances, np.nan)
    means = np.array([np.nanmean(distances[:, labels == c], axis=1) for c in range(3)]).T
    is_own = labels[:, None] == np.arange(3)
    a, b = means[is_own], np.where(is_own, np.inf, means).min(axis=1)
    found = quality(con, table(points, c=labels), scale="none")
    assert found["silhouette"] == pytest.approx(np.mean((b - a) / np.maximum(a, b)))


def test_degenerate_clusterings(con):
    same = pa.table({"x": [3.0] * 4, "c": [0, 0, 1, 1], "one": [0] * 4, "noise": [-1] * 4})
    found = quality(con, same, columns=["x"])
    assert (found["sse"], found["silhouette"], found["category_utility"]) == (0, 0, 0)
    assert quality(con, same, "one", columns=["x"])["silhouette"] is None
    assert list(quality(con, same, "noise").values()) == [0, 0, None, None, None, None, 4, 0]
    assert dbmine.cluster_quality(same.slice(0, 0), "c", con=con).fetchall() == []


def test_a_sample_follows_the_seed_and_not_the_order(con):
    points, labels = clouds(3000, 3, 4)
    source, backwards = table(points, c=labels), table(points[::-1], c=labels[::-1])
    exact, sampled = (quality(con, source, silhouette_sample=size)["silhouette"] for size in (None, 800))
    assert 0 < abs(sampled - exact) < 0.03
    assert quality(con, backwards, silhouette_sample=800)["silhouette"] == pytest.approx(sampled)
    assert quality(con, source, silhouette_sample=800, seed=1)["silhouette"] != pytest.approx(sampled)
    assert quality(con, source, silhouette=False)["silhouette"] is None


def test_hours_of_work_are_refused(con):
    con.execute("SET threads = 1")
    with pytest.raises(dbmine.DbmineError, match=r"3,000,000 rows.* hours; set silhouette_sample"):
        quality(con, "SELECT sin(i) AS x, i % 2 AS c FROM range(3000000) r(i)")


def test_what_clusterers_added_is_no_feature(con):
    points, labels = clouds(60, 2, 3)
    plain = quality(con, table(points, c=labels))
    assert quality(con, table(points, cluster=labels[::-1], k_cluster=labels), "k_cluster") == plain
    assert quality(con, table(points, prediction=labels, confidence=points[:, 0] ** 2), "prediction") == plain


@needs_data
def test_the_species_of_iris(con):
    found = quality(con, str(DATA / "tables" / "iris.csv"), "class", scale="none")
    assert (found["silhouette"], found["sse"]) == pytest.approx((0.50325, 89.3868), abs=1e-4)
