"""The data-mining textbook as DuckDB table functions."""

from dbmine import api, families
from dbmine.api import connect, generated_sql
from dbmine.core.errors import DbmineError
from dbmine.core.registry import FUNCTIONS
from dbmine.engine.registration import register
from dbmine.warehouse.tables import Warehouse, WarehouseTable

__all__ = ["DbmineError", "Warehouse", "WarehouseTable", "connect", "generated_sql", "register"]

# Editors and type checkers find these in __init__.pyi.
families.load()
globals().update({name: api.python_function(function) for name, function in FUNCTIONS.items()})
__all__ += list(FUNCTIONS)
