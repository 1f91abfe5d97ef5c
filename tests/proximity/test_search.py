"""Whatever the bounds rule out, a search must find just what measuring all pairs finds."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from dbmine.proximity.metric import TOTALS, Metric, Term
from dbmine.proximity.search import Search
from tests.proximity.jobs import PlainJob

MEASURES = [
    ("euclidean", 2, [Term.DIFFERENCE]),
    ("euclidean", 2, [Term.DIFFERENCE, Term.MISMATCH]),
    ("manhattan", 1, [Term.DIFFERENCE]),
    ("chebyshev", 1, [Term.DIFFERENCE, Term.DIFFERENCE, Term.MISMATCH]),
    *(("minkowski", power, [Term.DIFFERENCE]) for power in (1.5, 3, 7)),
    ("cosine", 1, [Term.DIFFERENCE]),
    ("tanimoto", 1, [Term.DIFFERENCE, Term.MISMATCH]),
    ("matching", 1, [Term.MISMATCH]),
    ("jaccard", 1, [Term.PRESENCE]),
    ("mixed", 1, [Term.DIFFERENCE, Term.MISMATCH]),
    ("mixed", 1, list(Term)),
]
SHAPES = {
    "cloud": lambda chance, size: chance.normal(size=size),
    "grid": lambda chance, size: chance.integers(0, 4, size) / 1.0,
    "tenths": lambda chance, size: chance.integers(-6, 6, size) / 10,
    "far apart": lambda chance, size: chance.integers(0, 9, size) + 1.7e12 * chance.integers(0, 2, (size[0], 1)),
    "skewed": lambda chance, size: np.exp(12 * chance.normal(size=size)),
    "tiny": lambda chance, size: chance.normal(size=size) * 10.0 ** chance.choice([-170, -100], (size[0], 1)),
}


def drawn(name, power, terms, shape, seed):
    """A metric, points, and queries."""
    chance = np.random.default_rng([seed, len(name), len(shape), int(power * 2), len(terms)])
    width = chance.choice([[1, 2, 3], [5, 17, 33]][seed % 2])
    values = SHAPES[shape](chance, (330, width))
    if chance.random() < 0.4:
        values[chance.random(values.shape) < 0.1] = np.nan
    weights = chance.choice([0, 0.3, 1, 7], width) if chance.random() < 0.4 else np.ones(width)
    metric = Metric(TOTALS[name], float(power), np.resize(np.int8(terms), width), weights, np.isnan(values).any())
    return metric, values[:270], values[250:]


def ranked(apart, k):
    places = np.argsort(apart, axis=1, kind="stable")[:, :k]
    distances = np.take_along_axis(apart, places, axis=1)
    return np.where(np.isinf(distances), -1, places), distances


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("name", "power", "terms"), MEASURES)
def test_agrees_with_all_pairs(name, power, terms, shape, seed):
    metric, points, queries = drawn(name, power, terms, shape, seed)
    search = Search(metric, points, PlainJob())
    among, outside = metric.between(points, points), metric.between(queries, points)
    np.testing.assert_array_equal(search.nearest(None, 6), ranked(among + np.diag([np.inf] * len(points)), 6))
    np.testing.assert_array_equal(search.nearest(queries, 3), ranked(outside, 3))
    np.testing.assert_array_equal(Search(metric, points[:9]).nearest(queries, 1), ranked(outside[:, :9], 1))
    finite = np.sort(np.append(among[np.isfinite(among)], 0))
    for reach in finite[[len(finite) // 70, len(finite) * 3 // 4]]:
        np.testing.assert_array_equal(search.counts(queries, reach, 999), (outside <= reach).sum(axis=1))
        is_member = (among <= reach).sum(axis=1) >= 4
        np.testing.assert_array_equal(search.counts(None, reach, 4) >= 4, is_member)
        count, expected = connected_components(np.tril(among <= reach)[is_member][:, is_member], directed=False)
        labels, found = search.components(reach, is_member)
        assert found == count == len(set(zip(labels[is_member], expected, strict=True)))
        assert (labels[~is_member] == -1).all()


def test_queries_far_beyond_the_points():
    points = np.random.default_rng(0).normal(size=(500, 2))
    metric, queries = (
        Metric(TOTALS["euclidean"], 2.0, np.zeros(2, np.int8), np.ones(2)),
        points * 10.0 ** np.c_[:500:5].repeat(5, 0).clip(0, 140),
    )
    np.testing.assert_array_equal(
        Search(metric, points).nearest(queries, 2), ranked(metric.between(queries, points), 2)
    )


def test_points_on_their_principal_axes_serve_queries_with_gaps():
    chance = np.random.default_rng(0)
    points = chance.integers(0, 5, (900, 4)) @ chance.integers(0, 3, (4, 40)) + 1.7e9
    points[[0, 899], 3] = np.nan
    queries = np.where(chance.random((99, 40)) < 0.02, np.nan, points[:99] + 1)
    metric = Metric(TOTALS["euclidean"], 2.0, np.zeros(40, np.int8), np.ones(40))
    np.testing.assert_array_equal(
        Search(metric, points).nearest(queries, 9), ranked(metric.between(queries, points), 9)
    )


def test_many_copies_are_searched_once():
    metric = Metric(TOTALS["euclidean"], 2.0, np.zeros(2, np.int8), np.ones(2), False)
    found = Search(metric, np.tile([[0.0, 1], [5, 1]], (200_000, 1))).nearest(None, 2)
    assert found.places[[0, 1, 2, -1]].tolist() == [[2, 4], [3, 5], [0, 4], [1, 3]]
    assert not found.distances.any()
