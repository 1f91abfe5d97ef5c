"""The names that a call's statements can read, and the `Tallies` over them."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import NoReturn

import pyarrow as pa

from dbmine.core.errors import DbmineError, needs_rows
from dbmine.core.templates import render
from dbmine.warehouse.session import Session
from dbmine.warehouse.spelling import Dialect
from dbmine.warehouse.translation import Translated, Written, parsed

Definitions = Mapping[str, Written | Translated]

GROUPS = "__dbmine_groups"  # read by sql/fragments/groups.sql
MOST_TALLY_ROWS = 1_000_000
_MOST_INLINE_ROWS = 2000


class Workspace:
    """Every name is a CTE, of the statements that need it. So none can hide a table of the user's."""

    memory = 1 << 50  # the warehouse sees to its own

    def __init__(self, session: Session, definitions: Definitions) -> None:
        self._session = session
        self.definitions = dict(definitions)  # each after those that it reads
        self._scratch: dict[str, str] = {}

    def load(self, name: str, rows: pa.Table | pa.RecordBatchReader) -> None:
        rows = pa.table(rows)
        if len(rows) <= _MOST_INLINE_ROWS or self._session.scratch_obstacle:
            self.definitions[name] = Written(self._session.dialect.table(rows))
        else:
            self._session.load(scratch := self._session.scratch_name(name), rows)
            self._define_scratch(name, scratch)

    def store(self, name: str, template: str, context: Mapping[str, object]) -> None:
        self.keep(name, render(template, **context))

    def keep(self, name: str, sql: str) -> None:
        scratch = self._scratch.get(name) or self._session.scratch_name(name)
        self._session.store(
            scratch, self.statement(_translated(sql, self._session.dialect)), appends=name in self._scratch
        )
        self._define_scratch(name, scratch)

    def drop(self, name: str) -> None:
        del self.definitions[name]
        if name in self._scratch:
            self._session.drop(self._scratch.pop(name))

    def fetch(self, template: str, context: Mapping[str, object], **tables: pa.Table) -> pa.Table:
        with self.nested(tables) as own:
            return own.tally(render(template, **context))

    def tally(self, sql: str) -> pa.Table:
        statement, limit = self.statement(_translated(sql, self._session.dialect)), MOST_TALLY_ROWS + 1
        if self._session.rehearsed is not None:
            self._session.rehearsed.append(statement)
            limit = 0
        rows = self._session.fetch(f"{statement} LIMIT {limit}")
        if len(rows) > MOST_TALLY_ROWS:
            raise DbmineError(
                f"more than {MOST_TALLY_ROWS:,} rows of tallies would leave the warehouse; exclude or round the "
                "columns with the most different values, or work on dbmine.sample(table, size).fetch()"
            )
        return pa.table([_plain(column) for column in rows.columns], rows.column_names)

    def statement(self, select: Written | Translated) -> str:
        needed = set(select.reads)
        for name, definition in reversed(self.definitions.items()):
            if name in needed:
                needed |= definition.reads
        hints = {True: "NOT MATERIALIZED ", False: "MATERIALIZED "} if self._session.dialect.hints_inlining else {}
        ctes = ",\n".join(
            f"{name} AS {hints.get(definition.is_inlined, '')}({definition.sql})"
            for name, definition in self.definitions.items()
            if name in needed
        )
        return f"{'WITH ' if ctes else ''}{ctes}\nSELECT * FROM ({select.sql}) AS __dbmine_rows"

    @contextlib.contextmanager
    def nested(self, tables: Mapping[str, pa.Table]) -> Iterator["Workspace"]:
        """One with these tables too. What it stores is freed afterwards, or with the session if it fails."""
        inner = Workspace(self._session, self.definitions)
        for name, rows in tables.items():
            inner.load(name, rows)
        yield inner
        for name in reversed(list(inner._scratch)):
            inner.drop(name)

    def _define_scratch(self, name: str, scratch: str) -> None:
        self._scratch[name] = scratch
        self.definitions[name] = Written(f"SELECT * FROM {scratch}")


class RemoteRun:
    """A run's CTEs, for its algorithm."""

    def __init__(self, workspace: Workspace, groups: pa.Table | None) -> None:
        self._workspace, self._groups = workspace, groups
        self._rows: dict[tuple[str, int | None], _RemoteRows] = {}

    def rows(self, feed: str, group: int | None) -> "_RemoteRows":
        return self._rows.setdefault((feed, group), _RemoteRows(self, feed, group))

    def tallies(self, group: int | None) -> contextlib.AbstractContextManager[Workspace]:
        is_whole = self._groups is None or group is None
        return self._workspace.nested({} if is_whole else {GROUPS: self._groups.slice(group, 1)})  # type: ignore[union-attr]


class _RemoteRows:
    nbytes = 0

    def __init__(self, run: RemoteRun, feed: str, group: int | None) -> None:
        self._run, self._feed, self._group = run, feed, group
        self._count: int | None = None

    @property
    def count(self) -> int:
        if self._count is None:
            with self._run.tallies(self._group) as workspace:
                self._count = int(workspace.tally(f"SELECT count(*) AS n FROM {self._feed}")["n"][0].as_py())
        return self._count

    def batches(self, *_: str) -> NoReturn:
        raise needs_rows("this call")

    column = table = batches


@functools.lru_cache(maxsize=4)
def _translated(sql: str, dialect: Dialect) -> Translated:
    """The rounds of an algorithm repeat their statement with other small tables."""
    return Translated(parsed(sql, dialect), dialect)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """PostgreSQL's NUMERIC arrives as text."""
    if isinstance(column.type, pa.OpaqueType):
        return column.cast(column.type.storage_type).cast(pa.float64())
    return column
