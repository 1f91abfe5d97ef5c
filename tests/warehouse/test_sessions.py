"""Transactions, rights, failures and interrupts, on the real servers."""

import contextlib
import logging
import os
import signal
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import adbc_driver_postgresql.dbapi
import pytest

import dbmine

SCRATCH = "SELECT relname FROM pg_class WHERE relpersistence = 't'"
SLEEPERS = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
SLOW = "SELECT age, label, name FROM numbers WHERE pg_sleep(0.5 + 0 * weight) IS NOT NULL"


def counts(source):
    """Two statements: one for the groups, and one for their tallies."""
    return dbmine.histogram(source, "age", bins=1, group_by="label").project("label, count + missing").fetchall()


@contextlib.contextmanager
def before_statement(text, action):
    class Hook(logging.Handler):
        def emit(self, record):
            if text in record.getMessage() and not done:
                done.append(action())

    done, log = [], logging.getLogger("dbmine")
    log.addHandler(hook := Hook())
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        log.removeHandler(hook)
        log.setLevel(logging.NOTSET)
    assert done


def once(is_ready, action):
    """Act from another thread as soon as a statement is under way."""

    def wait():
        while not (found := is_ready()):
            time.sleep(0.02)
        action(found)

    threading.Thread(target=wait, daemon=True).start()


@pytest.fixture
def connection(on_postgres, postgres_uri):
    with adbc_driver_postgresql.dbapi.connect(postgres_uri) as own:
        yield own


def run(connection, sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall() if sql.startswith("SELECT") else None


@pytest.mark.parametrize("kind", ["uri", "connection", "autocommit", "open transaction"])
def test_all_passes_see_one_snapshot(on_postgres, connection, postgres_uri, kind):
    expected = counts(on_postgres.table())
    connection.adbc_connection.set_autocommit(kind == "autocommit")
    if kind == "open transaction":
        run(connection, "SELECT 1")
    table = dbmine.Warehouse(postgres_uri if kind == "uri" else connection).table("numbers")
    with before_statement("slices AS", lambda: on_postgres.execute("DELETE FROM numbers WHERE age > 40")):
        assert counts(table) == expected
    assert counts(table) != expected


def test_the_callers_transaction_is_seen_and_left_as_it_was(on_postgres, connection):
    run(connection, "DELETE FROM numbers WHERE label IS NULL OR label")
    run(connection, "SET DateStyle = 'German'")
    table = dbmine.Warehouse(connection).table("numbers")
    assert [label for label, _ in counts(table)] == [False]
    assert dbmine.chi_square(table, "day", "name", output="cells").fetchall()[0][2].year == 2018
    dbmine.normalize(table).to_table("scaled")
    assert run(connection, SCRATCH) == []
    assert run(connection, "SELECT current_setting('DateStyle'), count(*) > 0 FROM scaled") == [("German, DMY", True)]
    connection.rollback()
    assert on_postgres.execute("SELECT count(*), to_regclass('scaled') IS NULL FROM numbers") == [(120, True)]


def test_a_view_of_random_numbers_is_read_once(on_postgres):
    drawn = on_postgres.warehouse.sql("SELECT 1.0 AS age, random() AS label FROM numbers; ")
    assert sum(count for _, count in counts(drawn)) == 120


def test_no_scratch_table_outlives_a_success_or_an_error(connection):
    view = dbmine.Warehouse(connection).sql("SELECT * FROM numbers -- a copy is made")
    with before_statement("CREATE TEMPORARY TABLE", lambda: None):
        assert counts(view)
    with pytest.raises(dbmine.DbmineError, match="continuous values"):
        dbmine.confusion_matrix(view, "weight", "price", group_by="label")
    assert run(connection, SCRATCH) == []


def test_ctrl_c_stops_the_statement_and_leaves_nothing(on_postgres, connection):
    warehouse = dbmine.Warehouse(connection)
    once(lambda: on_postgres.execute(SLEEPERS), lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        counts(warehouse.sql(SLOW))
    assert on_postgres.execute(SLEEPERS) == []
    assert counts(warehouse.table("numbers"))
    assert run(connection, SCRATCH) == []


@pytest.mark.parametrize("call", [counts, dbmine.WarehouseTable.fetch])
def test_a_lost_connection_is_named_and_the_next_call_works(on_postgres, call):
    once(
        lambda: on_postgres.execute(SLEEPERS),
        lambda found: on_postgres.execute(f"SELECT pg_terminate_backend({found[0][0]})"),
    )
    with pytest.raises(dbmine.DbmineError, match=r"\Adbmine\.\w+: the connection to PostgreSQL was lost: .*\Z"):
        call(on_postgres.warehouse.sql(SLOW))
    assert counts(on_postgres.table())


def test_a_connection_lost_between_passes_or_closed(on_postgres, connection):
    ((pid,),) = run(connection, "SELECT pg_backend_pid()")
    table = dbmine.Warehouse(connection).table("numbers")
    with (
        before_statement("slices AS", lambda: on_postgres.execute(f"SELECT pg_terminate_backend({pid}, 5000)")),
        pytest.raises(dbmine.DbmineError, match="PostgreSQL was lost") as lost,
    ):
        counts(table)
    assert "SELECT" not in str(lost.value)
    connection.close()
    with pytest.raises(dbmine.DbmineError, match="PostgreSQL is closed"):
        counts(table)


@pytest.fixture
def reader(on_postgres, postgres_uri):
    """A role that may only read `numbers`."""
    for sql in (
        "CREATE ROLE reader LOGIN",
        "GRANT USAGE ON SCHEMA public TO reader",
        "GRANT SELECT ON numbers TO reader",
        "REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC",
    ):
        on_postgres.execute(sql)
    yield dbmine.Warehouse(postgres_uri.replace("postgres@", "reader@"))
    on_postgres.execute("DROP OWNED BY reader")
    on_postgres.execute("DROP ROLE reader")
    on_postgres.execute("GRANT TEMPORARY ON DATABASE postgres TO PUBLIC")


def test_a_read_only_role_works_or_is_told_which_right_it_lacks(on_postgres, reader):
    on_postgres.store("secret", "SELECT 1 AS x")
    assert counts(reader.sql("SELECT * FROM numbers")) == counts(on_postgres.table())
    scaled = dbmine.normalize(reader.table("numbers"), group_by="label")
    assert len(scaled.fetch()) == 120
    with pytest.raises(dbmine.DbmineError, match="lacks a right: permission denied for schema public"):
        scaled.to_table("scaled")
    with pytest.raises(dbmine.DbmineError, match="lacks a right: permission denied for table secret"):
        reader.table("secret")


@pytest.mark.parametrize(("function", "arguments"), [("c45", ["label"]), ("frequent_itemsets", [])])
def test_what_needs_scratch_tables_names_the_right(reader, function, arguments):
    with pytest.raises(dbmine.DbmineError, match=r"temporary tables.*GRANT TEMPORARY ON DATABASE postgres TO reader"):
        getattr(dbmine, function)(reader.table("numbers"), *arguments, columns=["name"])


def test_a_read_only_server_works_but_for_saving(on_postgres, postgres_uri):
    warehouse = dbmine.Warehouse(f"{postgres_uri}?options=-c%20default_transaction_read_only%3Don")
    assert counts(warehouse.sql("SELECT * FROM numbers")) == counts(on_postgres.table())
    with pytest.raises(dbmine.DbmineError, match="is read-only: cannot execute CREATE TABLE"):
        warehouse.table("numbers").to_table("copy")


@pytest.mark.parametrize("password", ["hunter2", "hun%40ter2", "hun%zzter2", "hun ter2", "hun&ter2"])
@pytest.mark.parametrize("uri", ["nobody:{}@{}", "nobody@{1}?password={0}"])
def test_no_message_shows_a_password(postgres_uri, uri, password, caplog):
    caplog.set_level(logging.DEBUG)
    target = "postgresql://" + uri.format(password, postgres_uri.partition("@")[2])
    warehouse = dbmine.Warehouse(target)
    with pytest.raises(dbmine.DbmineError, match=r'"nobody" does not exist|percent-encode') as refused:
        warehouse.table("numbers")
    with pytest.raises(dbmine.DbmineError) as mistaken:
        dbmine.profile(target)
    shown = [*traceback.format_exception(refused.value), *traceback.format_exception(mistaken.value)]
    assert "ter2" not in "".join([*shown, repr(warehouse), caplog.text])


def test_an_at_sign_in_an_option_is_no_password(on_postgres, postgres_uri):
    warehouse = dbmine.Warehouse(f"{postgres_uri.replace('postgres@', 'postgres:hunter2@')}?application_name=me@work")
    assert counts(warehouse.table("numbers"))
    assert repr(warehouse) == f"Warehouse({warehouse.target.replace('hunter2', '***')})"


def test_threads_may_share_a_connection(on_postgres, connection):
    table, expected = dbmine.Warehouse(connection).table("numbers"), counts(on_postgres.table())
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(counts, [table] * 3)) == [expected] * 3


def test_spark_keeps_no_view_and_no_cache(on_spark, spark):
    table = on_spark.table()
    with before_statement("-- checkpoint", lambda: None), pytest.raises(dbmine.DbmineError, match="continuous"):
        dbmine.confusion_matrix(table, "weight", "price")
    assert [view.viewName for view in spark.sql("SHOW VIEWS").collect()] == ["numbers"]
    assert spark.sparkContext._jsc.getPersistentRDDs().isEmpty()


def test_a_stopped_session_of_spark_is_named(on_spark, spark, monkeypatch):
    table = on_spark.table()
    with pytest.raises(dbmine.DbmineError, match=r"`stopped` cannot be resolved"):
        table.filter("stopped")
    with monkeypatch.context() as patch:
        patch.setattr(spark.sparkContext, "_jsc", None)  # as stop() leaves it
        with pytest.raises(dbmine.DbmineError, match="its session was stopped"):
            table.fetch()


def test_ctrl_c_stops_a_job_of_spark(on_spark, spark):
    jobs = spark.sparkContext.statusTracker().getActiveJobsIds
    endless = on_spark.warehouse.sql("SELECT sin(id) AS x, id % 2 AS y FROM range(1000000000000)")
    once(jobs, lambda _: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        dbmine.anova(endless, "x", "y")
    assert on_spark.warehouse.sql("SELECT max(id) FROM range(3)").fetch().fetchall() == [(2,)]
