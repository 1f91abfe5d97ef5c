"""A picture's source, from which SQL takes what is drawn."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from dbmine import api, relations
from dbmine.core.errors import DbmineError
from dbmine.core.registry import lookup
from dbmine.core.tables import Column, Kind, Table
from dbmine.core.templates import render
from dbmine.engine.registration import install_udfs
from dbmine.engine.sources import is_file, is_select
from dbmine.learning.screening import may_be_counter
from dbmine.plot.style import OTHERS, PALETTE, Record, counted, printable
from dbmine.warehouse.tables import WarehouseTable

Source = api.SourceLike | WarehouseTable
Connection = duckdb.DuckDBPyConnection | None
Names = str | Sequence[str] | None

_FETCHED_ROWS = 100_000


def run(function: str, *args: Any, **kwargs: Any) -> Any:
    return api.python_function(lookup(function))(*args, **kwargs)


def records_of(relation: duckdb.DuckDBPyRelation) -> list[Record]:
    records: list[Record] = relation.to_arrow_table().to_pylist()
    return records


def listed(names: Names) -> list[str] | None:
    return [names] if isinstance(names, str) else None if names is None else list(names)


@dataclass(frozen=True)
class Sample:
    records: list[Record]  # with x0, x1... for the numbers, and `level`
    levels: list[str]
    note: str | None


class Rows:
    def __init__(self, source: Source, con: Connection, names: Iterable[str | None] | None = None) -> None:
        """Given `names`, a file's other columns are not read."""
        self.note: str | None = None
        label = str(source) if isinstance(source, str) else "the source"
        if isinstance(source, WarehouseTable):
            source, self.note = _fetched(source, con)
        if isinstance(source, str) and (source.endswith(".parquet") or not (is_file(source) or is_select(source))):
            con = con or relations.connection_for(())  # what is stored can be read again, and needs no copy
            install_udfs(con)
            source = con.sql(api.call_sql("read", {"source": source}))
        elif not isinstance(source, duckdb.DuckDBPyRelation):
            source = run("read", source, columns=names and list(filter(None, names)), con=con)
        assert isinstance(source, duckdb.DuckDBPyRelation)
        self.relation = source
        self.table = Table(label, "", relations.columns_of(source))

    def select(self, template: str, **context: object) -> list[Record]:
        """The template of sql/plot/, which reads `rows`."""
        con = relations.connection_for([self.relation])
        with contextlib.ExitStack() as views:
            name = relations.under_a_name(con, self.relation, views, "source")["name"]
            return records_of(con.sql(render(f"plot/{template}.sql", rows=name, **context)))

    @functools.cached_property
    def count(self) -> int:
        return len(self.relation)

    def optional(self, name: str | None) -> Column | None:
        return None if name is None else self.table.column(name)

    def measures(
        self, names: Names, reserved: Iterable[Column | None] = (), fewest: int = 2, most: int = 1000
    ) -> tuple[tuple[Column, ...], str | None]:
        """The named numeric columns, or else the first that vary and are no identifiers; and a note on the rest."""
        if names is not None:
            chosen, most = self.table.choose_numeric(listed(names), None), len(names)
        else:
            offered = [c for c in self.table.columns if c.kind is Kind.NUMERIC and c not in set(reserved)]
            (ends,) = self.select("ends", columns=offered)
            chosen = tuple(
                column
                for column, count, span, distinct in zip(offered, *ends.values(), strict=True)
                if span and not (distinct == count and may_be_counter(column, count, span + 1))
            )
        if len(chosen) < fewest:
            found = f"{self.table.label} has {len(chosen)}" + " that are no constants or identifiers" * (names is None)
            raise DbmineError(f"{counted(fewest, 'numeric column')} are needed, and {found}")
        rest = f"The first {most} of {len(chosen)} numeric columns; choose with columns" if len(chosen) > most else None
        return chosen[:most], rest

    def sample(
        self,
        columns: Sequence[Column],
        size: int,
        level: Column | None = None,
        complete: bool = False,
        names_rows: bool = False,
    ) -> Sample:
        """With `complete`, of the rows that have all the numbers. Unless `level` `names_rows`, it gives colours."""
        if size < 1:
            raise DbmineError(f"size must be at least 1, not {size}")
        records = self.select("sample", columns=columns, size=int(size), level=level, complete=complete)
        usable = [record.pop("usable") for record in records]
        if not records:
            raise DbmineError(f"{self.table.label} has no row to draw")
        notes = [f"A sample of {len(records):,} of {usable[0]:,} rows"] * (len(records) < usable[0])
        notes += [f"{counted(self.count - usable[0], 'row')} with gaps left out"] * (usable[0] < self.count)
        levels = self._levels(records, level) if level and not names_rows else []
        return Sample(records, levels, "; ".join(filter(None, [*notes, self.note])) or None)

    def _levels(self, records: list[Record], level: Column) -> list[str]:
        """Those beyond the palette become one."""
        tallies = self.select("levels", column=level, most=len(PALETTE))
        levels = [printable(tally["level"]) for tally in sorted(tallies, key=lambda tally: tally["place"])]
        for record in records:
            record["level"] = own if (own := printable(record["level"])) in levels else OTHERS
        return levels + [OTHERS] * (tallies[0]["levels"] > len(levels))


def _fetched(table: WarehouseTable, con: Connection) -> tuple[duckdb.DuckDBPyRelation, str | None]:
    ((count,),) = table.warehouse.sql(f"SELECT count(*) AS n FROM (\n{table.query}\n) AS counted").fetch(con).fetchall()
    if count <= _FETCHED_ROWS:
        return table.fetch(con), None
    note = f"From a sample of {_FETCHED_ROWS:,} of the warehouse's {count:,} rows"
    return run("sample", table, _FETCHED_ROWS).fetch(con), note
