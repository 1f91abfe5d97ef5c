"""Every template of sql/tallies/ gives the same answer on PostgreSQL.

Each has a module of its name in tests/tallies/inputs/, with its CONTEXT and the TABLES that it reads.
"""

import importlib

import pyarrow as pa
import pytest

from dbmine.core.templates import render
from tests.support import ROOT
from tests.tallies.inputs import NUMBERS, moments
from tests.warehouse_subset import assert_same_on_postgres


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "sql" / "tallies").glob("*.sql")))
def test_same_answer(postgres_uri, name):
    inputs = importlib.import_module(f"tests.tallies.inputs.{name}")
    assert_same_on_postgres(postgres_uri, f"tallies/{name}.sql", inputs.CONTEXT, **inputs.TABLES)


def test_moments_of_many_columns_are_stacked_alike(postgres_uri):
    names = [f"x{position}" for position in range(1, 81)]
    numbers = pa.table({"group_id": NUMBERS["group_id"]} | dict(zip(names, NUMBERS.columns[1:] * 20, strict=True)))
    context = moments.CONTEXT | {"names": names}
    assert "UNPIVOT" in render("tallies/moments.sql", dialect="duckdb", **context)
    assert_same_on_postgres(postgres_uri, "tallies/moments.sql", context, numbers=numbers)
