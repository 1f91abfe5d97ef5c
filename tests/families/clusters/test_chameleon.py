import itertools

import duckdb
import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from dbmine.families.clusters.graphs.partition import bisection
from dbmine.kernels.graphs.bisection import Graph
from tests.families.clusters.pointed import in_order, labels, store
from tests.support import DATA, needs_data, rows


def graph_of(matrix):
    sparse = csr_array(matrix)
    return Graph(sparse.indptr.astype(int), sparse.indices.astype(int), sparse.data, np.ones(len(matrix), int))


@needs_data
@pytest.mark.parametrize(
    ("name", "k"), [("chameleon-t4-8k", 6), ("chameleon-t7-10k", 9), ("jain", 2), ("aggregation", 7)]
)
@pytest.mark.parametrize("seed", range(2))
def test_it_finds_the_shapes(con, name, k, seed):
    call = f"dbmine.chameleon('{DATA}/shapes/{name}.csv', {k}, exclude := ['label'], seed := {seed})"
    assert adjusted_rand_score(*np.array(rows(con, f"SELECT label, cluster FROM {call} WHERE label > 0")).T) >= 0.8


@pytest.mark.parametrize("seed", range(5))
def test_a_small_graph_is_bisected_at_its_least_cut(seed):
    chance = np.random.default_rng(seed)
    matrix = np.triu(chance.random((12, 12)) * (chance.random((12, 12)) < 0.4), 1)
    matrix += matrix.T
    every = (np.array(sides) for sides in itertools.product([False, True], repeat=12) if 3 <= sum(sides) <= 9)
    found = bisection(graph_of(matrix), 0.25, seed)
    assert matrix[found][:, ~found].sum() == pytest.approx(min(matrix[sides][:, ~sides].sum() for sides in every))


def test_a_grid_is_cut_nearly_straight_across():
    line = [np.eye(size, k=1) + np.eye(size, k=-1) for size in (12, 80)]
    matrix = np.kron(line[0], np.eye(80)) + np.kron(np.eye(12), line[1])
    sides = bisection(graph_of(matrix), 0.45, 0)
    assert 0.45 <= sides.mean() <= 0.55
    assert matrix[sides][:, ~sides].sum() <= 14


def test_order_and_repeats_of_rows_do_not_matter(con):
    points = np.random.default_rng(0).random((500, 2))
    store(con, points)
    expected = labels(con, "chameleon('t', 4, scale := 'none')")
    store(con, points[::-1].repeat(30, axis=0))
    assert in_order(labels(con, "chameleon('t', 4, scale := 'none')")[::-30]) == expected


def test_a_small_cluster_counts_and_separate_parts_come_down_to_k(con):
    truth = np.repeat([0, 1, 2], [800, 800, 30])
    store(con, np.random.default_rng(0).normal(size=(len(truth), 2)) + np.array([0, 20, 90])[truth, None])
    assert labels(con, "chameleon('t', 3)") == truth.tolist()
    assert labels(con, "chameleon('t', 2)") == (truth // 2).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_there_are_always_k_clusters(con, seed):
    chance = np.random.default_rng(seed)
    points = chance.standard_cauchy((int(2 + 1.6**seed), 3))
    points[1:, 1:][chance.random((len(points) - 1, 2)) < seed % 2 * 0.4] = np.nan
    store(con, points)
    for k in {1, 2, len(points) // 3 + 1, len(points)}:
        assert sorted(set(labels(con, f"chameleon('t', {k})"))) == list(range(k))


def test_equal_points_and_points_that_share_no_column(con):
    store(con, [[3], [3], [3], [8], [8]])
    assert labels(con, "chameleon('t', 2)") == [0, 0, 0, 1, 1]
    with pytest.raises(duckdb.Error, match="only two distinct points"):
        labels(con, "chameleon('t', 3)")
    store(con, [[1, np.nan], [np.nan, 1]])
    assert labels(con, "chameleon('t', 2)") == [0, 1]
    assert labels(con, "chameleon('t', 1)") == [0, 0]
