"""Helpers that tests of all kinds share."""

import functools
import os
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import dbmine

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("DBMINE_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the reference data is absent; set DBMINE_DATA to its folder")


@functools.cache
def _examples():
    with duckdb.connect() as con:
        return {path.stem: con.read_csv(str(path)).to_arrow_table() for path in (ROOT / "examples").glob("*.csv")}


def with_examples(con):
    """The connection, with each CSV file of examples/ as a table."""
    for name, table in _examples().items():
        con.from_arrow(table).create(name)
    return con


def connect_with_examples(database=":memory:"):
    return with_examples(dbmine.connect(database))


def store_baskets(con, baskets, name="t"):
    """As a table of `basket` and `item`; an empty basket is one row without an item."""
    con.execute(
        f"""CREATE OR REPLACE TABLE {name} AS
        SELECT unnest(?) AS basket, unnest(?) AS item""",
        list(zip(*[(number, item) for number, items in enumerate(baskets) for item in items or [None]], strict=True)),
    )


def rows(con, sql):
    return con.execute(sql).fetchall()


def store_points(con, points, name="t"):
    """The rows of an array, as the columns x0, x1..."""
    con.register(name, pa.table({f"x{place}": column for place, column in enumerate(points.T)}))
