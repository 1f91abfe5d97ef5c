import logging

import numpy as np
import pytest

import dbmine
from tests.support import DATA, needs_data
from tests.warehouse.twins import NUMBERS

_FIVE = [
    [30.0, 2.0, 5.0, 1.7e9 + 3, "2018-10-25"],
    [50.0, 15.0, 20.0, 1.7e9 + 30, "2018-11-20"],
    [900.0, 0.0, 0.0, 1.7e9, "2018-10-25"],  # which no row is nearest to
]


def _values(twin, rows, names="x"):
    listed = ", ".join(f"({row})" for row in rows)
    twin.store("listed", f"SELECT CAST(COLUMNS(*) AS DOUBLE) FROM (VALUES {listed}) AS t({names})")


def _agree_on_centres(twin, source, k, **options):
    """There is no diameter, and a mean time may differ by its last microsecond."""
    calls = (
        dbmine.kmeans(source, k, output="centers", con=twin.con, **options),
        dbmine.kmeans(twin.table(source), k, output="centers", **options),
    )
    assert calls[1].types == calls[0].types
    here, there = (rows.to_arrow_table().to_pylist() for rows in calls)
    for own, theirs in zip(there, here, strict=True):
        if "day" in own:
            assert abs((own.pop("day") - theirs.pop("day")).total_seconds()) < 1e-5
        close = {name: pytest.approx(x, rel=1e-12) for name, x in theirs.items() if isinstance(x, float)}
        assert own == theirs | close | {"diameter": None}


def _sse(source, k, **options):
    return dbmine.kmeans(source, k, output="model", **options).select("statistics['sse']").fetchall()[0][0]


def test_from_given_centres_rows_get_the_same_clusters(twin):
    rows = twin.agree("kmeans", "numbers", 3, init=_FIVE, columns=NUMBERS, group_by=["select"], max_iterations=2)
    assert {row[-1] for row in rows} == {0, 1, 2}


def test_small_far_clusters_are_found_and_numbered_by_size(twin):
    far = "CASE WHEN i < 2 THEN 1e6 WHEN i < 5 THEN -1e4 WHEN i < 9 THEN 300 ELSE 0 END"
    table = twin.store("clouds", f"SELECT sin(i) + {far} AS x, cos(i * 1.7) AS y FROM range(3000) AS t(i)")
    found = dbmine.kmeans(table, 4, scale="none", output="centers").select("cluster, count, round(x, -2)")
    assert found.fetchall() == [(0, 2991, 0), (1, 4, 300), (2, 3, -1e4), (3, 2, 1e6)]


@pytest.mark.parametrize(
    "options",
    [{}, {"scale": "mad", "tolerance": 0.05}, {"scale": "minmax", "max_iterations": 1}, {"group_by": ["label"]}],
)
def test_from_given_centres_models_and_centres_are_the_same(on_postgres, options):
    options = {"init": _FIVE, "columns": NUMBERS, **options}
    if "group_by" in options:
        options |= {"init": _FIVE[:2]}
    on_postgres.agree("kmeans", "numbers", len(options["init"]), output="model", **options)
    _agree_on_centres(on_postgres, "numbers", len(options["init"]), **options)


def test_ties_and_empty_clusters_go_as_they_do_here(on_postgres):
    _values(on_postgres, [f"{x}, {y}" for x in range(5) for y in range(3)] + ["NULL, NULL", "2, NULL"], "x, y")
    for init in ([[1, 1], [3, 1]], [[2, 1]] * 4):
        on_postgres.agree("kmeans", "listed", len(init), init=init, scale="none")
        on_postgres.agree("kmeans", "listed", len(init), init=init, scale="none", output="model")


def test_a_column_of_zeros_in_a_cluster_never_underflows(on_postgres):
    on_postgres.store("flags", "SELECT (i / 3000) ^ 2 AS x, 9.0 * (i % 50 = 0)::DOUBLE AS y FROM range(3000) AS t(i)")
    init = [[0.001 * place, 0.1] for place in range(5)] + [[0.5, 9.0]]
    _agree_on_centres(on_postgres, "flags", 6, init=init, scale="none")


@pytest.mark.parametrize("init", ["kmeans++", "random"])
def test_duplicates(on_postgres, init):
    _values(on_postgres, [8, 3, 3, 3, 8])
    centres = dbmine.kmeans(on_postgres.table("listed"), 2, init=init, output="centers").select("cluster, count, x")
    assert centres.fetchall() == [(0, 3, 3), (1, 2, 8)]
    on_postgres.refuse("only two distinct points", "kmeans", "listed", 3, init=init)


def test_groups_and_columns_without_values(on_postgres):
    _values(on_postgres, ["1, 1, NULL, 7", "1, 4, NULL, 7", "2, NULL, NULL, NULL", "NULL, 5, NULL, 7"], "g, x, y, z")
    on_postgres.agree("kmeans", "listed", 1, group_by=["g"])
    _agree_on_centres(on_postgres, "listed", 1, group_by=["g"])
    on_postgres.agree("kmeans", "listed", 2, columns=["y"])
    on_postgres.refuse("no row of", "kmeans", "listed", 1, group_by=["g"], output="model")
    on_postgres.refuse("needs at least 2 rows.*in the group", "kmeans", "listed", 2, group_by=["g"])
    on_postgres.store("nothing", "FROM listed LIMIT 0")
    for output in ("rows", "centers"):
        assert on_postgres.agree("kmeans", "nothing", 2, output=output) == []
    on_postgres.refuse("no row of", "kmeans", "nothing", 2, output="model")
    for output in ("rows", "model"):
        assert on_postgres.agree("kmeans", "nothing", 2, group_by=["g"], output=output) == []


def test_refusals(on_postgres):
    on_postgres.store("keyed", "SELECT i, i * i % 101 AS n, if(i = 7, 'inf', sin(i)) AS x FROM range(60) AS t(i)")
    on_postgres.refuse('^[^"]*"i" is an identifier', "kmeans", "keyed", 2)
    on_postgres.refuse("infinite value", "kmeans", "keyed", 2, exclude=["i"])
    _values(on_postgres, [3, 3, 8])
    on_postgres.refuse("only two distinct points", "kmeans", "listed", 3, init=[1, 2, 3])
    with pytest.raises(dbmine.DbmineError, match="must_link or cannot_link cannot run inside"):
        dbmine.kmeans(on_postgres.table("keyed"), 2, id="i", must_link=[[1, 2]])


def test_the_start_follows_the_seed_and_not_the_order_of_the_rows(on_postgres):
    def centres(order, seed):
        table = on_postgres.store(
            "even", f"SELECT sin(i) AS x, sin(i * i) AS y FROM range(900) AS t(i) ORDER BY {order}"
        )
        return np.array(
            dbmine.kmeans(table, 5, max_iterations=1, seed=seed, output="model").fetchall()[0][-1]["points"]
        )

    assert centres("x", 1) == pytest.approx(first := centres("y", 1))
    assert centres("x", 2) != pytest.approx(first)


def test_a_point_with_many_copies_has_the_weight_of_all(on_postgres):
    table = on_postgres.store("heaped", "SELECT if(i < 9000, 4, i % 2 * 8 + sin(i)) AS x FROM range(10000) AS t(i)")
    counts = dbmine.kmeans(table, 3, restarts=1, max_iterations=1, output="centers").select("count")
    assert counts.fetchall() == [(9000,), (500,), (500,)]


def test_groups_and_restarts_share_their_statements(on_postgres, caplog):
    table = on_postgres.store("many", "SELECT i // 30 AS g, i % 3 * 50 + sin(i) AS x FROM range(900) AS t(i)")
    with caplog.at_level(logging.DEBUG, "dbmine"):
        counts = dbmine.kmeans(table, 3, group_by=["g"], output="centers").select("count").fetchall()
    assert counts == [(10,)] * 90
    assert len(caplog.records) < 20


@needs_data
def test_the_defaults_find_the_clusters_of_s1(on_postgres):
    table = on_postgres.store("s1", f"SELECT x, y FROM '{DATA}/shapes/s1.csv'")
    best = _sse("s1", 15, con=on_postgres.con)
    assert [_sse(table, 15, seed=seed) for seed in range(3)] == pytest.approx([best] * 3, rel=1e-4)
