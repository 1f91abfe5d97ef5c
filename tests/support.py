"""Helpers that tests of all kinds share."""

import os
from pathlib import Path

import pyarrow as pa
import pytest

import dbmine
from dbmine.core.templates import literal

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("DBMINE_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the reference data is absent; set DBMINE_DATA to its folder")


def connect_with_examples(database=":memory:"):
    """A connection with each CSV file of examples/ as a table."""
    con = dbmine.connect(database)
    for path in sorted((ROOT / "examples").glob("*.csv")):
        con.execute(f"CREATE TABLE {path.stem} AS FROM read_csv({literal(str(path))})")
    return con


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
