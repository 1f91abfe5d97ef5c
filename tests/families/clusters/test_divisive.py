import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from tests.families.clusters.pointed import labels, store, store_pairs
from tests.naive.hierarchies import diana
from tests.support import rows


def splits(con, arguments):
    members, found = {}, []
    for node, left, right, height, *_ in rows(con, f"FROM dbmine.divisive({arguments}, output := 'tree')"):
        sides = [members.get(side, frozenset([side])) for side in (left, right)]
        members[node] = sides[0] | sides[1]
        found.append((height, set(sides)))
    return found[::-1]


@pytest.mark.parametrize("seed", range(9))
def test_the_splits_are_those_of_the_naive_twin(con, seed):
    chance = np.random.default_rng(seed)
    points = [chance.integers(0, 4, (35, 2)), chance.integers(0, 9999, (45, 3)), 3 ** chance.integers(0, 30, (30, 1))]
    store(con, points[seed % 3])
    expected = diana(squareform(pdist(points[seed % 3], "cityblock")).tolist())
    found = splits(con, "'t', metric := 'manhattan', scale := 'none'")
    assert found == expected


def test_five_objects_that_are_easy_to_follow(con):
    store_pairs(con, squareform([2.0, 6, 10, 9, 5, 9, 8, 4, 5, 3]))
    assert [height for height, _ in splits(con, "'d'")] == [10, 5, 3, 2]
    assert labels(con, "divisive('d', 2)") == [0, 0, 1, 1, 1]
    assert labels(con, "divisive('d', height := 3)") == [0, 0, 1, 2, 2]


def test_no_cluster_is_wider_than_the_height(con):
    store(con, np.random.default_rng(0).normal(size=(500, 2)))
    diameters = rows(con, "SELECT diameter FROM dbmine.divisive('t', height := 2, output := 'centers')")
    assert 1.5 < max(diameters)[0] <= 2
