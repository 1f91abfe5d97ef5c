"""The dbt-duckdb plugin: with `module: dbmine.dbt` in a profile, models can say `FROM dbmine.<function>(...)`."""

import re
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from dbmine.core.errors import DbmineError
from dbmine.core.registry import FUNCTIONS
from dbmine.engine.registration import register

_USE_A_CTE = "select from it in a CTE, and pass the CTE's name"
_NAME_TAKEN = 'dbmine.dbt: the functions need the name "dbmine"; give the {} another'
# What dbt renders for an external source, or for a ref with a filter, is no name and has quotes of its own.
_QUOTES_IN_QUOTES = re.compile(r"\bdbmine\.(\w+)\s*\([^()]*?'('[^',)\s]|\w*\([^']*'[^',)\s])", re.I)


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        """dbt makes the profile's schema and attachments only after `register` has looked for rivals."""
        assert self.creds
        names = [("database file", self.creds.database), ("schema", self.creds.schema)]
        names += [("attached database", attachment.alias or "") for attachment in self.creds.attach or []]
        for kind, name in names:
            if name.lower() == "dbmine":
                raise DbtRuntimeError(_NAME_TAKEN.format(f"profile's {kind}"))

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        try:
            register(conn)
        except DbmineError as rival:  # dbt shows any error but its own as a crash
            raise DbtRuntimeError(_NAME_TAKEN.format("schema") + ", and drop the old one from the file") from rival

    def modify_cursor(self, cursor: Any) -> "_ExplainingCursor":
        return _ExplainingCursor(cursor)


class _ExplainingCursor:
    """Says what to change in the project when DuckDB refuses a call before dbmine sees it."""

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cursor, name)

    def execute(self, sql: str, *bindings: Any) -> Any:
        try:
            return self._cursor.execute(sql, *bindings)
        except duckdb.Error as failure:
            if advice := _advice(str(failure), sql):
                raise type(failure)(f"{failure}\n{advice}") from None
            raise


def _advice(message: str, sql: str) -> str | None:
    if (nested := re.search(r'recursively expand table macro "(\w+)"', message)) and nested[1] in FUNCTIONS:
        return (
            f"dbmine.{nested[1]}: its source is a view that calls {nested[1]} too; make that a table, or {_USE_A_CTE}"
        )
    if 'Ambiguous reference to catalog or schema "dbmine"' in message:
        return _NAME_TAKEN.format("schema")
    if message.startswith("Parser Error") and (call := _QUOTES_IN_QUOTES.search(sql)):
        return f"dbmine.{call[1]}: dbt renders this source or ref with quotes of its own; {_USE_A_CTE}"
    return None
