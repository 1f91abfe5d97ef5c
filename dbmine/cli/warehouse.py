"""A function's call where --database is a PostgreSQL URI."""

import argparse
from typing import Any

import duckdb

from dbmine import api
from dbmine.cli.output import Output
from dbmine.core.errors import DbmineError, needs_rows
from dbmine.core.registry import Function
from dbmine.engine import sources
from dbmine.warehouse.tables import Warehouse, WarehouseTable

FETCH_ROWS = "fetch rows with `dbmine sample TABLE SIZE --database URI --out rows.parquet`"


def run_there(
    con: duckdb.DuckDBPyConnection,
    function: Function,
    arguments: dict[str, Any],
    options: argparse.Namespace,
    output: Output,
) -> None:
    """Names and SELECTs are the server's. A file, such as a model's, is read here."""
    if not function.pushes_down:
        raise needs_rows("this function", FETCH_ROWS)
    warehouse = Warehouse(options.database, con=con)
    for name in (parameter.name for parameter in function.sources):
        if isinstance(given := arguments.get(name), str) and not sources.is_file(given):
            arguments[name] = warehouse.sql(given) if sources.is_select(given) else warehouse.table(given)
    if options.show_sql:
        print(api.generated_sql(function.name, con=con, **arguments))
        return
    result = api.python_function(function)(con=con, **arguments)
    if not isinstance(result, WarehouseTable):
        if options.to_table:
            raise DbmineError(
                "--to-table is for results that stay in the warehouse, and this one comes here; use --out"
            )
        output.write(result)
        return
    if not (options.to_table or options.fetch or output.path):
        raise DbmineError(
            "the rows stay in the warehouse; save them with --to-table NAME, or add --fetch or --out FILE"
        )
    if options.to_table:
        result = result.to_table(options.to_table, replace=options.overwrite)
    if options.fetch or output.path:
        output.write(result.fetch())
