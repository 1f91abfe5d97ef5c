"""Every template of sql/tallies/ gives the same answer on PostgreSQL.

Each has a module of its name in tests/tallies/inputs/, with its CONTEXT and the TABLES that it reads.
"""

import importlib

import pytest

from tests.support import ROOT
from tests.warehouse_subset import assert_same_on_postgres


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "sql" / "tallies").glob("*.sql")))
def test_same_answer(postgres_uri, name):
    inputs = importlib.import_module(f"tests.tallies.inputs.{name}")
    assert_same_on_postgres(postgres_uri, f"tallies/{name}.sql", inputs.CONTEXT, **inputs.TABLES)
