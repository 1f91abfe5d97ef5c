"""Sources and lazy results, in Python and on the command line."""

import datetime
import uuid
from decimal import Decimal

import pytest

import dbmine
from dbmine.cli.main import main
from dbmine.core.registry import FUNCTIONS
from dbmine.warehouse import workspace

TYPES = """CREATE TABLE typed AS SELECT
    CAST(x AS numeric) AS exact, CAST(price AS numeric(6, 2)) AS price, CAST(mood AS mood) AS mood,
    CAST(day AS date) AS day, CAST(code AS char(4)) AS code, CAST(md5(code) AS uuid) AS id, '{"a": 1}'::jsonb AS extra,
    ARRAY[1, 2] AS list, CAST('2020-01-01 10:00+02' AS timestamptz) AS moment
    FROM (VALUES (1.00000000000000000001, 'NaN', 'sad', 'infinity', 'a'), (3, '2.5', 'glad', '2020-01-02', 'b'))
        AS given(x, price, mood, day, code)"""


def test_types_of_postgres_are_read_as_those_of_duckdb_and_saved_as_they_were(on_postgres):
    on_postgres.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    on_postgres.execute(TYPES)
    typed = on_postgres.warehouse.table("public.TYPED")
    fetched = typed.fetch().order("exact")
    assert fetched.project("price, mood, code, list, epoch(moment)").fetchall() == [
        (None, "sad", "a", [1, 2], 1577865600),
        (Decimal("2.50"), "glad", "b", [1, 2], 1577865600),
    ]
    assert fetched.project("day, id").fetchall()[0] == (
        datetime.date.max,
        uuid.UUID("0cc175b9c0f1b6a831c399e269772661"),
    )
    by_mood = dbmine.histogram(typed, "exact", bins=1, group_by=["mood", "moment", "id"])
    assert by_mood.project("mood, mean").fetchall() == [("sad", 1), ("glad", 3)]

    dbmine.normalize(typed, columns="moment").to_table("typed", replace=True)
    kept = "SELECT min(exact)::text, max(price)::text, min(mood)::text, max(moment), max(length(code::name)) FROM typed"
    assert on_postgres.execute(kept) == [("1.00000000000000000001", "NaN", "sad", 0, 1)]


def test_a_lazy_result_is_a_source_and_can_be_saved(twin):
    scaled = dbmine.normalize(twin.table(), "log1p", columns="price")
    assert "fetch()" in repr(scaled)
    saved = scaled.to_table("scaled")
    with pytest.raises(dbmine.DbmineError, match=r"dbmine\.to_table: .*already exists"):
        scaled.to_table("scaled")
    here = dbmine.normalize("numbers", "log1p", columns="price", con=twin.con)
    expected = dbmine.anova(here, "price", "name").fetchall()[0]
    for source in (scaled, saved):
        assert dbmine.anova(source, "price", "name").fetchall() == [pytest.approx(expected)]
    if hasattr(spark := twin.warehouse.target, "sql"):
        spark.sql("DROP TABLE scaled")


def test_results_go_to_the_connection_that_was_named(on_postgres):
    dbmine.anova(on_postgres.table(), "age", "name").create("tested")
    assert len(on_postgres.con.table("tested")) == 1


def test_statistics_may_come_from_the_other_side(on_postgres):
    expected = on_postgres.agree("normalize", "numbers", columns="age", fit_on="numbers")
    there, here = on_postgres.table(), on_postgres.con.table("numbers")
    mixed = (
        dbmine.normalize(there, columns="age", fit_on=here).fetch(),
        dbmine.normalize(here, columns="age", fit_on=there),
    )
    for found in mixed:
        assert found.max("age").fetchall() == [(pytest.approx(max(row[0] or 0 for row in expected)),)]


def test_what_cannot_run_there_names_the_ways_out(on_postgres):
    assert not FUNCTIONS["dbscan"].pushes_down
    with pytest.raises(dbmine.DbmineError, match=r"dbmine\.dbscan: .* cannot run inside .*\.fetch\(\).*dbmine\.sample"):
        dbmine.dbscan(on_postgres.table())


def test_a_tally_as_large_as_the_table_stays_there(on_postgres, monkeypatch):
    monkeypatch.setattr(workspace, "MOST_TALLY_ROWS", 50)
    with pytest.raises(dbmine.DbmineError, match="more than 50 rows of tallies would leave the warehouse"):
        dbmine.chi_square(on_postgres.table(), "age", "price", output="cells")


def test_a_spark_data_frame_is_not_downloaded(spark):
    with pytest.raises(dbmine.DbmineError, match=r"Spark DataFrame; .*Warehouse\(spark\)\.table"):
        dbmine.profile(spark.range(3))


def test_spark_loses_no_table_to_a_failed_replacement_or_a_command(on_spark, spark):
    warehouse = on_spark.warehouse
    kept = warehouse.sql("SELECT id FROM range(3)").to_table("kept")
    with pytest.raises(dbmine.DbmineError, match="no luck"):
        kept.filter("raise_error('no luck') IS NULL").to_table("kept", replace=True)
    with pytest.raises(dbmine.DbmineError, match="Spark says"):
        warehouse.sql("DROP TABLE kept")
    assert kept.filter("id > 1").to_table("kept", replace=True).fetch().fetchall() == [(2,)]
    with pytest.raises(dbmine.DbmineError, match="would hide the table"):
        kept.to_table("numbers", replace=True)
    spark.sql("DROP TABLE kept")
    assert [table.tableName for table in spark.sql("SHOW TABLES").collect()] == ["numbers"]


def test_types_of_spark_that_duckdb_lacks_are_text(on_spark):
    table = on_spark.warehouse.sql("SELECT parse_json('[1]') v, INTERVAL 1 YEAR y, make_interval(1) i, NULL n, 1 x")
    assert table.fetch().fetchall() == [("[1]", "INTERVAL '1' YEAR", "1 years", None, 1)]


def test_a_connect_session_is_refused():
    session = type("SparkSession", (), {"__module__": "pyspark.sql.connect.session"})()  # the real one needs gRPC
    with pytest.raises(dbmine.DbmineError, match="Spark Connect is not supported"):
        dbmine.Warehouse(session)


def test_bad_sources_are_named(twin):
    with pytest.raises(dbmine.DbmineError, match=r"dbmine\.Warehouse\.table: .*nothing"):
        twin.warehouse.table("nothing")
    with pytest.raises(dbmine.DbmineError, match='2 columns named "a"'):
        twin.warehouse.sql("SELECT 1 AS a, 2 AS A")
    with pytest.raises(dbmine.DbmineError, match="must be a URI that starts with postgresql://"):
        dbmine.Warehouse("shop.duckdb")


def test_generated_sql_is_the_servers(on_postgres):
    statement, note = dbmine.generated_sql("anova", on_postgres.table(), "age", "name").split(";\n\n")
    assert on_postgres.execute(f"SELECT n FROM ({statement}) AS tallied") == [
        (on_postgres.agree("anova", "numbers", "age", "name")[0][4],)
    ]
    assert "logger" in note
    first, _ = dbmine.generated_sql("correlation", on_postgres.table(), columns=["age", "price"]).split(";\n\n")
    assert on_postgres.execute(f"SELECT count(*) FROM ({first}) AS tallied") == [(1,)]


def test_the_command_line_takes_a_uri(on_postgres, postgres_uri, capsys, tmp_path):
    def command(*words):
        status = main([*words, "--database", postgres_uri.replace("@", ":hunter2@")])
        shown = "".join(capsys.readouterr())
        assert "hunter2" not in shown
        return status, shown

    assert command("histogram", "SELECT 2.5 AS x", "x", "--format", "csv")[1].splitlines()[1].startswith("0,2.5,2.5,1,")
    assert "--to-table" in command("normalize", "numbers")[1]
    assert "dbmine sample" in command("dbscan", "numbers")[1]
    assert command("normalize", "numbers", "--to-table", "scaled") == (0, "")
    assert command("normalize", "scaled", "--to-table", "scaled")[0] == 1
    assert command("normalize", "scaled", "minmax", "--to-table", "scaled", "--overwrite") == (0, "")
    assert command("normalize", "scaled", "log1p", "--out", str(tmp_path / "rows.parquet")) == (0, "")
    assert on_postgres.con.read_parquet(str(tmp_path / "rows.parquet")).max("exp(age)").fetchall() == [(2,)]
    assert command("sql", "SELECT 1")[0] == 1


def test_an_oid_is_a_name_and_no_number(on_postgres):
    table = on_postgres.warehouse.sql("SELECT CAST(i AS oid) AS owner, i FROM generate_series(1, 2) AS i")
    assert sorted(dbmine.normalize(table).fetch().fetchall()) == [("1", -1), ("2", 1)]


def test_the_command_line_hides_a_password_among_keywords(capsys):
    assert main(["profile", "numbers", "--database", "dbname=shop password=hunter2"])
    assert "there is no database dbname=shop password=***\n" in capsys.readouterr().err


def test_long_numerics_are_not_merged_as_keys(on_postgres):
    rows = on_postgres.warehouse.sql(
        "SELECT 1e18 + i AS long, 1e15 + i % 2 AS short, i FROM generate_series(1, 4) AS i"
    )
    with pytest.raises(dbmine.DbmineError, match=r'\Adbmine.frequent_itemsets: column "long" has numbers too long'):
        dbmine.frequent_itemsets(rows, "LONG", "i", min_count=1)
    with pytest.raises(dbmine.DbmineError, match="cast it to bigint or text"):
        dbmine.histogram(rows, "i", group_by="long")
    assert dbmine.histogram(rows, "long", bins=1, group_by="short").project("count").fetchall() == [(2,), (2,)]
