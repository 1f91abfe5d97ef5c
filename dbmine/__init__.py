"""The data-mining textbook as DuckDB table functions."""

import importlib
from types import ModuleType

from dbmine import api, families
from dbmine.api import connect, generated_sql
from dbmine.core.errors import DbmineError
from dbmine.core.registry import FUNCTIONS
from dbmine.engine.registration import register
from dbmine.reporting.api import report
from dbmine.warehouse.tables import Warehouse, WarehouseTable

__all__ = ["DbmineError", "Warehouse", "WarehouseTable", "connect", "generated_sql", "register", "report"]

# Editors and type checkers find these in __init__.pyi.
families.load()
globals().update({name: api.python_function(function) for name, function in FUNCTIONS.items()})
__all__ += list(FUNCTIONS)


def __getattr__(name: str) -> ModuleType:
    """`dbmine.plot` takes a second to import, and needs an extra."""
    if name == "plot":
        return importlib.import_module("dbmine.plot")
    raise AttributeError(f"module 'dbmine' has no attribute '{name}'")
