import pytest

import dbmine

_TYPED = """CREATE TABLE typed AS SELECT
    i AS id,
    CASE WHEN i % 5 > 0 THEN i + 0.000000000000000000001 END AS exact,
    CAST(CASE WHEN i % 6 > 0 THEN i END AS numeric(6, 2)) AS price,
    CAST(CASE WHEN i % 7 > 1 THEN 'glad' WHEN i % 7 = 1 THEN 'sad' END AS "My mood") AS mood,
    CAST(CASE WHEN i % 8 > 0 THEN md5(CAST(i AS text)) END AS uuid) AS token,
    CASE WHEN i % 9 > 0 THEN jsonb_build_object('i', i) END AS extra,
    CASE WHEN i % 4 > 0 THEN 'x' END AS note,
    CAST(i AS float8) AS x
FROM generate_series(1, 40) AS i"""
_TYPES = """SELECT format_type(atttypid, atttypmod) FROM pg_attribute
    WHERE attrelid = CAST('{}' AS regclass) AND attnum > 0 ORDER BY attnum"""


@pytest.fixture
def typed(on_postgres):
    on_postgres.execute("""CREATE TYPE "My mood" AS ENUM ('sad', 'glad')""")
    on_postgres.execute(_TYPED)
    return on_postgres.table("typed")


def test_impute(twin):
    assert twin.agree("impute", "numbers", group_by="select", constants={"weight": "-1"})


def test_unit_rows(twin):
    assert twin.agree("normalize", "numbers", "l2", columns=["age", "price", "Group Id"])


@pytest.mark.parametrize(
    "options",
    [
        {"method": "mode"},
        {"method": "median", "group_by": ["label", "weight"]},
        {"method": "mean", "categorical": ["Group Id"]},
        {"method": "constant", "value": 0.125},
        {"method": "constant", "value": "it's \\", "constants": {"day": "2020-02-29", "label": "yes"}},
    ],
)
def test_impute_variants(on_postgres, options):
    assert on_postgres.agree("impute", "numbers", **options)


def test_times(twin):
    instant = "TIMESTAMP '2018-11-04 01:00:00' + to_minutes(CAST(price * 4 AS INTEGER))"
    twin.store("times", f"SELECT {instant} AS plain, CAST({instant} AS TIMESTAMPTZ) AS zoned FROM numbers LIMIT 5")
    assert twin.agree("impute", "times")


@pytest.mark.parametrize("method", ["log", "l1"])
def test_normalize_variants(on_postgres, method):
    assert on_postgres.agree("normalize", "numbers", method, columns=["age", "day"])


@pytest.mark.parametrize("function", ["impute", "normalize"])
def test_fit_on_either_side(on_postgres, function):
    train, con = on_postgres.store("train", "FROM numbers WHERE price > 5"), on_postgres.con
    call, options = getattr(dbmine, function), {"columns": ["age", "price"], "group_by": "select", "con": con}
    on_postgres.agree(function, "numbers", fit_on="train", columns=["age", "price"], group_by="select")
    expected, here, there = (
        rows.aggregate("sum(age), CAST(sum(price) AS DOUBLE), count(age)").fetchall()[0]
        for rows in (
            call("numbers", fit_on="train", **options),
            call("numbers", fit_on=train, **options),
            call(on_postgres.table(), fit_on="train", **options).fetch(),
        )
    )
    assert here == pytest.approx(expected)
    assert there == pytest.approx(expected)


def test_nothing_to_go_by(on_postgres):
    on_postgres.store("none", "FROM numbers LIMIT 0")
    assert not on_postgres.agree("impute", "none", group_by="select")
    assert on_postgres.agree("impute", "numbers", fit_on="none")
    on_postgres.refuse("no finite value", "normalize", "numbers", fit_on="none", columns=["age"])


def test_refusals(on_postgres):
    on_postgres.refuse("no logarithm", "normalize", "numbers", "log", columns=["weight"])
    on_postgres.refuse("is no value for column", "impute", "numbers", constants={"day": "soon"})
    on_postgres.store("large", "SELECT unnest([2 ** 60, NULL])::BIGINT AS id")
    on_postgres.refuse("whole number too large", "impute", "large")
    with pytest.raises(dbmine.DbmineError, match="'model' cannot run inside a warehouse"):
        dbmine.impute(on_postgres.table(), "model")


def test_norms_at_the_ends_of_the_range(on_postgres):
    on_postgres.store("ends", "FROM (VALUES (1e-200, 2e0), (0, 0), (NULL, 'nan')) AS t(a, b)")
    assert on_postgres.agree("normalize", "ends", "l2")
    for value, complaint in {"1e200": "too large", "1e-200": "too small", "inf": "infinite"}.items():
        on_postgres.store("ends", f"SELECT 0e0 AS a, CAST('{value}' AS DOUBLE) AS b")
        on_postgres.refuse(complaint, "normalize", "ends", "l2")


def test_a_chain_keeps_the_types_of_postgres(on_postgres, typed):
    filled = dbmine.impute(typed, exclude=["id", "token"], constants={"extra": "{}"})
    parts = dbmine.split(dbmine.normalize(filled, columns=["x"]), 0.25, strata="mood")
    parts.to_table("parts")
    expected = [name.replace("(6,2)", "(12,8)") for (name,) in on_postgres.execute(_TYPES.format("typed"))]
    assert [name for (name,) in on_postgres.execute(_TYPES.format("parts"))] == [*expected, "text"]
    assert on_postgres.execute("""SELECT count(*) FILTER (WHERE parts.exact = typed.exact), count(parts.exact),
        count(*) FILTER (WHERE parts.mood = 'glad'), count(parts.extra)
        FROM parts JOIN typed USING (id)""") == [(32, 40, 34, 40)]
    assert dbmine.sample(parts.filter("part = 'train'"), fraction=0.5).fetch().shape == (15, 9)


def test_a_text_goes_only_to_columns_that_hold_any(typed):
    counts = dbmine.impute(typed, "constant", value="unknown").fetch().aggregate("count(note), count(token)")
    assert counts.fetchall() == [(40, 35)]


def test_declared_types_carry_on(on_postgres, typed):
    scored = dbmine.predict(dbmine.naive_bayes(typed.fetch(), "mood", columns=["x"], con=on_postgres.con), typed)
    last = dbmine.sample(dbmine.normalize(dbmine.impute(scored), columns=["x"]), 9, strata="prediction").fetch()
    assert list(map(str, last.types[-4:-2])) == ["ENUM('sad', 'glad')", "MAP(ENUM('sad', 'glad'), DOUBLE)"]
