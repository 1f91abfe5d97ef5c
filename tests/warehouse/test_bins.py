import pytest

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


def test_quartiles(twin):
    assert len(twin.agree("normalize", "numbers", "robust", group_by="select")) == 120


@pytest.mark.parametrize("group_by", [None, "part"])
def test_quartiles_of_a_large_table(shapes, group_by):
    assert len(shapes.agree("normalize", "shapes", "robust", group_by=group_by)) == 3000


@pytest.mark.parametrize("x", ["skewed", "tied", "sparse", "gaps", "constant", "blank"])
def test_equal_frequencies(shapes, x):
    assert bool(shapes.agree("histogram", "shapes", x, method="frequency", bins=13, group_by="part")) == (x != "blank")
