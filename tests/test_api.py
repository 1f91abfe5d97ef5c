import ast
import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dbmine
from tests.support import ROOT, rows

COLUMNS = {"b": [1, 1, 2], "i": ["tea", "jam", "tea"]}
EXPECTED = [(["tea"], 1, 2, 1.0)]


def mine(source, **options):
    return dbmine.frequent_itemsets(source, "b", "i", **{"min_count": 2} | options)


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: pa.table(columns).to_reader(),
        lambda columns: duckdb.connect().from_arrow(pa.table(columns)),
    ],
)
def test_any_frame_or_relation_is_a_source(make):
    assert mine(make(COLUMNS)).fetchall() == EXPECTED


def test_a_name_finds_the_callers_frames_and_none_of_ours():
    source = pd.DataFrame(COLUMNS)  # noqa: F841
    assert dbmine.frequent_itemsets("source", "b", "i", min_count=2).fetchall() == EXPECTED
    with pytest.raises(dbmine.DbmineError, match=r"dbmine\.frequent_itemsets: .*arguments does not exist"):
        dbmine.frequent_itemsets("arguments", "b", "i")


def test_the_result_is_mined_once_and_leaves_no_view(con):
    con.from_arrow(pa.table(COLUMNS)).create("t")
    views = rows(con, "SELECT view_name FROM duckdb_views()")
    found = mine(con.table("t"))
    con.execute("DROP TABLE t")
    assert found.fetchall() == found.fetchall() == EXPECTED
    assert rows(con, "SELECT view_name FROM duckdb_views()") == views


def test_a_large_result_lives_in_a_temp_table_for_as_long_as_it_is_used(con):
    def temp_tables():
        gc.collect()
        dbmine.functions(con=con)
        return len(rows(con, "FROM duckdb_tables() WHERE temporary"))

    def derive():
        large = dbmine.normalize("FROM range(2000001) AS t(x)", "minmax", con=con)
        return [large.filter("x > 0.5"), con.sql("FROM large WHERE x > 0.5")]

    derived = derive()
    while derived:
        assert temp_tables() == 1
        assert len(derived.pop(0)) == 1_000_000
    assert temp_tables() == 0


def test_a_read_only_database_and_an_open_transaction_serve(tmp_path):
    with duckdb.connect(tmp_path / "a.duckdb") as con:
        con.from_arrow(pa.table(COLUMNS)).create("t")
    with dbmine.connect(tmp_path / "a.duckdb", read_only=True) as con:
        con.begin()
        found = mine("t", con=con)
        con.rollback()
        assert found.fetchall() == EXPECTED


def test_a_function_can_read_a_relation_over_itself(con):
    inner = con.sql("FROM dbmine.frequent_itemsets('SELECT [1, 2] AS l', item := 'l', min_count := 1)")
    assert dbmine.frequent_itemsets(inner, item="items", min_count=2).project("items").fetchall() == [([1],), ([2],)]


def test_threads_need_no_connection_of_their_own():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: mine(pa.table(COLUMNS)).fetchall(), range(12))) == [EXPECTED] * 12


def test_arguments_may_be_of_the_types_that_analysts_hold():
    options = {"min_count": np.int64(2), "min_support": Decimal("0.5"), "must_contain": pd.Series(["tea"])}
    assert mine(pa.table(COLUMNS), **options).fetchall() == EXPECTED


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([], {}, "missing a required argument: 'source'"),
        (["t"], {"min_suport": 1}, 'no argument "min_suport"; did you mean "min_support"?'),
        ([[1, 2]], {}, "source must be a name, .* not list"),
        (["no-such.csv"], {}, "no-such.csv"),
        (["SELECT 1; SELECT 2"], {}, "single SELECT"),
    ],
)
def test_a_failure_is_a_dbmine_error_of_one_line(arguments, options, message):
    with pytest.raises(dbmine.DbmineError, match=rf"\Adbmine\.frequent_itemsets: .*{message}.*\Z"):
        dbmine.frequent_itemsets(*arguments, **options)


def test_generated_sql_is_the_sql_that_runs(shop):
    sql = dbmine.generated_sql("association_rules", "orders", "order_id", "product", top=4, con=shop)
    assert "item_counts AS" in sql
    assert rows(shop, sql) == dbmine.association_rules("orders", "order_id", "product", top=4, con=shop).fetchall()
    with pytest.raises(dbmine.DbmineError, match='did you mean "recommend"'):
        dbmine.generated_sql("recomend")


def test_connecting_loads_nothing_heavy():
    heavy = {"numba", "scipy", "jinja2", "pandas", "sqlglot"}
    script = f"import sys, dbmine; dbmine.connect(); print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


MAY_IMPORT = {
    "core": {"core"},
    "kernels": {"kernels"},
    "tallies": {"tallies", "core", "kernels"},
    "transforms": {"transforms", "tallies", "core", "kernels"},
    "proximity": {"proximity", "core", "kernels"},
    "models": {"models", "proximity", "tallies", "core", "kernels"},
    "learning": {"learning", "models", "tallies", "core", "kernels"},
    "points": {"points", "learning", "models", "proximity", "transforms", "tallies", "core", "kernels"},
    "families": {"families", "points", "learning", "models", "proximity", "transforms", "tallies", "core", "kernels"},
    "engine": {"engine", "core"},
    "warehouse": {"warehouse", "engine", "core"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    imported = {
        node.module.split(".")[1]
        for path in (ROOT / "dbmine" / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("dbmine.")
    }
    assert set() < imported <= MAY_IMPORT[layer]


def test_numpy_values_may_be_the_keys_of_an_argument(con):
    rows = con.sql("SELECT range % 2 AS y, range % 3 AS x FROM range(10)")
    model = dbmine.naive_bayes(rows, "y", class_weight={np.int64(1): np.float32(3)})
    assert model.project("parameters['priors']").fetchall() == [([0.25, 0.75],)]
