import itertools
import math

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist, pdist

import dbmine
from tests.support import rows


def store(con, points, ids=None, name="t"):
    columns = {f"x{place}": column for place, column in enumerate(points.T)}
    con.register(name, pa.table({"id": np.arange(len(points)) if ids is None else ids, **columns}))


@pytest.mark.parametrize(("metric", "peer"), [("euclidean",) * 2, ("manhattan", "cityblock"), ("cosine",) * 2])
def test_each_pair_comes_once_in_the_order_of_the_ids(con, metric, peer):
    chance = np.random.default_rng(0)
    points, ids = chance.normal(size=(500, 3)) * [1, 10, 100], chance.permutation(500)
    store(con, points[ids], ids)
    found = rows(con, f"FROM dbmine.distances('t', 'id', '{metric}')")
    assert [row[:2] for row in found] == list(itertools.combinations(range(500), 2))
    np.testing.assert_allclose([row[2] for row in found], pdist(points, peer), atol=1e-12)


def test_the_textbook_example_of_mixed_types(con):
    con.execute("""
        CREATE TYPE grade AS ENUM ('fair', 'good', 'excellent');
        CREATE TABLE t (id INTEGER, code VARCHAR, mark grade, amount DOUBLE, growth DOUBLE);
        INSERT INTO t VALUES (1, 'A', 'excellent', 45, 445), (2, 'B', 'fair', 22, 22), (3, 'C', 'good', 64, 164),
            (4, 'A', 'excellent', 28, 1210)""")

    def found(options):
        return [row[2] for row in rows(con, f"FROM dbmine.distances('t', 'id', {options})")]

    assert found("columns := ['code']") == [1, 1, 0, 1, 1, 1]
    assert found("columns := ['mark'], ordinal := ['mark']") == [1, 0.5, 0, 0.5, 1, 0.5]
    by_amount = found("exclude := ['growth'], ordinal := ['mark']")
    assert by_amount == pytest.approx([0.85, 0.65, 0.13, 0.83, 0.71, 0.79], abs=0.005)
    by_growth = found("exclude := ['amount'], ordinal := ['mark'], ratio := ['growth']")
    assert by_growth == pytest.approx([0.92, 0.58, 0.08, 0.67, 1, 0.67], abs=0.005)


def test_shared_absences_are_no_likeness(con):
    con.execute("""CREATE TABLE t AS FROM (VALUES ('Jack', 1, 0, 1, 0, 0, 0), ('Mary', 1, 0, 1, 0, 1, 0),
        ('Jim', 1, 1, 0, 0, 0, 0)) AS _(name, fever, cough, a, b, c, d)""")
    expected = [("Jack", "Jim", 2 / 3), ("Jack", "Mary", 1 / 3), ("Jim", "Mary", 3 / 4)]
    assert dbmine.distances("t", "name", "jaccard", con=con).fetchall() == expected
    flags = ["fever", "cough", "a", "b", "c", "d"]
    assert dbmine.distances("t", "name", asymmetric_binary=flags, con=con).fetchall() == expected


def test_rows_that_cannot_be_compared_get_nulls(con):
    con.execute("CREATE TABLE t AS FROM (VALUES (1, 0, NULL), (2, NULL, NULL), (3, NULL, 5), (4, 3, NULL)) _(id, x, y)")
    far = math.sqrt(18)
    pairs = rows(con, "FROM dbmine.distances('t', 'id')")
    assert pairs == [(a, b, far if (a, b) == (1, 4) else None) for a, b in itertools.combinations(range(1, 5), 2)]
    near = rows(con, "FROM dbmine.neighbors('t', 'id')")
    assert near == [(1, 4, far, 1), (2, None, None, None), (3, None, None, None), (4, 1, far, 1)]


@pytest.mark.parametrize("function", ["distances", "neighbors"])
@pytest.mark.parametrize(
    "id",
    [
        "DATE '2020-01-01' + i::INT",
        "i::HUGEINT << 100",
        "md5(i::TEXT)::UUID",
        "{n: i, s: 'a,''b '}",
        "(i + 1) / 3",
        "[chr(i::INT)::BLOB]",
    ],
)
def test_ids_keep_their_type(con, function, id):
    con.execute(f"CREATE TABLE t AS SELECT {id} AS id, i * 1.5 AS x FROM range(2) _(i)")
    found = con.sql(f"SELECT a, b FROM dbmine.{function}('t', 'id')")
    assert found.types == [con.table("t").types[0]] * 2
    assert found.fetchall()[0] == rows(con, "SELECT min(id), max(id) FROM t")[0]


@pytest.mark.parametrize("function", ["distances", "neighbors"])
@pytest.mark.parametrize(("id", "complaint"), [("NULL", "a missing value"), ("'nan'", "a missing"), ("7", "7.0 more")])
def test_each_row_needs_an_id_of_its_own(con, function, id, complaint):
    con.execute(f"CREATE TABLE t AS FROM (VALUES (7::DOUBLE, 1), (8, 2), ({id}, 3)) _(id, x)")
    with pytest.raises(duckdb.InvalidInputException, match=f'{function}: column "id" of t has {complaint}'):
        rows(con, f"SELECT count(*) FROM dbmine.{function}('t', 'id')")


def test_too_many_pairs_are_refused_or_streamed(con):
    con.execute("CREATE TABLE t AS SELECT i AS id, sin(i) AS x FROM range(50000) _(i); SET memory_limit = '200MB'")
    with pytest.raises(duckdb.InvalidInputException, match=r"1,249,975,000 pairs.*use neighbors"):
        rows(con, "FROM dbmine.distances('t', 'id')")
    assert rows(con, "FROM dbmine.distances('t', 'id', max_results := 2e9) LIMIT 1") == [(0, 1, math.sin(1))]


@pytest.mark.parametrize("width", [2, 30])
def test_neighbours_tie_by_id_whatever_the_order_and_the_offset(con, width):
    chance = np.random.default_rng(width)
    points, ids = chance.integers(0, 4, (700, width)).astype(float), chance.permutation(700)
    apart = cdist(points, points) + np.diag([np.inf] * 700)
    nearest = np.argsort(apart, axis=1, kind="stable")[:, :5]
    store(con, points[ids] + 1.7e12, ids)
    expected = [(a, b, apart[a, b], rank) for a in range(700) for rank, b in enumerate(nearest[a], 1)]
    assert rows(con, "FROM dbmine.neighbors('t', 'id')") == expected


def test_neighbours_in_another_source_by_group(con):
    con.execute("""
        CREATE TABLE t AS FROM (VALUES ('q', 1, 4), ('p', 1, 4), ('r', 2, 0)) _(g, id, x);
        CREATE TABLE u AS FROM (VALUES (6, 'b', 'p'), (NULL, 'A', 'p'), (2, 'a', 'p'), (9, 'a', 'q'), (1, 'z', 'o'))
            _(x, id, g)""")
    assert rows(con, "FROM dbmine.neighbors('t', 'id', 9, 'u', group_by := ['g'])") == [
        ("p", 1, "a", 2, 1),
        ("p", 1, "b", 2, 2),
        ("q", 1, "a", 5, 1),
        ("r", 2, None, None, None),
    ]
    assert (
        rows(con, "SELECT b FROM dbmine.neighbors('t', 'id', other := 'FROM u LIMIT 0', group_by := 'g')")
        == [(None,)] * 3
    )
