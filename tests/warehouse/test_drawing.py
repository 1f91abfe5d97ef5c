from collections import Counter

import pytest

import dbmine


def counts(rows, columns="COLUMNS(*)"):
    return Counter(rows.select(columns).select("CAST(COLUMNS(*) AS VARCHAR)").fetchall())


def same_sizes(twin, function, by, table="numbers", **options):
    """The rows from the warehouse, which has as many as DuckDB for each value of the columns `by`."""
    call = getattr(dbmine, function)
    here, there = call(table, con=twin.con, **options), call(twin.table(table), **options).fetch()
    assert (there.columns, there.types) == (here.columns, here.types)
    assert counts(there, by) == counts(here, by)
    return there


def test_split(twin):
    twin.store("twice", "FROM numbers UNION ALL FROM numbers WHERE price < 9")
    options = {"validation_fraction": 0.15, "strata": ["name", "weight"], "group_by": "select", "seed": 5}
    rows = same_sizes(twin, "split", 'name, weight, "select", part', "twice", **options)
    assert counts(rows, "* EXCLUDE (part)") == counts(twin.con.table("twice"))


def test_sample_with_replacement(twin):
    rows = counts(same_sizes(twin, "sample", "label", fraction=1.5, replace=True, strata="label"))
    assert rows.keys() < counts(twin.con.table("numbers")).keys()
    assert 80 < len(rows) < 106  # 120 (1 - exp(-1.5)) is 93


@pytest.mark.parametrize(
    ("function", "by", "options"),
    [
        ("sample", "1", {"fraction": 0.3}),
        ("sample", "1", {"size": 0}),
        ("sample", "1", {"size": 120}),
        ("sample", "1", {"size": 70_000, "replace": True}),
        ("sample", "1", {"size": 0, "replace": True}),
        ("sample", "name", {"size": 3, "group_by": "name"}),
        ("sample", "day, price", {"size": 50, "strata": ["day", "price"]}),
        ("split", "part", {}),
        ("split", "name, fold", {"folds": 7, "strata": "name"}),
        ("split", "label, a_fold", {"folds": 3, "group_by": "label", "prefix": "a_"}),
    ],
)
def test_sizes(on_postgres, function, by, options):
    same_sizes(on_postgres, function, by, **options)


@pytest.mark.parametrize("strata", [None, "name"])
def test_units_stay_together(on_postgres, strata):
    """A unit has two rows of one stratum and one of another, or a tie."""
    names = "CASE WHEN i % 3 = 0 OR i // 3 % 4 = 0 THEN i % 7 ELSE i // 3 % 5 END"
    on_postgres.store("units", f"SELECT i // 3 AS unit, i % 2 AS odd, {names} AS name FROM range(123) AS t(i)")
    rows = same_sizes(on_postgres, "split", "fold", "units", folds=4, keep_together="unit", strata=strata)
    assert len(counts(rows, "unit, fold")) == 41


def test_units_have_the_strata_that_duckdb_gives_them(on_postgres):
    on_postgres.store(
        "units", "SELECT i // 3 AS unit, i // 3 % 6 + (i % 3 = 0)::INTEGER AS name FROM range(126) AS t(i)"
    )
    same_sizes(on_postgres, "split", "unit % 6, part", "units", keep_together="unit", strata="name", seed=3)


def test_rows_follow_content_and_seed(on_postgres):
    backward = on_postgres.store("backward", "FROM numbers ORDER BY price DESC")
    first, again, other = (
        counts(dbmine.sample(table, 40, seed=seed).fetch())
        for table, seed in ((on_postgres.table(), 1), (backward, 1), (backward, 2))
    )
    assert first == again != other


def test_equal_rows_are_drawn_independently(on_postgres):
    rows = dbmine.sample(on_postgres.store("two", "SELECT i % 2 AS x FROM range(2000) AS t(i)"), 1000).fetch()
    found = counts(rows)
    assert found.total() == 1000
    assert 440 < found[("0",)] < 560


def test_a_source_that_changes(on_postgres):
    table = on_postgres.store("grows", "SELECT i AS id, i % 2 AS kind FROM range(1000) AS t(i)")
    lazy = dbmine.split(table, strata="kind")
    before = counts(lazy.fetch())
    on_postgres.execute("INSERT INTO grows SELECT i, 2 FROM generate_series(1000, 1999) AS i")
    assert before < counts(lazy.fetch())
    assert 250 < counts(lazy.filter("kind = 2").fetch(), "part")[("test",)] < 350


def test_a_random_view_is_refused_unless_its_rows_have_a_key(on_postgres):
    view = on_postgres.warehouse.sql("SELECT i, random() AS x FROM generate_series(1, 1000) AS i")
    for draw in (dbmine.split, lambda rows: dbmine.sample(rows, 100)):
        with pytest.raises(dbmine.DbmineError, match=r"other rows at each read.*to_table"):
            draw(view)
    parts = dbmine.split(view, keep_together="i")
    train, test = (counts(parts.filter(f"part = '{part}'").fetch(), "i") for part in ("train", "test"))
    assert (len(train), len(test), len(train | test)) == (700, 300, 1000)


def test_no_rows_and_too_few(on_postgres):
    on_postgres.store("none", "FROM numbers LIMIT 0")
    assert not on_postgres.agree("sample", "none", 5, strata="name")
    assert not on_postgres.agree("sample", "none", 5, replace=True)
    assert not on_postgres.agree("split", "none", folds=5)
    on_postgres.refuse("only 120 rows", "sample", "numbers", 121)
    on_postgres.refuse("only 3 values of keep_together", "split", "numbers", folds=4, keep_together="label")
