"""The same tables in DuckDB and in a warehouse, and the demand that a call gives the same on both."""

import math
import re
import warnings

import adbc_driver_postgresql.dbapi
import pytest

import dbmine
from dbmine.core.templates import identifier

ODD = "a\"b'c; -- `d` ${e} \\ é"
# Every kind of column and gap. `numbers` is also the name of a CTE in the templates.
PEOPLE = f"""
    SELECT
        CASE WHEN i % 17 = 3 THEN NULL WHEN i % 19 = 4 THEN 'nan' ELSE 40 + 9 * sin(i * 1.7) + 4 * (i % 3) END AS age,
        CASE WHEN i % 13 <> 5 THEN CAST(i * i % 23 AS INTEGER) END AS "Group Id",
        CAST(CASE WHEN i % 29 <> 1 THEN i * 7 % 31 + 0.25 * (i % 4) END AS DECIMAL(8, 2)) AS price,
        1.7e9 + i * 11 % 37 + CAST(i % 3 AS DOUBLE) AS {identifier(ODD)},
        CASE WHEN i % 23 <> 2 THEN DATE '2018-10-20' + CAST(i * 5 % 41 AS INTEGER) END AS day,
        ['Oak', 'oak', 'élm', NULL, 'it''s ${{x}} \\', '_ash'][i * i % 7 % 5 + i % 2 + 1] AS name,
        ['B', 'a', NULL][i // 7 % 3 + 1] AS "select",
        CASE WHEN i % 31 <> 7 THEN (i % 3 = 0) <> (i % 11 = 0) END AS label,
        CAST([0, 1, 2, 0.5, NULL][i // 2 % 5 + 1] AS DOUBLE) AS weight
    FROM range(120) AS t(i)"""
NUMBERS = ["age", "Group Id", "price", ODD, "day"]


class Twin:
    def __init__(self, con, target):
        self.con, self.warehouse = con, dbmine.Warehouse(target, con=con)
        self._stored = set()
        con.execute("SET TimeZone = 'UTC'")

    def __enter__(self):
        self.store("numbers", PEOPLE)
        return self

    def store(self, name, select):
        """DuckDB's SELECT as a table on both sides. Returns the warehouse's."""
        self.con.execute(f"CREATE OR REPLACE TABLE {identifier(name)} AS {select}")
        self._copy(name, self.con.table(identifier(name)).to_arrow_table())
        self._stored.add(name)
        return self.table(name)

    def table(self, name="numbers"):
        return self.warehouse.table(identifier(name))

    def agree(self, function, *arguments, **options):
        """The rows that both give, DuckDB's types included. An argument that names a stored table is that table."""
        here, there = (call() for call in self._calls(function, arguments, options))
        if is_lazy := isinstance(there, dbmine.WarehouseTable):
            there = there.fetch()
        assert list(zip(there.columns, map(str, there.types), strict=True)) == list(
            zip(here.columns, map(str, here.types), strict=True)
        )
        expected, found = (sorted(_rows(rows), key=_roughly) if is_lazy else _rows(rows) for rows in (here, there))
        assert len(found) == len(expected)
        for own, theirs in zip(found, expected, strict=True):
            assert _alike(own, theirs), f"{own} != {theirs}"
        return expected

    def refuse(self, match, function, *arguments, **options):
        """Both raise the same error, at the latest when the rows are fetched."""
        here, there = self._calls(function, arguments, options)
        with pytest.raises(dbmine.DbmineError, match=match) as expected:
            here()
        with pytest.raises(dbmine.DbmineError, match=rf"\A{re.escape(str(expected.value))}\Z"):
            there().fetch()

    def _calls(self, function, arguments, options):
        def there(given):
            return self.warehouse.table(given) if isinstance(given, str) and given in self._stored else given

        call = getattr(dbmine, function)
        return (
            lambda: call(*arguments, con=self.con, **options),
            lambda: call(*map(there, arguments), **{name: there(given) for name, given in options.items()}),
        )


class PostgresTwin(Twin):
    def __init__(self, con, uri):
        super().__init__(con, uri)
        self.server = adbc_driver_postgresql.dbapi.connect(uri, autocommit=True)

    def __exit__(self, *_):
        with self.server:
            self.execute("DROP SCHEMA public CASCADE")
            self.execute("CREATE SCHEMA public")

    def execute(self, sql):
        with self.server.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall() if sql.startswith("SELECT") else None

    def _copy(self, name, rows):
        with self.server.cursor() as cursor:
            cursor.adbc_ingest(name, rows, mode="replace")
        for field in rows.schema:
            if hasattr(field.type, "precision"):
                digits = f"numeric({field.type.precision}, {field.type.scale})"
                self.execute(f"ALTER TABLE {identifier(name)} ALTER {identifier(field.name)} TYPE {digits}")
        self.execute(f"ANALYZE {identifier(name)}")


class SparkTwin(Twin):
    def __exit__(self, *_):
        for name in self._stored:
            self.warehouse.target.catalog.dropTempView(name)

    def _copy(self, name, rows):
        with warnings.catch_warnings(action="ignore"):
            from pyspark.sql.pandas.types import from_arrow_schema

            schema = from_arrow_schema(rows.schema, prefer_timestamp_ntz=True)  # or else a TIMESTAMP gains a zone
            self.warehouse.target.createDataFrame(rows, schema).coalesce(2).createOrReplaceTempView(name)


def _rows(relation):
    return [
        _comparable(row)
        for row in relation.to_arrow_table()
        .rename_columns([str(place) for place in range(len(relation.columns))])
        .to_pylist()
    ]


def _comparable(value):
    if isinstance(value, dict | list | tuple):
        return [_comparable(part) for part in (value.values() if isinstance(value, dict) else value)]
    return "NaN" if isinstance(value, float) and math.isnan(value) else value


def _alike(found, expected):
    """The mean of a column with a large offset has only so many digits beyond it."""
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) == len(expected) and all(map(_alike, found, expected))
    return found == (pytest.approx(expected, rel=1e-8, abs=2e-7) if isinstance(expected, float) else expected)


def _roughly(row):
    """An order that rounding errors do not change."""
    exact = [repr(value) for value in row if not isinstance(value, float | list)]
    return exact, [round(value, 6) for value in row if isinstance(value, float)]
