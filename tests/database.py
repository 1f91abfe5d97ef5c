"""One database serves test after test, as registering the functions takes longer than most tests do."""

import contextlib

import duckdb

import dbmine

_STATE = """SELECT name, value FROM duckdb_settings() WHERE scope = 'GLOBAL'
    UNION ALL SELECT database_name, schema_name FROM duckdb_schemas()
    UNION ALL SELECT database_name, table_name FROM duckdb_tables()
    UNION ALL SELECT database_name, view_name FROM duckdb_views() WHERE NOT internal
    UNION ALL SELECT database_name, type_name FROM duckdb_types() WHERE NOT internal
    UNION ALL SELECT database_name, sequence_name FROM duckdb_sequences()
    ORDER BY ALL"""
_RESET = "RESET threads; RESET memory_limit; RESET default_order; RESET default_null_order; RESET integer_division"
_DROPS = """SELECT format('DROP {} "{}"', if(table_type = 'VIEW', 'VIEW', 'TABLE'), replace(table_name, '"', '""'))
    FROM information_schema.tables WHERE table_catalog = 'memory' AND table_schema = 'main'
    UNION ALL SELECT format('DROP SCHEMA memory."{}" CASCADE', replace(schema_name, '"', '""'))
    FROM duckdb_schemas() WHERE database_name = 'memory' AND schema_name <> 'main'"""


class SharedDatabase:
    def __init__(self):
        self._open()

    def _open(self):
        self.root = dbmine.connect()
        self._pristine = self.root.execute(_STATE).fetchall()

    @contextlib.contextmanager
    def connection(self):
        """A new connection to an empty database. One that cannot be put back as it was is not used again."""
        with self.root.cursor() as con:
            yield con
        for (drop,) in self.root.execute(_DROPS).fetchall():
            self.root.execute(drop)
        if self._is_pristine():
            return
        with contextlib.suppress(duckdb.InvalidInputException):  # the configuration may be locked
            self.root.execute(_RESET)
        if not self._is_pristine():
            self.root.close()
            self._open()

    def _is_pristine(self):
        return self.root.execute(_STATE).fetchall() == self._pristine
