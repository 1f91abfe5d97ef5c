import pytest

import dbmine
from dbmine.tallies import slicing

# Enough rows to be sampled: all different, skewed, tied, mostly one value, far from 0, and with every kind of gap.
SHAPES = """
    SELECT
        CAST(i AS INTEGER) AS id,
        exp(9 * sin(i * 1.7)) AS skewed,
        floor(700 * sin(i * 0.37)) / 10 AS tied,
        CASE WHEN i % 5 = 0 THEN cos(i) ELSE 0 END AS sparse,
        CAST(CASE i % 41 WHEN 0 THEN 'nan' WHEN 1 THEN 'inf' WHEN 2 THEN '-inf' WHEN 3 THEN NULL
            ELSE 1.7e9 + sin(i * 2.3) END AS DOUBLE) AS gaps,
        7 AS constant,
        CAST(NULL AS DOUBLE) AS blank,
        CASE WHEN i % 1000 = 0 THEN 'rare' WHEN i % 3 = 0 THEN 'a' END AS part,
        CASE WHEN i % 37 <> 0 THEN (sin(i * 1.7) > 0.3)::INT + (sin(i * 0.37) + sin(i * i) > 0.5)::INT END AS class
    FROM range(3000) AS t(i)"""


@pytest.fixture
def shapes(on_postgres, monkeypatch):
    """Sliced as a large table is."""
    monkeypatch.setattr(slicing, "_SORTED_ROWS", 0)
    monkeypatch.setattr(slicing, "_FEW_SLICES", 8)
    on_postgres.store("shapes", SHAPES)
    return on_postgres


def test_quartiles(on_postgres):
    assert len(on_postgres.agree("normalize", "numbers", "robust", group_by="select")) == 120


def test_medians(shapes):
    assert len(shapes.agree("impute", "shapes", "median", columns=["gaps", "class"], group_by="part")) == 3000


@pytest.mark.parametrize("group_by", [None, "part"])
def test_quartiles_of_a_large_table(shapes, group_by):
    assert len(shapes.agree("normalize", "shapes", "robust", group_by=group_by)) == 3000


@pytest.mark.parametrize("x", ["skewed", "tied", "sparse", "gaps", "constant", "blank"])
def test_equal_frequencies(shapes, x):
    assert bool(shapes.agree("histogram", "shapes", x, method="frequency", bins=13, group_by="part")) == (x != "blank")


def test_rows_in_bins(twin, monkeypatch):
    monkeypatch.setattr(slicing, "_SORTED_ROWS", 0)
    assert len(twin.agree("discretize", "numbers", "frequency", bins=4, group_by="select")) == 120


def test_bins_by_entropy(twin):
    twin.store("shapes", SHAPES)
    assert len(twin.agree("discretize", "shapes", "entropy", target="class", output="bins")) > 8


def test_gain_ratio(twin):
    assert len(twin.agree("gain_ratio", "numbers", "label", group_by="select")) == 21


@pytest.mark.parametrize("method", ["width", "frequency", "kmeans", "entropy", "chimerge"])
def test_each_method(shapes, method):
    options = {"target": "class"} if method in ("entropy", "chimerge") else {}
    assert shapes.agree("discretize", "shapes", method, output="bins", group_by="part", **options)
    assert shapes.agree("discretize", "shapes", method, labels="index", **options)


@pytest.mark.parametrize("target", ["class", "constant", "part"])
def test_thresholds(shapes, target):
    assert len(shapes.agree("gain_ratio", "shapes", target)) == 8


def test_bins_from_other_rows(on_postgres):
    on_postgres.store("few", "FROM numbers WHERE \"select\" = 'a'")
    assert on_postgres.agree("discretize", "numbers", fit_on="few")
    on_postgres.refuse("few", "discretize", "numbers", "frequency", fit_on="few", group_by="select")


def test_no_rows(on_postgres):
    on_postgres.store("none", "FROM numbers LIMIT 0")
    assert not on_postgres.agree("gain_ratio", "none", "label")
    assert not on_postgres.agree("histogram", "none", "age", method="frequency")
    assert not on_postgres.agree("discretize", "none", "entropy", target="label")
    assert not on_postgres.agree("discretize", "none", "kmeans", output="bins", group_by="select")


def test_too_many_classes(shapes):
    shapes.refuse("more than 1,000 classes", "gain_ratio", "shapes", "id")
    shapes.refuse("more than 1,000 classes", "discretize", "shapes", "entropy", target="id")


def test_kmeans_up_to_so_many_values(on_postgres):
    on_postgres.store("most", "SELECT CAST(i * i AS DOUBLE) AS x FROM range(10000) AS t(i)")
    assert len(on_postgres.agree("discretize", "most", "kmeans", output="bins")) == 5
    with pytest.raises(dbmine.DbmineError, match='"x" has more than 10,000 different values'):
        dbmine.discretize(on_postgres.store("more", "FROM most UNION ALL SELECT 2"), "kmeans")
