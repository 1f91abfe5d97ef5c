"""Splits a plan between a warehouse, which tallies, and the DuckDB here, which decides and receives the result."""

import contextlib
import secrets
from dataclasses import replace

import duckdb
import pyarrow as pa

from dbmine import relations
from dbmine.core.errors import DbmineError
from dbmine.core.plans import Lazy, Plan, Query, Run
from dbmine.core.tables import Column, Kind, Table
from dbmine.core.templates import render
from dbmine.engine.feeds import GROUP
from dbmine.engine.rendering import rendered, with_plans
from dbmine.warehouse.session import STOPPED, Session
from dbmine.warehouse.translation import Translated, Written, ctes_of, parsed
from dbmine.warehouse.workspace import GROUPS, Definitions, RemoteRun, Workspace

_GROUP_LIST = "group_list"  # a feed that makes the engine visit each group, even if no tally has a row of it


class Execution:
    def __init__(
        self,
        function: str,
        session: Session,
        sources: Definitions,
        con: duckdb.DuckDBPyConnection,
        views: contextlib.ExitStack,
    ) -> None:
        self._function, self._session, self._sources, self._con, self._views = function, session, sources, con, views

    def here(self, plan: Plan) -> str:
        """DuckDB's SQL for the plan's rows. The tallies that it starts from have been fetched."""
        assert not isinstance(plan, Lazy)
        if isinstance(plan, Run) and plan.source.is_remote:
            plan = self._home_half(plan)
        elif isinstance(plan, Query) and isinstance(source := plan.context.get("source"), Table) and source.is_remote:
            return self._fetched(plan, source)
        else:
            plan = replace(plan, context=with_plans(plan.context, lambda _, part: self.here(part)))
        return rendered(self._function, plan, secrets.token_hex(8))

    def opening(self, plan: Plan) -> str:
        """The statements that the plan starts with, which read no row now."""
        self._session.rehearsed = []
        if first := plan.fit if isinstance(plan, Lazy) else plan:
            home_half = self.here(first)
            if not self._session.rehearsed:  # the algorithm asks for its own tallies, and is stopped at the first
                self._session.stop()
                try:
                    self._con.execute(home_half).fetchall()
                except duckdb.Error as failure:
                    if STOPPED not in str(failure):
                        raise
        rest = "-- Any later statement depends on the data, and goes to the logger dbmine at level DEBUG."
        return "".join(f"{statement};\n\n" for statement in self._session.rehearsed) + rest

    def there(self, plan: Lazy) -> tuple[str, dict[str, str]]:
        """The warehouse's SQL for the plan's rows, and the types of columns that it cannot tell."""
        if plan.checksum and self._rows(plan.checksum) != self._rows(plan.checksum):
            raise DbmineError(
                "the source has other rows at each read, as with random(), so the same row could be drawn into "
                "two parts, or too many rows into one; save it with .to_table(name) first"
            )
        select, dialect = plan.select(self._fitted(plan)), self._session.dialect
        tree = parsed(render(select.template, function=self._function, **select.context), dialect)
        tables = {name: Written(dialect.table(rows)) for name, rows in select.tables.items()}
        workspace = Workspace(self._session, {**self._sources, **tables})
        texts = {name: dialect.string(self._text_of(constant)) for name, constant in select.texts.items()}
        translated = Translated(tree, dialect, native={**select.native, **texts}, compares_bytes=False)
        return workspace.statement(translated), dict(select.types)

    def _rows(self, plan: Query) -> list[tuple[object, ...]]:
        return self._con.execute(self.here(plan)).fetchall()

    def _text_of(self, constant: str) -> str:
        return str(self._con.execute(f"SELECT CAST({constant} AS VARCHAR)").fetchall()[0][0])

    def _fitted(self, plan: Lazy) -> pa.Table:
        if plan.fit is None:
            return pa.table({})
        rows = f"(\n{self.here(plan.fit)}\n)"
        if keys := _key_names(plan.groups):
            texts = ", ".join(f"CAST({key} AS VARCHAR) AS {key}" for key in keys)
            rows = f"(SELECT * REPLACE ({texts}) FROM {rows} AS fitted({', '.join(keys)}))"
        return self._con.sql(f"FROM {rows}").to_arrow_table()

    def _fetched(self, plan: Query, source: Table) -> str:
        groups: tuple[Column, ...] = plan.context.get("groups", ())  # type: ignore[assignment]
        workspace = Workspace(self._session, self._sources)
        self._load_groups(workspace, source, groups)
        rows = self._named(workspace.tally(rendered(self._function, plan, "")))
        others = f"* EXCLUDE ({', '.join(_key_names(groups))})" if groups else "*"
        return f"SELECT {', '.join([*_typed_keys(groups), others])} FROM {rows}"

    def _home_half(self, run: Run) -> Run:
        source, workspace = run.source, Workspace(self._session, self._sources)
        tallied = {name: columns for name, columns in run.feeds.items() if name in run.tallied}
        stays = len(tallied) < len(run.feeds) or bool(run.reserve)
        if (stays or len(tallied) + bool(run.groups) > 1) and self._session.rehearsed is None:
            self._hold_still(workspace, source, (*run.groups, *run.reads))
        groups = self._load_groups(workspace, source, run.groups)
        workspace.definitions |= ctes_of(rendered(self._function, run, ""), self._session.dialect)
        fetched = {
            name: f"FROM {self._named(workspace.tally(f'SELECT {_listed(columns)} FROM {name}'))}"
            for name, columns in tallied.items()
        }
        if stays:
            tallied[_GROUP_LIST] = (GROUP, "is_listed")
            fetched[_GROUP_LIST] = f"SELECT __dbmine_group AS {GROUP}, true AS is_listed FROM grouped"
        # The source here has a row for each group, and no values.
        blanks = [f"CAST(NULL AS {column.type}) AS {column.sql}" for column in run.reads if column not in run.groups]
        rows = f" FROM {self._named(groups)}" if run.groups else ""
        stand_in = f"(SELECT {_listed((*_typed_keys(run.groups), *blanks))}{rows})"
        return replace(
            run,
            context={**run.context, "fetched": fetched},
            source=Table(source.label, stand_in, source.columns, stable=True),
            feeds={**tallied, **run.derived},
            reserve={},
            remote=RemoteRun(workspace, groups),
        )

    def _hold_still(self, workspace: Workspace, source: Table, columns: tuple[Column, ...]) -> None:
        """Several statements will read the source. A copy spares them a view's work, and its random numbers."""
        obstacle = self._session.scratch_obstacle
        if obstacle and not self._session.has_snapshot:
            raise DbmineError(
                "the connection's open transaction is READ COMMITTED, so the rows could change between two passes; "
                "commit it first"
            )
        if not (obstacle or (source.stable and self._session.has_snapshot)):
            names = dict.fromkeys(column.sql for column in columns)
            workspace.keep(source.sql, f"SELECT {', '.join(names)} FROM {source.sql}")

    def _load_groups(self, workspace: Workspace, source: Table, groups: tuple[Column, ...]) -> pa.Table | None:
        if not groups:
            return None
        for column in groups:
            if column.kind not in (Kind.NUMERIC, Kind.CATEGORICAL):
                raise DbmineError(f'column "{column.name}" is {column.type}; to group by it there, cast it to text')
        keys = self._named(workspace.fetch("warehouse/groups.sql", {"source": source, "groups": groups}))
        numbered = self._con.sql(render("warehouse/numbered_groups.sql", keys=keys, groups=groups)).to_arrow_table()
        workspace.load(GROUPS, numbered)
        return numbered

    def _named(self, rows: pa.Table) -> str:
        return str(relations.under_a_name(self._con, rows, self._views, "a tally")["name"])


def _key_names(groups: tuple[Column, ...]) -> list[str]:
    return [f"key_{place}" for place in range(1, len(groups) + 1)]


def _typed_keys(groups: tuple[Column, ...]) -> list[str]:
    return [f"CAST({key} AS {c.type}) AS {c.sql}" for key, c in zip(_key_names(groups), groups, strict=True)]


def _listed(parts: tuple[str, ...]) -> str:
    return ", ".join(parts)
