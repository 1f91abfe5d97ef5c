"""Every function sees exactly what the calling statement sees, whatever it is called."""

import math
import re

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
    paths = ["all.jsonl", "part-1.parquet", "part-*.parquet", f"examples/{table}.csv"]
    for source in [*names, *paths, f"SELECT * FROM {table};", f"-- all\nFROM {table}"]:
        assert same(rows(shop, example.on(source).sql), expected), source
    if example.sql.count(literal(table)) == 1:
        assert same(rows(shop, example.on("stream").sql), expected)


@over(WITH_SOURCE)
def test_the_callers_cte_may_have_any_name(shop, example):
    expected = rows(shop, example.sql)
    own_sql = dbmine_sql_names(example)
    for name in ["base", "source", *own_sql]:
        assert same(rows(shop, f'WITH "{name}" AS (FROM {example.table}) FROM ({example.on(name).sql})'), expected), (
            name
        )


def dbmine_sql_names(example):
    """A spread of the templates' own CTE names, less those that the example itself defines."""
    names = [name for name in INNER_NAMES if f"{name} AS" not in example.sql]
    return ["picked", "grouped", *names[len(example.function) % 4 :: 4]]


@over(WITH_SOURCE)
def test_columns_may_have_any_name(shop, example):
    columns = shop.table(example.table).columns
    result = shop.sql(example.sql)
    usable = [name for name in INNER_COLUMNS if name not in result.columns]
    awkward = ["a\"b'c; --", "{{ k }}", "größe 茶", "select", "rowid", "k", *(f"x {n}" for n in range(len(columns)))]
    expected = result.fetchall()
    for names in [awkward, *(usable[at:] + usable[:at] for at in range(0, len(usable), max(len(columns), 6)))]:
        renames = dict(zip(columns, names, strict=False))
        aliases = ", ".join(f"{identifier(old)} AS {identifier(new)}" for old, new in renames.items())
        shop.execute(f"CREATE OR REPLACE TABLE renamed AS SELECT {aliases} FROM {example.table}")
        found = rows(shop, example.renamed(renames | {example.table: "renamed"}).sql)
        assert same(without_text(found), without_text(expected)), renames


def without_text(result):
    """A result may spell out column names, so compare what else it holds."""
    return [[cell for cell in row if isinstance(cell, int | float)] for row in result]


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


@over(ALL)
def test_a_read_only_database_serves_and_stays_untouched(workdir, example):
    with connect_with_examples("shop.duckdb") as con:
        expected = rows(con, example.sql)
    saved = (workdir / "shop.duckdb").read_bytes()
    for read_only in (True, False):
        with dbmine.connect("shop.duckdb", read_only=read_only) as con:
            assert same(rows(con.cursor(), example.sql), expected)
    assert (workdir / "shop.duckdb").read_bytes() == saved


@over(WITH_SOURCE)
def test_tables_serve_without_external_access_and_files_do_not(shop, example):
    expected = rows(shop, example.sql)
    from_file = example.on(f"examples/{example.table}.csv").sql
    rows(shop, from_file)
    shop.execute("SET enable_external_access = false; SET lock_configuration = true")
    assert same(rows(shop, example.sql), expected)
    with pytest.raises(Exception, match="Permission Error"):
        rows(shop, from_file)
