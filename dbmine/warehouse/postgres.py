"""A call on PostgreSQL is one transaction with one snapshot. It is rolled back, and its scratch tables with it."""

import contextlib
import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

import adbc_driver_manager as adbc
import pyarrow as pa
from adbc_driver_manager.dbapi import Connection

from dbmine.core.errors import DbmineError, passwords_in, without_passwords
from dbmine.core.tables import Column, folded
from dbmine.core.templates import identifier, literal
from dbmine.warehouse.session import Field, Session, duckdb_types
from dbmine.warehouse.spelling import Dialect

_AS_TEXT = "CAST({} AS text)"
_MOST_DIGITS = 38
_LONGEST_NAME = 63
_MALFORMED = re.compile(r"[@/& ]|%(?![0-9a-f]{2})|%00", re.I)
_DRIVERS_WORDS = re.compile(r"^(\w+: )?(\[libpq\] )?(Failed to \w+ query: )?|\s*Query was:.*", re.S)
_SET_UP = """SELECT
    current_setting('transaction_isolation') <> 'read committed' AS has_snapshot,
    CASE
        WHEN pg_is_in_recovery() THEN 'this server is a read-only replica; use the primary'
        WHEN CAST(current_setting('transaction_read_only') AS boolean)
            THEN 'transactions are read-only here; turn default_transaction_read_only off'
        WHEN NOT has_database_privilege(current_database(), 'TEMPORARY') THEN format(
            'the role lacks that right; GRANT TEMPORARY ON DATABASE %I TO %I', current_database(), current_user)
    END AS obstacle,
    current_setting('extra_float_digits') AS extra_float_digits,
    current_setting('DateStyle') AS "DateStyle",
    current_setting('client_min_messages') AS client_min_messages"""
_SETTINGS = {"extra_float_digits": "1", "DateStyle": "ISO", "client_min_messages": "error"}
# Scratch tables have no index, so a nested loop over one only ever comes of a wrong estimate. What the planner then
# charges for those that it cannot avoid would set off the compiler. Templates write their joins in a good order.
_SCRATCH_SETTINGS = {"enable_nestloop": "off", "jit": "off", "join_collapse_limit": "1"}
_CAUSES = {
    "42501": "the role lacks a right",
    "42P07": "the name is taken; choose another, or pass replace=True or --overwrite",
    "25006": "the server or the transaction is read-only",
    "22003": "a value is too large or too small for PostgreSQL's arithmetic; scale its column",
}


class PostgresSession(Session):
    def __init__(self, target: str | Connection) -> None:
        super().__init__()
        self.dialect = Dialect("postgres")
        self._owns_connection = isinstance(target, str)
        self._connection = _connected(target) if isinstance(target, str) else target
        self._cursor: Any = None
        self._is_nested = True  # inside a transaction of the caller's
        self._autocommits = self._is_streaming = False
        self._callers_settings: dict[str, str] = {}

    def begin(self) -> None:
        status = self._run(None, self._status)
        if status == "inerror":
            raise DbmineError("the connection's transaction has failed; roll it back first")
        self._is_nested, self._cursor = status != "idle", self._connection.cursor()
        self._autocommits = self._connection.adbc_connection.get_option("adbc.connection.autocommit") == "true"
        opening = "BEGIN" if self._autocommits else "SET TRANSACTION"  # the driver begins by itself
        self._execute("SAVEPOINT dbmine" if self._is_nested else f"{opening} ISOLATION LEVEL REPEATABLE READ")
        (facts,) = self.fetch(_SET_UP).to_pylist()
        self.has_snapshot, self.scratch_obstacle = facts["has_snapshot"], facts["obstacle"]
        self._callers_settings = {name: facts[name] for name in _SETTINGS}
        self._set(_SETTINGS)

    def find(self, parts: Sequence[str]) -> tuple[str, bool]:
        exact = ".".join(map(identifier, parts))
        spellings = ", ".join(f"to_regclass({self.dialect.string(name)})" for name in (exact, folded(exact)))
        found = self.fetch(f"""SELECT format('%s.%I', CAST(relnamespace AS regnamespace), relname) AS name,
            relkind IN ('r', 'p', 'm') AS is_stored FROM pg_class WHERE oid = coalesce({spellings})""").to_pylist()
        if not found:
            raise DbmineError(f"PostgreSQL has no table or view {exact}")
        return found[0]["name"], found[0]["is_stored"]

    def fields(self, select: str) -> list[Field]:
        empty = f"SELECT * FROM (\n{select}\n) AS probed LIMIT 0"
        schema = self.fetch(empty).schema
        return [self._field(field, type_, empty) for field, type_ in zip(schema, duckdb_types(schema), strict=True)]

    def fetch(self, select: str) -> pa.Table:
        return self._run(select, lambda: self._cursor.execute(select).fetch_arrow_table())

    def stream(self, select: str) -> pa.RecordBatchReader:
        reader = self._run(select, lambda: self._cursor.execute(select).fetch_record_batch())
        self._is_streaming = True

        def batches() -> Iterator[pa.RecordBatch]:
            while (batch := self._run(None, lambda: next(iter(reader), None))) is not None:
                yield batch
            self._is_streaming = False

        return pa.RecordBatchReader.from_batches(reader.schema, batches())

    def load(self, name: str, rows: pa.Table) -> None:
        self._run(f"COPY {name} FROM STDIN", lambda: self._cursor.adbc_ingest(name, rows, temporary=True))
        self._execute(f"ANALYZE {name}")

    def store(self, name: str, select: str, appends: bool) -> None:
        self._execute(f"INSERT INTO {name} {select}" if appends else f"CREATE TEMPORARY TABLE {name} AS {select}")
        self._execute(f"ANALYZE {name}")
        self._set(_SCRATCH_SETTINGS)

    def drop(self, name: str) -> None:
        self._execute(f"DROP TABLE {name}")

    def save(self, parts: Sequence[str], select: str, replace: bool) -> None:
        if len(parts[-1].encode()) > _LONGEST_NAME:
            raise DbmineError(f"PostgreSQL would cut the name to {_LONGEST_NAME} bytes; choose a shorter one")
        *schema, name = map(identifier, parts)
        if not replace:
            self._execute(f"CREATE TABLE {'.'.join([*schema, name])} AS {select}")
        else:  # the SELECT may read the table that it replaces
            draft = ".".join([*schema, draft_name := f"__dbmine_{secrets.token_hex(6)}"])
            self._execute(f"CREATE TABLE {draft} AS {select}")
            home = self.find([*parts[:-1], draft_name])[0].removesuffix(draft_name)
            self._execute(f"DROP TABLE IF EXISTS {home}{name}")
            self._execute(f"ALTER TABLE {draft} RENAME TO {name}")
        self._execute(f"ANALYZE {'.'.join([*schema, name])}")
        if self._is_nested:  # the caller commits, and the rollback at the end finds a later savepoint
            self._set(self._callers_settings)
            self._execute("RELEASE SAVEPOINT dbmine")
            self._execute("SAVEPOINT dbmine")
        elif self._autocommits:
            self._execute("COMMIT")
        else:
            self._run("COMMIT", self._connection.commit)

    def _field(self, field: pa.Field, type_: str, empty: str) -> Field:
        own = field.metadata[b"POSTGRESQL:type"].decode()
        if own == "numeric":
            digits, places = divmod(int(field.metadata[b"POSTGRESQL:typmod"]) - 4, 1 << 16)
            if 0 < digits <= _MOST_DIGITS and places <= digits:
                present = "nullif({}, 'NaN')"
                return Field(Column(field.name, f"DECIMAL({digits},{places})"), present, _AS_TEXT.format(present))
        if own in ("numeric", "money", "cash", "_numeric"):
            number = "CAST({} AS float8[])" if own == "_numeric" else "CAST(CAST({} AS numeric) AS float8)"
            column = Column(field.name, "DOUBLE[]" if own == "_numeric" else "DOUBLE")
            return Field(column, number, number, "money" if own == "cash" else own)
        is_plain_text = own.removeprefix("_") in ("text", "varchar")
        if own == "oid" or isinstance(field.type, pa.OpaqueType) or (type_.startswith("VARCHAR") and not is_plain_text):
            return self._opaque(field.name, empty)
        column = Column(field.name, type_)
        if own in ("json", "jsonb"):
            return Field(column, own_type=own)
        return Field(column, transport=_AS_TEXT if column.is_temporal else "{}")  # Arrow has no infinite dates

    def _opaque(self, name: str, empty: str) -> Field:
        """An enum, or else a type that is known only by its text."""
        (labels, type_name) = self.fetch(f"""SELECT
            ARRAY(SELECT CAST(enumlabel AS text) FROM pg_enum WHERE enumtypid = own ORDER BY enumsortorder) AS labels,
            CAST(own AS text) AS type_name
            FROM (SELECT pg_typeof((SELECT {identifier(name)} FROM ({empty}) AS probed)) AS own) AS typed""").columns
        if (own := type_name[0].as_py()).endswith("[]"):
            return Field(Column(name, "VARCHAR[]"), "CAST({} AS text[])", "CAST({} AS text[])")
        levels = ", ".join(map(literal, labels[0].as_py()))
        column = Column(name, f"ENUM({levels})" if levels else "VARCHAR")
        return Field(column, _AS_TEXT, _AS_TEXT, None if own in ("character", "name", "citext") else own)

    def _set(self, settings: dict[str, str]) -> None:
        calls = (f"set_config('{name}', {self.dialect.string(value)}, true)" for name, value in settings.items())
        self.fetch(f"SELECT {', '.join(calls)}")

    def _execute(self, sql: str) -> None:
        self._run(sql, lambda: self._cursor.execute(sql))

    def _status(self) -> str:
        return self._connection.adbc_connection.get_option("adbc.postgresql.transaction_status")

    def _cancel(self) -> None:
        with contextlib.suppress(adbc.Error):
            self._connection.adbc_cancel()

    def _end(self) -> None:
        if self._is_streaming:  # or else the rest of the rows would be read first
            self._cancel()
        # A connection that is lost has nothing left to clean, and a failed transaction is the caller's to roll back.
        with contextlib.suppress(adbc.Error), self._cursor or contextlib.nullcontext():
            if self._cursor and self._is_nested:
                self._cursor.execute("ROLLBACK TO SAVEPOINT dbmine").execute("RELEASE SAVEPOINT dbmine")
            elif self._cursor and self._status() != "idle":
                self._cursor.execute("ROLLBACK") if self._autocommits else self._connection.rollback()
        if self._owns_connection:
            self._connection.close()

    def _explained(self, failure: Exception) -> str | None:
        if not isinstance(failure, adbc.Error | OSError | pa.ArrowException):
            return None
        details = dict(getattr(failure, "details", ()))
        state, said = getattr(failure, "sqlstate", None) or "", details.get(b"PG_DIAG_MESSAGE_PRIMARY", b"").decode()
        if "must call AdbcConnectionNew" in str(failure):
            return "the connection to PostgreSQL is closed"
        said = said or _DRIVERS_WORDS.sub("", str(failure))
        with contextlib.suppress(adbc.Error):
            if self._status() == "unknown" or state.startswith(("08", "57P")):
                return f"the connection to PostgreSQL was lost: {said}"
        return f"{_CAUSES.get(state, 'PostgreSQL says')}: {said}"


def _connected(uri: str) -> Connection:
    from adbc_driver_postgresql.dbapi import connect

    passwords = passwords_in(uri)
    if any(map(_MALFORMED.search, passwords)):  # the driver's complaint would quote a part of it
        raise DbmineError("the password in the URI has an @, /, &, % or space; percent-encode it, or set PGPASSWORD")
    try:
        connection: Connection = connect(uri)
    except adbc.Error as failure:
        said = without_passwords(str(failure).partition("Failed to connect: ")[2] or str(failure))
        for password in passwords:
            said = re.sub(rf"(?<!\w)({re.escape(password)}|{re.escape(unquote(password))})(?!\w)", "***", said)
    else:
        return connection
    raise DbmineError(f"cannot connect to PostgreSQL: {' '.join(said.split())}")
