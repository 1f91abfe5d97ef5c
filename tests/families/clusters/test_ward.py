import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from dbmine.families.clusters.hierarchies.ward import ward
from tests.proximity.jobs import PlainJob


@pytest.mark.parametrize(("count", "width"), [(2, 1), (40, 3), (700, 2), (500, 9)])
def test_the_tree_is_scipys(count, width):
    points = np.random.default_rng(count).normal(size=(count, width))
    tree, expected = ward(PlainJob(), points), linkage(points, "ward")
    assert (tree.nodes() == expected[:, [0, 1, 3]]).all()
    assert tree.heights == pytest.approx(expected[:, 2])


def test_a_weight_counts_as_that_many_equal_points():
    chance = np.random.default_rng(0)
    points, weights = chance.normal(size=(300, 2)), chance.integers(1, 6, 300)
    weighted, repeated = ward(PlainJob(), points, weights), ward(PlainJob(), points.repeat(weights, axis=0))
    assert weighted.heights == pytest.approx(linkage(points.repeat(weights, axis=0), "ward")[-299:, 2])
    assert (weighted.cut(7).repeat(weights) == repeated.cut(7)).all()


def test_the_heights_add_up_to_the_squared_error_however_ties_go():
    points = np.random.default_rng(1).integers(0, 6, (900, 3)).astype(float)
    heights = ward(PlainJob(), points + 1.7e12).heights
    assert (heights**2).sum() / 2 == pytest.approx(((points - points.mean(axis=0)) ** 2).sum(), rel=1e-12)
