"""Interrupts, progress, spilling and the lifetime of runs."""

import os
import pty
import signal
import subprocess
import sys
import threading
import time

import duckdb
import pytest

import dbmine
from dbmine.engine import runs
from tests.support import rows

# Dense enough that the search would take hours.
HARD = "CREATE TABLE hard AS FROM range(2000) b(basket), range(120) i(item) WHERE hash(basket, item) % 10 < 9"
ENDLESS = "FROM dbmine.frequent_itemsets('hard', 'basket', 'item', min_count := 600, kind := 'maximal', top := 1)"
ENDLESS_SQL = f"{ENDLESS[:-1]}, method := 'apriori', max_results := 1e18)"
MANY = "FROM dbmine.frequent_itemsets('SELECT range(20) AS l', item := 'l', min_count := 1)"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_working():
    return any(thread.name.startswith(("dbmine-run", "dbmine-kernel")) for thread in threading.enumerate())


@pytest.mark.parametrize("call", [ENDLESS, ENDLESS_SQL], ids=["kernel", "sql"])
def test_an_interrupt_stops_the_statement_and_its_work(con, call):
    con.execute(HARD)

    def interrupt():
        wait_until(is_working)
        time.sleep(0.5)
        con.interrupt()

    threading.Thread(target=interrupt).start()
    with pytest.raises(duckdb.InterruptException):
        rows(con, call)
    wait_until(lambda: not is_working())
    assert rows(con, f"{MANY} LIMIT 1") == [([0], 1, 1, 1.0)]


def read_until(terminal, wanted):
    shown = b""
    while wanted not in shown:
        shown += os.read(terminal, 4096)
    return shown


@pytest.mark.parametrize("external_threads", [1, 0], ids=["caller steps", "worker steps"])
def test_a_terminal_shows_progress_and_ctrl_c_stops_the_call(external_threads):
    ours, theirs = pty.openpty()
    script = f"SET external_threads = {external_threads}; SET progress_bar_time = 0; {HARD}; {ENDLESS}"
    with subprocess.Popen([sys.executable, "-m", "dbmine", "sql", script], stderr=theirs) as process:
        os.close(theirs)
        try:
            assert b"dbmine.frequent_itemsets [" in read_until(ours, b"% searching")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
            os.close(ours)


def test_a_statement_that_was_only_held_up_still_gets_its_answer(con, monkeypatch):
    from dbmine.families.patterns.mining import itemsets

    mine, attempts = itemsets.mine, []

    def stopped_once(job, *arguments):
        attempts.append(job)
        if len(attempts) == 1:
            job.cancel()
        return mine(job, *arguments)

    monkeypatch.setattr(itemsets, "mine", stopped_once)
    assert rows(con, f"SELECT count(*) FROM ({MANY})") == [(2**20 - 1,)]
    assert len(attempts) == 2


def test_a_prepared_limit_holds_one_run_at_most(con):
    before = runs.live_runs()
    con.execute(f"PREPARE first_row AS {MANY} LIMIT 1")
    for _ in range(5):
        rows(con, "EXECUTE first_row")
    con.executemany(f"{MANY} LIMIT ?", [[1]] * 5)
    assert runs.live_runs() <= before + 1


def test_runs_of_closed_cursors_are_freed_and_an_open_stream_is_not(con, monkeypatch):
    reader = con.cursor()
    stream = reader.sql(MANY).to_arrow_reader(1000)
    read = len(stream.read_next_batch())
    before = runs.live_runs()
    for _ in range(8):
        with con.cursor() as cursor:
            rows(cursor, f"{MANY} LIMIT 1")
    assert read + sum(map(len, stream)) == 2**20 - 1
    monkeypatch.setattr(runs, "_ORPHAN_SECONDS", 0)
    rows(con, f"{MANY} LIMIT 1")
    assert runs.live_runs() <= before + 3


SPILLING = """SELECT g, count(*), sum(count)
    FROM dbmine.frequent_itemsets('t', item := 'l', min_count := 1, group_by := ['g'])
    GROUP BY g ORDER BY g"""


@pytest.fixture
def cramped(con, monkeypatch):
    from dbmine.engine import feeds

    con.execute("CREATE TABLE t AS SELECT range % 3 AS g, [range % 5, range % 7] AS l FROM range(20000)")
    expected = rows(con, SPILLING)
    monkeypatch.setattr(feeds, "_FEED_SHARE", 10**12)
    monkeypatch.setattr(feeds, "_LARGEST_BATCH", 1000)
    return expected


def test_spilled_rows_give_the_same_answer_and_leave_no_file(con, cramped, tmp_path):
    con.execute(f"SET temp_directory = '{tmp_path}/spill'")
    assert rows(con, SPILLING) == cramped
    assert list((tmp_path / "spill").iterdir()) == []


@pytest.mark.parametrize(
    ("directory", "message"), [("", "temp_directory is not set"), ("/dev/null/x", "cannot use temp_directory")]
)
@pytest.mark.usefixtures("cramped")
def test_nowhere_to_spill_is_a_clear_error(con, directory, message):
    con.execute(f"SET temp_directory = '{directory}'")
    with pytest.raises(duckdb.InvalidInputException, match=f"Error: dbmine.frequent_itemsets: .*{message}"):
        rows(con, SPILLING)


def test_a_failure_is_raised_even_if_no_column_is_read(con):
    with pytest.raises(duckdb.InvalidInputException, match="more than 5 itemsets"):
        rows(con, f"SELECT count(*) FROM ({MANY[:-1]}, max_results := 5))")


def test_a_long_result_arrives_in_order(con):
    con.execute(f"SET threads = 4; CREATE TABLE r AS {MANY}")
    arrived = con.sql("SELECT items FROM r").to_arrow_table()
    assert arrived.equals(con.sql("SELECT items FROM r ORDER BY count DESC, length, items").to_arrow_table())


def test_a_source_that_changes_between_reads_is_read_once(con):
    con.execute("CREATE VIEW v AS SELECT range AS b, (random() * 1e15)::BIGINT AS i FROM range(50)")
    assert len(dbmine.frequent_itemsets("v", "b", "i", min_count=1, con=con)) == 50
