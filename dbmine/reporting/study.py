"""The connection on which a report's SQL runs, and the section that it is noted in."""

import contextlib
from collections.abc import Iterator

import duckdb

from dbmine import api
from dbmine.core.errors import DbmineError
from dbmine.core.templates import literal
from dbmine.plot.rows import records_of
from dbmine.plot.style import Record
from dbmine.reporting.page import Section

ROWS = "report_rows"


class InapplicableError(Exception):
    """Ends a section, with the sentence that says why."""


def call(function: str, *arguments: object, **options: object) -> str:
    """A table function's call as a person would write it."""

    def spelt(value: object) -> str:
        return repr(value) if isinstance(value, float) else literal(value)

    named = (f"{name} := {spelt(value)}" for name, value in options.items() if value is not None)
    return f"FROM dbmine.{function}({', '.join([*map(spelt, arguments), *named])})"


class Study:
    def __init__(self, con: duckdb.DuckDBPyConnection, tables: contextlib.ExitStack) -> None:
        self.con, self._tables = con, tables
        self.section = Section("")

    @contextlib.contextmanager
    def writing(self, section: Section) -> Iterator[Section]:
        """What dbmine refuses ends the section, and is its reason."""
        self.section = section
        try:
            yield section
        except InapplicableError as reason:
            section.obstacle = str(reason)
        except (DbmineError, duckdb.DataError) as refusal:
            section.obstacle = f"This could not be worked out: {api.cause_of(refusal)}."

    def records(self, select: str) -> list[Record]:
        with self._running(select):
            return records_of(self.con.sql(select))

    def keep(self, name: str, select: str, shown: str | None = None) -> duckdb.DuckDBPyRelation:
        """A temp table, until the report is made. Readers see the SELECT `shown`."""
        with self._running(f"CREATE TEMP TABLE {name} AS {shown or select}"):
            self.con.execute(f"CREATE TEMP TABLE {name} AS {select}").fetchall()
        self._tables.callback(self._drop, name)
        return self.con.table(name)

    def sampled(self, name: str, source: str, count: int, size: int) -> str:
        """The name of a table with at most `size` of the source's `count` rows."""
        if count <= size:
            return source
        self.keep(name, call("sample", source, size))
        return name

    @contextlib.contextmanager
    def _running(self, statement: str) -> Iterator[None]:
        try:
            yield
        except duckdb.InvalidInputException as failure:
            raise api.translated("report", failure) from None
        self.section.statements.append(statement)

    def _drop(self, name: str) -> None:
        with contextlib.suppress(duckdb.Error):  # a transaction that failed takes the table with it
            self.con.execute(f"DROP TABLE temp.main.{name}").fetchall()
