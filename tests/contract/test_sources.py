"""Every function sees exactly what the calling statement sees, whatever it is called."""

import math
import re
import shutil
from unittest import mock

import jinja2
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dbmine
from dbmine.core.templates import identifier, literal
from tests.contract.examples import ALL, WITH_SOURCE, outcome, over, same
from tests.support import ROOT, connect_with_examples, rows

TEMPLATES = "".join(path.read_text() for path in (ROOT / "sql").rglob("*.sql"))
INNER_NAMES = sorted(set(re.findall(r"\b([a-z]\w*) AS (?:NOT )?(?:MATERIALIZED )?\(", TEMPLATES)))
INNER_COLUMNS = sorted(set(re.findall(r" AS ([a-z]\w*)\b", TEMPLATES)))


def has_nan(value):
    if isinstance(value, dict):
        return has_nan(list(value.values()))
    return (
        any(map(has_nan, value)) if isinstance(value, list | tuple) else isinstance(value, float) and math.isnan(value)
    )


@over(ALL)
def test_the_example_gives_rows(shop, example):
    found = rows(shop, example.sql)
    assert found
    assert not has_nan(found)


@over(WITH_SOURCE)
def test_every_kind_of_source_gives_the_same_rows(shop, example):
    table, expected = example.table, rows(shop, example.sql)
    shop.execute(f"""
        CREATE TEMP TABLE scratch AS FROM {table}; CREATE VIEW seen AS FROM {table};
        CREATE SCHEMA q1; CREATE TABLE q1.sales AS FROM {table}; CREATE TABLE "q2.sales" AS FROM {table};
        CREATE TABLE "it's a; --table" AS FROM {table};
        COPY {table} TO 'part-1.parquet'; COPY {table} TO 'all.jsonl'""")
    shop.register("frame", shop.table(table).to_arrow_table())
    shop.register("stream", shop.table(table).to_arrow_table().to_reader())
    names = ["scratch", "SEEN", "q1.sales", "memory.q1.sales", '"q2.sales"', "it's a; --table", "frame"]
    paths = ["all.jsonl", "part-1.parquet", "part-*.parquet", f"{ROOT}/examples/{table}.csv"]
    for source in [*names, *paths, f"SELECT * FROM {table};", f"-- all\nFROM {table}"]:
        assert same(rows(shop, example.on(source).sql), expected), source
    if example.sql.count(literal(table)) == 1:
        assert same(rows(shop, example.on("stream").sql), expected)


def rows_and_sql(con, example):
    """The example's rows, and all the SQL that was written for it. Only names in that can clash with the caller's."""
    written, render = [], jinja2.Template.render

    def recorded(*arguments):
        written.append(render(*arguments))
        return written[-1]

    with mock.patch.object(jinja2.Template, "render", recorded):
        found = rows(con, example.sql)
    assert written
    return found, "\n".join(written)


def occurring(names, sql):
    words = set(re.findall(r"\w+", sql.lower()))
    return [name for name in names if name.lower() in words]


@over(WITH_SOURCE)
def test_the_callers_cte_may_have_any_name(shop, example):
    expected, sql = rows_and_sql(shop, example)
    names = [name for name in occurring(INNER_NAMES, sql) if f"{name} AS" not in example.sql]
    for name in dict.fromkeys(["base", "source", "picked", "grouped", *names]):
        found = rows(shop, f'WITH "{name}" AS (FROM {example.table}) FROM ({example.on(name).sql})')
        assert same(found, expected), name


@over(WITH_SOURCE)
def test_columns_may_have_any_name(shop, example):
    columns, returned = shop.table(example.table).columns, shop.sql(example.sql).columns
    expected, sql = rows_and_sql(shop, example)
    usable = [name for name in occurring(INNER_COLUMNS, sql) if name not in returned]
    awkward = ["a\"b'c; --", "{{ k }}", "größe 茶", "select", "rowid", "k"]
    spare = [f"x {n}" for n in range(len(columns))]
    for names in [awkward, *(usable[at:] + usable[:at] for at in range(0, len(usable), len(columns)))]:
        renames = dict(zip(columns, names + spare, strict=False))
        aliases = ", ".join(f"{identifier(old)} AS {identifier(new)}" for old, new in renames.items())
        shop.execute(f"CREATE OR REPLACE TABLE renamed AS SELECT {aliases} FROM {example.table}")
        found = rows(shop, example.renamed(renames | {example.table: "renamed"}).sql)
        assert same(without_text(found), without_text(expected)), renames


def without_text(result):
    """A result may spell out column names, so compare what else it holds."""
    return [[cell for cell in row if isinstance(cell, (int, float))] for row in result]


@over(WITH_SOURCE)
def test_uncommitted_rows_are_seen_by_a_statement_prepared_before(shop, example):
    table = example.table
    shop.execute(f"CREATE TABLE half AS FROM {table} LIMIT 50%; PREPARE mine AS {example.on('half').sql}")
    before, whole = rows(shop, "EXECUTE mine"), rows(shop, example.sql)
    assert not same(before, whole)
    shop.execute(f"BEGIN; DELETE FROM half; INSERT INTO half FROM {table}")
    assert same(rows(shop, "EXECUTE mine"), whole)
    shop.execute("ROLLBACK")
    assert same(rows(shop, "EXECUTE mine"), before)


@over(WITH_SOURCE)
@pytest.mark.parametrize(
    "select", ["* FROM {} LIMIT 0", "* FROM {} LIMIT 1", "if(random() > 1, COLUMNS(*), NULL) AS '\\0' FROM {}"]
)
def test_a_source_with_next_to_nothing_gives_the_usual_columns_or_a_refusal(shop, example, select):
    shop.execute(f"CREATE TABLE scant AS SELECT {select.format(example.table)}")
    scant = example.on("scant").sql
    assert not has_nan(outcome(shop, scant))
    assert rows(shop, f"DESCRIBE {scant}") == rows(shop, f"DESCRIBE {example.sql}")


@over(WITH_SOURCE)
def test_nan_is_missing_like_null(shop, example):
    table = shop.table(example.table).to_arrow_table()
    results = []
    for missing in (None, math.nan):
        gapped = {
            name: pa.array(
                [missing if row % 11 == at else value for row, value in enumerate(column.to_pylist())], pa.float64()
            )
            if pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
            else column
            for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True))
        }
        pq.write_table(pa.table(gapped), f"gaps-{missing}.parquet")
        found = outcome(shop, example.on(f"gaps-{missing}.parquet").sql)
        if isinstance(found, str):
            results.append("refused")
        else:  # a column that a function only passes through keeps its NaN
            results.append([[None if has_nan(cell) else cell for cell in row] for row in found])
    assert same(*results)


@over(WITH_SOURCE)
def test_a_correlated_subquery_gets_one_answer_per_outer_row(shop, example):
    shop.execute(f"CREATE TABLE numbered AS SELECT rowid AS position, * FROM {example.table}")
    size = len(shop.table("numbered"))
    part = "SELECT * EXCLUDE (position) FROM numbered WHERE position < {}"
    inner = f"WITH part AS ({part}) FROM ({example.on('part').sql.replace('{', '{{').replace('}', '}}')})"
    sizes = [size // 3, size // 2, size]
    found = outcome(shop, f"FROM unnest({sizes}) AS sizes(outer_size), LATERAL ({inner.format('outer_size')})")
    expected = [(n, *row) for n in sizes for row in rows(shop, inner.format(n))]
    assert same(sorted(found, key=rounded), sorted(expected, key=rounded))


def rounded(row):
    return repr([f"{cell:.6g}" if isinstance(cell, float) else cell for cell in row])


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("stored") / "shop.duckdb"
    connect_with_examples(path).close()
    return path


@over(ALL)
def test_a_read_only_database_serves_and_stays_untouched(shop, shop_file, workdir, example):
    expected = rows(shop, example.sql)
    shutil.copy(shop_file, workdir)
    for read_only in (True, False):
        with dbmine.connect("shop.duckdb", read_only=read_only) as con:
            assert same(rows(con.cursor(), example.sql), expected)
    assert (workdir / "shop.duckdb").read_bytes() == shop_file.read_bytes()


@over(WITH_SOURCE)
def test_tables_serve_without_external_access_and_files_do_not(shop, example):
    expected = rows(shop, example.sql)
    from_file = example.on(f"{ROOT}/examples/{example.table}.csv").sql
    rows(shop, from_file)
    shop.execute("SET enable_external_access = false; SET lock_configuration = true")
    assert same(rows(shop, example.sql), expected)
    with pytest.raises(Exception, match="Permission Error"):
        rows(shop, from_file)
