import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dbmine.proximity.diameter import diameter
from dbmine.proximity.matrix import Matrix
from dbmine.proximity.metric import TOTALS, Metric, Term
from tests.naive import distances as naive
from tests.proximity.jobs import PlainJob

KINDS = {"number": Term.DIFFERENCE, "nominal": Term.MISMATCH, "asymmetric": Term.PRESENCE}
MEASURES = [
    ("euclidean", 2, "number", "euclidean", {}),
    ("manhattan", 1, "number", "cityblock", {}),
    ("chebyshev", 1, "number", "chebyshev", {}),
    ("minkowski", 3.5, "number", "minkowski", {"p": 3.5}),
    ("cosine", 1, "number", "cosine", {}),
    ("tanimoto", 1, "number", lambda a, b: 1 - a @ b / (a @ a + b @ b - a @ b), {}),
    ("matching", 1, "nominal", "hamming", {}),
    ("jaccard", 1, "asymmetric", "jaccard", {}),
]


def metric(name, power, kinds, weights=None, has_gaps=False):
    terms = np.array([KINDS[kind] for kind in kinds], np.int8)
    return Metric(TOTALS[name], float(power), terms, np.array(weights or [1] * len(kinds), float), has_gaps)


def drawn(kind, rows, width=5):
    rng = np.random.default_rng(rows)
    return rng.normal(size=(rows, width)) if kind == "number" else rng.integers(0, 2, (rows, width)).astype(float)


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize(("name", "power", "kind", "peer", "options"), MEASURES)
def test_agrees_with_scipy(name, power, kind, peer, options, has_gaps):
    points, others = drawn(kind, 7), drawn(kind, 600)
    found = metric(name, power, [kind] * 5, has_gaps=has_gaps).between(points, others)
    assert found == pytest.approx(cdist(points, others, peer, **options), abs=1e-13)


@pytest.mark.parametrize(("name", "power"), [("euclidean", 2), ("minkowski", 3), ("chebyshev", 1), ("mixed", 1)])
def test_gaps_and_weights_agree_with_a_naive_twin(name, power):
    rng, weights = np.random.default_rng(0), [1, 2.5, 0, 0.5]
    kinds = ["number", "nominal", "number", "asymmetric"] if name == "mixed" else ["number"] * 4
    points = np.where(rng.random((60, 4)) < 0.35, np.nan, rng.integers(0, 3, (60, 4)) / 2)
    rows = [[None if math.isnan(value) else value for value in row] for row in points.tolist()]
    p = math.inf if name == "chebyshev" else power
    expected = [
        [naive.gower(a, b, kinds, weights) if name == "mixed" else naive.minkowski(a, b, p, weights) for b in rows]
        for a in rows
    ]
    assert metric(name, power, kinds, weights, True).between(points, points) == pytest.approx(np.array(expected))


def test_a_vector_of_zeros_is_like_only_another():
    points = np.array([[0.0, 0], [0, 0], [0.1, 0.3], [0.1, 0.3]])
    expected = [[0, 0, 1, 1]] * 2 + [[1, 1, 0, 0]] * 2
    for name in ("cosine", "tanimoto"):
        assert metric(name, 1, ["number"] * 2).between(points, points).tolist() == expected


@pytest.mark.parametrize("memory", [1 << 30, 20_000])
@pytest.mark.parametrize("width", [2, 40])
@pytest.mark.parametrize(("name", "power", "kind"), [measure[:3] for measure in MEASURES])
def test_the_diameter_is_the_greatest_of_all_distances(name, power, kind, width, memory):
    points, measure = drawn(kind, 1700, width) + (kind == "number"), metric(name, power, [kind] * width)
    centre = points.mean(axis=0) if kind == "number" else points[0]
    assert diameter(measure, Matrix.of(PlainJob(memory), points), centre) == measure.between(points, points).max()
