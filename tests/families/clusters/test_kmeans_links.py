import itertools

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome
from tests.families.clusters.centred import clusters, store

LINE = "CREATE TABLE t AS SELECT * FROM (VALUES (1, 0), (2, 1), (3, 2), (4, 10), (5, 11), (6, 12), (7, NULL)) r(id, x)"


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        ("cannot_link := [[2, 3]]", [0, 0, 1, 1, 1, 1]),
        ("must_link := [[3, 4], [4, 6]]", [0, 0, 1, 1, 1, 1]),
        ("must_link := [[3, 7], [7, 6]]", [0, 0, 1, 1, 1, 1]),
        ("must_link := [[1, 2], [2, 3], [3, 4], [4, 5]]", [0, 0, 0, 0, 0, 1]),
        ("must_link := [[1, 6], [2, 5], [3, 2], [4, 3]], cannot_link := [[1, 2]]", [0, 1, 1, 1, 1, 0]),
        ("must_link := []", [0, 0, 0, 1, 1, 1]),
    ],
)
def test_links_move_rows(con, links, expected):
    con.execute(LINE)
    assert clusters(con, f"kmeans('t', 2, id := 'id', {links})").tolist() == [*expected, None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("must_link := [[1, 2]]", "need id"),
        ("id := 'id', must_link := [1, 2]", "must_link must be a list of pairs of ids"),
        ("id := 'id', must_link := [[1, 9]]", "a link names '9', but no row has that in column \"id\""),
        ("id := 'id', must_link := [[1, 1.5]]", "but no row has that"),
        ("id := 'id', cannot_link := [[1, 1]]", "apart from itself"),
        (
            "id := 'id', must_link := [[1, 2], [2, 3]], cannot_link := [[3, 1]]",
            "parts '3' and '1', but must_link joins",
        ),
        ("id := 'id', cannot_link := [[1, 2], [2, 3], [1, 3]]", "no way to meet cannot_link among '1', '2', '3'"),
        ("id := 'id', must_link := [[1, 2], [2, 3], [3, 4], [4, 5], [5, 6]]", "joins the rows into only 1"),
    ],
)
def test_links_that_cannot_be_met(con, options, message):
    con.execute(LINE)
    assert message in outcome(con, f"FROM dbmine.kmeans('t', 2, {options})")


def test_ids_are_text_and_belong_to_groups(con):
    con.execute(
        """CREATE TABLE t AS SELECT g, g || '''' || n AS name, [0, 1, 2, 10, 11][n] AS x
        FROM range(1, 6) r(n), unnest(['b', 'a']) s(g) ORDER BY n, g"""
    )
    call = "kmeans('t', 2, id := 'name', group_by := ['g'], {})"
    found = clusters(con, call.format("cannot_link := [['b''2', 'b''3'], ['a''1', 'b''1']]"))
    assert (found[::2].tolist(), found[1::2].tolist()) == ([0, 0, 0, 1, 1], [0, 0, 1, 1, 1])
    assert "in different groups" in outcome(con, "FROM dbmine." + call.format("must_link := [['a''1', 'b''1']]"))
    assert "5 rows have that" in outcome(con, "FROM dbmine.kmeans('t', 2, id := 'g', must_link := [['a', 'b']])")


@pytest.mark.parametrize("seed", range(8))
def test_links_are_met_whenever_they_can_be(con, seed):
    chance = np.random.default_rng(seed)
    store(con, np.column_stack([np.arange(7), chance.normal(size=7)]))
    pairs = chance.permutation(list(itertools.combinations(range(7), 2)))[:13].tolist()
    ways = itertools.product(range(3), repeat=7)
    found = outcome(con, f"SELECT cluster FROM dbmine.kmeans('t', 3, id := 'x0', cannot_link := {pairs})")
    if any(all(way[a] != way[b] for a, b in pairs) for way in ways):
        assert all(found[a] != found[b] for a, b in pairs)
    else:
        assert "there is no way" in found


def test_links_from_the_truth_lead_towards_it(con):
    chance = np.random.default_rng(0)
    truth = chance.integers(3, size=600)
    store(con, np.column_stack([np.arange(600), np.eye(3)[truth] * 1.5 + chance.normal(size=(600, 3))]))
    pairs = chance.integers(600, size=(1200, 2))
    together, apart = (pairs[(truth[pairs[:, 0]] == truth[pairs[:, 1]]) == wanted] for wanted in (True, False))
    found = clusters(
        con, f"kmeans('t', 3, id := 'x0', must_link := {together.tolist()}, cannot_link := {apart.tolist()})"
    )
    assert (found[together[:, 0]] == found[together[:, 1]]).all()
    assert (found[apart[:, 0]] != found[apart[:, 1]]).all()
    assert (
        adjusted_rand_score(truth, found)
        > 0.8
        > 0.5
        > adjusted_rand_score(truth, clusters(con, "kmeans('t', 3, id := 'x0')"))
    )


def test_whole_doubles_name_the_ids_of_an_integer_column(con):
    store(con, [[1, 0.0], [2, 9.0], [3, 20.0]])
    assert clusters(con, "kmeans('t', 2, id := 'x0', must_link := [[2.0, 3]])").tolist() == [0, 1, 1]
    assert "names '2.5'" in outcome(con, "FROM dbmine.kmeans('t', 2, id := 'x0', must_link := [[1, 2.5]])")
