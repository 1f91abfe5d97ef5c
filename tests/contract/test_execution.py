"""Every function is repeatable, splits by group, and leaves nothing behind."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from dbmine.core.plans import StreamShape
from dbmine.core.registry import FUNCTIONS
from dbmine.core.templates import literal
from dbmine.engine import runs
from dbmine.engine.run import LiveRun
from tests.contract.examples import ALL, WITH_SOURCE, over, same
from tests.support import rows


@over(ALL)
def test_threads_and_settings_do_not_change_the_answer(shop, example):
    shop.execute("SET threads = 1")
    expected = rows(shop, example.sql)
    shop.execute("SET threads = 4")
    assert same(rows(shop, example.sql), expected)
    shop.execute("SET default_order = 'DESC'; SET default_null_order = 'NULLS FIRST'; SET integer_division = true")
    assert same(rows(shop, example.sql), expected)


@over(ALL)
def test_many_threads_may_call_at_once(shop, example):
    expected = rows(shop, example.sql)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda cursor: rows(cursor, example.sql), [shop.cursor() for _ in range(12)]))
    assert all(same(answer, expected) for answer in answers)


@over(example for example in WITH_SOURCE if example.takes("group_by"))
def test_each_group_gets_the_answer_of_its_own_rows(shop, example):
    keys = "['a', 'A', NULL][rowid // 100 % 3 + 1] COLLATE NOCASE"  # values that differ by case stay apart
    shop.execute(f'CREATE TABLE mixed AS SELECT {keys} AS "g 1", * FROM {example.table}')
    grouped = shop.sql(example.on("mixed").with_option("group_by", "['G 1']").sql)
    assert grouped.columns[0] == "g 1"
    found = grouped.fetchall()
    for key in ("a", "A", None):
        part = f'SELECT * EXCLUDE ("g 1") FROM mixed WHERE ascii("g 1") IS NOT DISTINCT FROM ascii({literal(key)})'
        assert same([row[1:] for row in found if row[0] == key], rows(shop, example.on(part).sql)), key


@over(ALL)
def test_describing_or_explaining_runs_nothing(shop, example, monkeypatch):
    monkeypatch.setattr(runs, "LiveRun", None)
    assert rows(shop, f"DESCRIBE {example.sql}")
    assert rows(shop, f"EXPLAIN {example.sql}")


def held_runs():
    gc.collect()
    return {id(entry) for entry in gc.get_objects() if type(entry) is LiveRun}


@over(ALL)
def test_nothing_outlives_the_next_call(shop, example, monkeypatch):
    before = held_runs()
    shop.execute(f"PREPARE first_row AS FROM ({example.sql}) LIMIT 1")
    rows(shop, "EXECUTE first_row")
    rows(shop, "EXECUTE first_row")
    rows(shop, f"SELECT count(*) FROM ({example.sql})")
    with pytest.raises(duckdb.InvalidInputException, match="late"):
        rows(shop, f"SELECT error('late') FROM ({example.sql})")
    if example.table:
        with pytest.raises(duckdb.InvalidInputException, match="early"):
            rows(shop, example.on(f"FROM {example.table} WHERE if(rowid > 99, error('early'), true)").sql)
        slow = example.on(f"FROM {example.table} WHERE sleep_ms(20 + rowid % 2) IS NULL")
        timer = threading.Timer(0.2, shop.interrupt)
        timer.start()
        with pytest.raises(duckdb.InterruptException):
            rows(shop, slow.sql)
        timer.join()
    rows(shop, example.sql)
    if any(isinstance(shape, StreamShape) for shape in FUNCTIONS[example.function].shapes):
        # Nothing tells a run that rows have ceased to stream past it.
        rows(shop, "FROM dbmine.profile('customers')")
    assert held_runs() <= before
