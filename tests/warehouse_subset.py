"""Runs every tally of a call on PostgreSQL too, translated by sqlglot, and insists on the same answer."""

import contextlib
import threading

import adbc_driver_postgresql.dbapi
import duckdb
import pyarrow as pa
import pytest
import sqlglot

from dbmine.core.templates import render
from dbmine.engine.scratch import ScratchDatabase
from tests.contract.examples import same


def in_postgres(template, context):
    sql = render(template, dialect="postgres", **context)
    return sqlglot.transpile(sql, read="duckdb", write="postgres", unsupported_level=sqlglot.ErrorLevel.RAISE)[0]


def assert_same_tally(ours, theirs):
    assert theirs.schema == ours.schema
    exact_first = sorted(ours.column_names, key=lambda name: pa.types.is_floating(ours[name].type))
    order = [(name, "ascending") for name in exact_first if not pa.types.is_list(ours[name].type)]
    for found, expected in zip(theirs.sort_by(order).columns, ours.sort_by(order).columns, strict=True):
        assert same(found.to_pylist(), expected.to_pylist())


@contextlib.contextmanager
def mirrored_on_postgres(uri):
    """Yields the set of the templates that both engines have run."""
    seen, lock = set(), threading.Lock()
    fetch, store = ScratchDatabase.fetch, ScratchDatabase.store

    def on_server(statements, tables):
        with lock, server.cursor() as cursor:
            for name, table in tables.items():
                cursor.adbc_ingest(name, table, mode="replace", temporary=True)
                cursor.execute(f"ANALYZE {name}")
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetch_arrow_table()

    def fetch_both(self, template, context, **tables):
        ours, theirs = fetch(self, template, context, **tables), on_server([in_postgres(template, context)], tables)
        assert_same_tally(ours, theirs)
        seen.add(template)
        return ours

    def store_both(self, name, template, context):
        verb = f"INSERT INTO {name}" if name in self._stored else f"CREATE TEMP TABLE {name} AS"
        fresh = [] if name in self._stored else [f"DROP TABLE IF EXISTS {name}"]
        on_server([*fresh, f"{verb} {in_postgres(template, context)}", f"ANALYZE {name}", "SELECT 1"], {})
        store(self, name, template, context)
        seen.add(template)

    def load_both(self, name, rows):
        table = pa.table(rows)
        on_server(["SELECT 1"], {name: table})
        load(self, name, table)

    load = ScratchDatabase.load
    with adbc_driver_postgresql.dbapi.connect(uri, autocommit=True) as server, pytest.MonkeyPatch.context() as patch:
        for method, both in {"fetch": fetch_both, "store": store_both, "load": load_both}.items():
            patch.setattr(ScratchDatabase, method, both)
        yield seen


def assert_same_on_postgres(uri, template, context, **tables):
    """For a template of sql/tallies/, which reads `tables` by their names."""
    with duckdb.connect() as con, adbc_driver_postgresql.dbapi.connect(uri) as server, server.cursor() as cursor:
        for name, table in tables.items():
            con.register(name, table)
            cursor.adbc_ingest(name, table, temporary=True)
        ours = con.sql(render(template, dialect="duckdb", **context)).to_arrow_table()
        cursor.execute(in_postgres(template, context))
        assert len(ours)
        assert_same_tally(ours, cursor.fetch_arrow_table())
