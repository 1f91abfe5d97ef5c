"""kmodes and kprototypes."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome, same
from tests.families.clusters.centred import clusters, records, store
from tests.naive.centres import lloyd
from tests.support import DATA, needs_data, rows


@pytest.mark.parametrize("gaps", [0, 0.25])
@pytest.mark.parametrize(("numbers", "categories", "k"), [(0, 7, 4), (0, 26, 11), (3, 4, 5), (60, 6, 12)])
def test_they_agree_with_the_naive_twin(con, numbers, categories, k, gaps):
    store(con, points := records(300, numbers, categories, gaps))
    start = [list(row) for row in dict.fromkeys(map(tuple, points[:20]))][:k]
    labels, centres, cost = lloyd(points, start, 2.5 if numbers else 1)
    named = [{f"x{place}": value for place, value in enumerate(centre)} for centre in start]
    call = f"kprototypes('t', {k}, gamma := 2.5, scale := 'none'" if numbers else f"kmodes('t', {k}"
    call += f", init := {named}"
    assert clusters(con, call + ")").tolist() == labels
    assert same(rows(con, f"SELECT COLUMNS('^x') FROM dbmine.{call}, output := 'centers')"), centres)
    con.execute(f"CREATE TABLE model AS FROM dbmine.{call}, output := 'model')")
    assert same(rows(con, "SELECT statistics['cost'] FROM model"), [[float(cost)]])
    assert rows(con, "SELECT list(prediction) FROM dbmine.predict('model', 't')") == [(labels,)]


@pytest.mark.parametrize("init", ["cao", [["a"] * 4] * 6])
def test_ties_do_not_go_by_the_order_of_rows(con, init):
    points, order = records(200, 0, 4, gaps=0.1), np.random.default_rng(0).permutation(200)
    store(con, points)
    expected = clusters(con, f"kmodes('t', 6, init := {init!r})")
    store(con, [points[place] for place in order])
    assert adjusted_rand_score(clusters(con, f"kmodes('t', 6, init := {init!r})"), expected[order]) == 1


@pytest.mark.parametrize("values", ["bbaa", "aabb"])
def test_the_first_of_equal_modes_wins(con, values):
    store(con, [[value] for value in values])
    assert rows(con, "SELECT x0 FROM dbmine.kmodes('t', 1, output := 'centers')") == [("a",)]
    assert "only two distinct points" in outcome(con, "FROM dbmine.kmodes('t', 3)")


def test_numbers_are_categories_when_named(con):
    con.execute("CREATE TABLE t AS FROM (VALUES (1, 2.50, true), (1, 2.50, true), (900, 1.00, false)) r(a, b, c)")
    call = "kmodes('t', 2, columns := ['a', 'b', 'c'], output := 'centers', init := [{}, {{a: 1, b: 2.5, c: true}}])"
    found = rows(con, "SELECT count, a, b, c FROM dbmine." + call.format("{a: 900, b: 1, c: false}"))
    assert found == [(1, 900, 1, False), (2, 1, 2.5, True)]
    assert 'init has 7 for column "a", but no row' in outcome(
        con, "FROM dbmine." + call.format("{a: 7, b: 1, c: true}")
    )
    assert "has no categorical column" in outcome(con, "FROM dbmine.kmodes('SELECT a FROM t', 2)")


def test_gamma_trades_numbers_against_categories(con):
    store(con, [[0.0, "a"], [1.0, "b"], [10.0, "a"], [11.0, "b"]])
    assert clusters(con, "kprototypes('t', 2)").tolist() == [0, 0, 1, 1]
    assert clusters(con, "kprototypes('t', 2, gamma := 9)").tolist() == [0, 1, 0, 1]
    assert same(rows(con, "SELECT statistics['gamma'] FROM dbmine.kprototypes('t', 2, output := 'model')"), [[0.5]])


@needs_data
def test_kmodes_finds_the_parties_in_the_votes(con):
    found = rows(con, f"SELECT cluster, Class FROM dbmine.kmodes('{DATA}/tables/vote.csv', 2, exclude := ['Class'])")
    assert adjusted_rand_score(*zip(*(row for row in found if row[0] is not None), strict=True)) > 0.5
