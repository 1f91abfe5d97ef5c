import gc

import duckdb
import pytest

import dbmine
from tests.support import rows

CALL = "SELECT items FROM dbmine.frequent_itemsets('SELECT [1] AS l', item := 'l', min_count := 1)"


def test_functions_outlive_the_connection_that_registered_them(tmp_path):
    first, second = duckdb.connect(tmp_path / "a.duckdb"), duckdb.connect(tmp_path / "a.duckdb")
    dbmine.register(first)
    dbmine.register(first)
    first.close()
    gc.collect()
    assert rows(second, CALL) == [([1],)]
    dbmine.register(second)
    assert rows(second, CALL) == [([1],)]
    second.close()


def test_a_closed_database_is_not_kept_open(tmp_path):
    with dbmine.connect(tmp_path / "a.duckdb") as con:
        rows(con, CALL)
    with duckdb.connect(tmp_path / "a.duckdb", read_only=True) as con:
        assert rows(con, "SELECT count(*) FROM duckdb_functions() WHERE function_name LIKE '%dbmine%'") == [(0,)]


def test_registering_leaves_the_callers_transaction_and_result_alone():
    con = duckdb.connect()
    con.execute("CREATE TABLE t (x INT); BEGIN; INSERT INTO t VALUES (1); FROM t")
    dbmine.register(con)
    assert con.fetchall() == [(1,)]
    con.rollback()
    assert rows(con, "FROM t") == []
    assert rows(con, CALL) == [([1],)]


def test_a_database_named_dbmine_is_never_written_to(tmp_path):
    path = tmp_path / "dbmine.duckdb"
    duckdb.connect(path).close()
    saved = path.read_bytes()
    with pytest.raises(dbmine.DbmineError, match=r'a database is named "dbmine".*rename its file'):
        dbmine.connect(path)
    with duckdb.connect(path) as con:
        assert len(dbmine.frequent_itemsets("SELECT true AS tea", min_count=1, con=con)) == 1
    assert path.read_bytes() == saved


def test_a_schema_named_dbmine_is_reported_and_keeps_working():
    con = duckdb.connect()
    con.execute("CREATE SCHEMA dbmine; CREATE TABLE dbmine.t AS SELECT 1")
    with pytest.raises(dbmine.DbmineError, match='a schema of "memory" is named "dbmine"'):
        dbmine.register(con)
    assert rows(con, "FROM dbmine.t") == [(1,)]


def test_arguments_may_be_statement_parameters(con):
    call = "SELECT items FROM dbmine.frequent_itemsets(?, item := ?, min_count := ?)"
    assert con.execute(call, ["SELECT [7] AS l", "l", 1]).fetchall() == [([7],)]
