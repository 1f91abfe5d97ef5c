import datetime

import pytest

import dbmine
from tests.contract.examples import outcome
from tests.support import rows


@pytest.fixture
def con(con):
    con.execute("""
        CREATE TABLE t AS SELECT range % 10 AS x, ['a', 'b', 'c'][range % 3 + 1] AS c, range % 4 AS code,
            DATE '2020-01-01' + (range % 7)::INT AS day, if(x + code > 7, 'rare', 'usual') AS y FROM range(420);
        CREATE TABLE model AS FROM dbmine.naive_bayes('t', 'y', categorical := ['code'])""")
    return con


def scores(con, select, options=""):
    con.execute(f"CREATE OR REPLACE TABLE new AS {select}")
    return outcome(con, f"SELECT prediction, score FROM dbmine.predict('model', 'new'{options})")


def test_columns_go_by_name_and_are_read_as_the_models_types(con):
    expected = scores(con, "FROM t")
    assert scores(con, 'SELECT day AS "DAY", 5 AS extra, code, c, x FROM t') == expected
    assert scores(con, "SELECT COLUMNS(*)::VARCHAR FROM t") == expected
    casts = "x::DECIMAL(9, 2) AS x, c::ENUM('c', 'b', 'a') AS c, code::DOUBLE AS code, day::TIMESTAMP_NS AS day"
    assert scores(con, f"SELECT {casts} FROM t") == expected


def test_a_fraction_is_not_rounded_to_a_known_category(con):
    expected = scores(con, "SELECT * REPLACE (NULL AS code) FROM t")
    assert scores(con, "SELECT * REPLACE (code + 0.25 AS code) FROM t") == expected
    assert scores(con, "SELECT * REPLACE (1e30 AS code) FROM t") == expected
    assert scores(con, "SELECT * REPLACE ((code + 0.25)::VARCHAR AS code) FROM t") == expected


@pytest.mark.parametrize(
    ("levels", "sql_type"),
    [("'yes', 'no'", "BOOLEAN"), ("'TRUE', 'FALSE'", "BOOLEAN"), ("'007', '1'", "INTEGER"), ("'1', '2.50'", "DOUBLE")],
)
def test_text_that_has_been_read_as_another_type_finds_its_categories(con, levels, sql_type):
    con.execute(f"CREATE TABLE texts AS SELECT [{levels}, NULL, 'other'][code + 1] AS c, x > 3 * code AS y FROM t")
    con.execute("CREATE OR REPLACE TABLE model AS FROM dbmine.naive_bayes('texts', 'y')")
    expected = scores(con, "SELECT nullif(c, 'other') AS c FROM texts")
    assert len(set(expected)) == 3
    assert scores(con, f"SELECT TRY_CAST(c AS {sql_type}) AS c FROM texts") == expected


@pytest.mark.parametrize(
    ("select", "message"),
    [
        (
            "SELECT * RENAME (code AS codes) FROM t",
            'no column "code" in new, but it is a feature of the model; did you',
        ),
        ("SELECT * REPLACE ('many' AS x) FROM t", """column "x" has the value 'many', but is DOUBLE in the model"""),
        ("SELECT * REPLACE ('n/a' AS code) FROM t", "has the value 'n/a', but is BIGINT in the model"),
        ("SELECT * REPLACE (x AS day) FROM t", 'column "day" is BIGINT in new, but DATE in the model'),
        ("SELECT * REPLACE ([x] AS x) FROM t", 'column "x" is BIGINT[] in new'),
        ("SELECT *, 1 AS score FROM t", 'column "score" has the name of a result column; set prefix'),
    ],
)
def test_what_cannot_be_read_is_named(con, select, message):
    assert message in scores(con, select)


def test_the_added_columns_agree(con):
    scored = dbmine.predict("model", "t", prefix="m_", con=con)
    assert scored.columns[5:] == ["m_prediction", "m_probabilities", "m_confidence", "m_score"]
    for *_, prediction, probabilities, confidence, score in scored.fetchall():
        assert probabilities[prediction] == confidence == max(probabilities.values())
        assert probabilities["rare"] == score


def test_the_threshold_is_inclusive_and_for_the_positive_class(con):
    threshold = sorted(score for _, score in scores(con, "FROM t", ", positive := 'usual'"))[300]
    found = scores(con, "FROM t", f", positive := 'usual', threshold := '{threshold}'::DOUBLE")
    assert all((prediction == "usual") == (score >= threshold) for prediction, score in found)
    assert "positive is 'odd', but the classes are" in scores(con, "FROM t", ", positive := 'odd'")
    con.execute("CREATE OR REPLACE TABLE model AS FROM dbmine.naive_bayes('t', 'c')")
    assert {score for _, score in scores(con, "FROM t")} == {None}
    assert "of these 3, name one as positive" in scores(con, "FROM t", ", threshold := 0.2")


@pytest.mark.parametrize("sql_type", ["BOOLEAN", "TINYINT", "DOUBLE", "DECIMAL(4,1)", "HUGEINT", "VARCHAR"])
def test_a_prediction_has_the_targets_type(con, sql_type):
    con.execute(f"CREATE TABLE typed AS SELECT x, (x > 2)::INT::{sql_type} AS y FROM t")
    con.execute("CREATE TABLE m AS FROM dbmine.naive_bayes('typed', 'y')")
    scored = con.sql("FROM dbmine.predict('m', 'FROM typed WHERE x = 9')")
    assert scored.project("typeof(prediction), prediction = y, score > 0.5").distinct().fetchall() == [
        (sql_type, True, True)
    ]


def test_groups_of_several_columns_may_have_nulls_and_other_types(con):
    con.execute("""CREATE TABLE g AS SELECT x, nullif(c, 'c') AS c, day, concat(nullif(c, 'c'), day) AS y FROM t
        WHERE NOT (c = 'a' AND day = '2020-01-02')""")
    models = dbmine.naive_bayes("g", "y", group_by=["c", "day"], con=con)
    scored = dbmine.predict(models, "SELECT x, nullif(c, 'c') AS c, day::TIMESTAMP AS day FROM t", con=con)
    for c, day, prediction in scored.project("c, day::DATE, prediction").fetchall():
        assert prediction == (None if (c, day) == ("a", datetime.date(2020, 1, 2)) else f"{c or ''}{day}")


@pytest.mark.parametrize("source", ["big", "seen"])
def test_rows_keep_their_order(con, source):
    con.execute("""CREATE TABLE big AS SELECT range AS position, t.* FROM range(1000), t ORDER BY position;
        CREATE VIEW seen AS FROM big WHERE hash(position) % 10 > 0; SET threads = 4""")
    positions = con.sql(f"SELECT position, score FROM dbmine.predict('model', '{source}')").fetchnumpy()["position"]
    assert len(positions) == len(con.table(source))
    assert (positions[1:] >= positions[:-1]).all()


def test_it_streams(con):
    con.execute(
        "CREATE VIEW endless AS SELECT range % 10 AS x, 'a' AS c, 1 AS code, NULL::DATE AS day FROM range(1e13::BIGINT)"
    )
    assert rows(con, "SELECT prediction FROM dbmine.predict('model', 'endless') LIMIT 1") == [("usual",)]
