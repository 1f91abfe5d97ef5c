import pytest

from tests.warehouse.twins import ODD

EDGES = """
    SELECT
        CAST(['1', 'inf', '-inf', 'nan', '-0.0', '0', '2.5', '-inf'][i % 8 + 1] AS DOUBLE) AS endless,
        CAST(0.1 AS DOUBLE) AS constant, CAST(NULL AS DOUBLE) AS nothing, CAST(NULL AS VARCHAR) AS no_text,
        CAST(if(i = 3, 'inf', NULL) AS DOUBLE) AS only_infinite, if(i = 5, 7, NULL) AS single,
        [-9223372036854775808, 9223372036854775807, 9007199254740993, 9007199254740992][i * i % 7 % 4 + 1] AS big,
        [1.7e308, -1.7e308, 1e300, 1][i % 7 % 4 + 1] AS huge, pow(10, -7 * i) AS vanishing,
        CAST(i * i / 7 AS FLOAT) AS single_precision, CAST((i - 9) * 1e19 AS DECIMAL(30, 2)) + 0.01 AS wide,
        TIMESTAMP '1969-12-01 01:02:03.000004' + to_hours(i * i) AS instant,
        TIMESTAMPTZ '2018-11-04 01:00:00+00' + to_minutes(i * 7 % 90) AS zoned,
        'id ' || i AS id, i % 3 AS third
    FROM range(43) AS t(i)"""


def test_numbers_dates_and_text(twin):
    assert len(twin.agree("profile", "numbers", columns=["age", "price", "day", "name", ODD], group_by="label")) == 15


@pytest.mark.parametrize("options", [{}, {"group_by": "third"}, {"categorical": ["endless", "big", "instant"]}])
def test_edges(on_postgres, options):
    on_postgres.store("edges", EDGES)
    assert on_postgres.agree("profile", "edges", **options)


def test_every_kind_of_column(on_postgres):
    assert len(on_postgres.agree("profile", "numbers")) == 9


def test_infinite_dates(on_postgres):
    days = "SELECT CAST(day AS date) AS day FROM (VALUES ('infinity'), ('-infinity'), ('2020-01-02')) AS t(day)"
    on_postgres.store("days", "SELECT 1 AS day")
    on_postgres.con.execute(f"CREATE OR REPLACE TABLE days AS {days}")
    on_postgres.execute("DROP TABLE days")
    on_postgres.execute(f"CREATE TABLE days AS {days}")
    assert on_postgres.agree("profile", "days")[0][-3:-1] == ["-infinity", "infinity"]


def test_no_rows_no_numbers_and_no_text(on_postgres):
    on_postgres.store("empty", "FROM numbers LIMIT 0")
    assert len(on_postgres.agree("profile", "empty")) == 9
    assert on_postgres.agree("profile", "empty", group_by="name") == []
    assert on_postgres.agree("profile", "numbers", columns=["name"])
    assert on_postgres.agree("profile", "numbers", columns=["age"], group_by="Group Id")


def test_columns_that_are_stacked(on_postgres):
    columns = ", ".join(f"sin(i * {k}) AS x{k}, i * i % {k} AS n{k}, 'v' || i % {k} AS t{k}" for k in range(1, 27))
    on_postgres.store("wide", f"SELECT {columns} FROM range(50) AS t(i)")
    assert len(on_postgres.agree("profile", "wide")) == 78
    assert on_postgres.agree("profile", "wide", group_by="t2")
