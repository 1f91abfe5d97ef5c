"""The benchmark's two tables, and what a case is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    name: str
    rows: int
    numbers: list[str]  # x1, x2... are DOUBLE, every fourth with 5% NULLs; n1, n2... are INTEGER
    categories: list[str]  # c1, c2... are text of 3 to 1,000 levels, every second with 5% NULLs
    target: str = "label"  # 'yes' or 'no', which depends on x1, x2 and c1

    @property
    def columns(self):
        return [*self.numbers, *self.categories, self.target]


@dataclass(frozen=True)
class Case:
    label: str
    arguments: str  # SQL after the source, starting with a comma
    checks: Sequence[str]  # expressions whose sums must agree between the results, as must the rows' number
    peer_name: str = ""
    peer: Callable | None = None  # from a pandas frame to the result as one
    polars: Callable | None = None
    reads: Sequence[str] = ()  # the columns that peers need; all by default
    tolerance: float = 1e-6


def tall_table(con, rows):
    return _table(con, "tall", rows, doubles=10, integers=4, levels=[3, 8, 25, 100, 1000])


def wide_table(con, columns):
    tenth = columns // 10
    return _table(con, "wide", 10_000, columns - 2 * tenth, tenth, [3 + n % 10 for n in range(tenth - 1)])


def _table(con, name, rows, doubles, integers, levels):
    def uniform(salt):
        return f"((hash(range, '{salt}') % 1000000007 + 0.5) / 1000000007)"

    def gapped(sql, salt, has_gaps):
        return f"CASE WHEN {uniform(f'gap {salt}')} > 0.05 THEN {sql} END" if has_gaps else sql

    laws = ["{} + {} + " + uniform("common"), "-100 * ln({})", "round(1000 * {} * {}, 2)"]
    columns = {}
    for n in range(1, doubles + 1):
        columns[f"x{n}"] = gapped(laws[(n - 1) % 3].format(uniform(f"a{n}"), uniform(f"b{n}")), n, n % 4 == 0)
    for n in range(1, integers + 1):
        columns[f"n{n}"] = f"floor({10 ** (n % 4 * 2 + 1)} * {uniform(f'n{n}')})::INTEGER"
    numbers = list(columns)
    for n, count in enumerate(levels, 1):
        columns[f"c{n}"] = gapped(
            f"'level ' || floor({count} * pow({uniform(f'c{n}')}, 2))::INTEGER", f"c{n}", n % 2 == 0
        )
    label = f"if(x1 + x2 / 200 + (c1 = 'level 0')::INTEGER + 2 * {uniform('noise')} > 3.8, 'yes', 'no') AS label"
    select = ", ".join(f"{sql} AS {column}" for column, sql in columns.items())
    generated = f"SELECT {select}, range FROM range({rows})"
    con.execute(f"CREATE TABLE {name} AS SELECT * EXCLUDE (range), {label} FROM ({generated})")
    return Table(name, rows, numbers, [column for column in columns if column not in numbers])
