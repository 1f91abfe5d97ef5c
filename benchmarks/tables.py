"""The statistics and preparation functions beside pandas, scipy, scikit-learn and Polars, in place.

Each module of cases/ has `cases(table)`, which yields the `Case`s of one function.
"""

import argparse
import importlib
import math
import pkgutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
from cases import tall_table, wide_table
from harness import best_time, heading, row, time_query

import dbmine


def in_place(con, table, case, peer, fetch):
    """The peer's seconds to fetch the columns that it needs, work, and write its result back."""

    def work():
        con.execute("DROP TABLE IF EXISTS theirs")
        result = peer(fetch(con.sql(f"SELECT {', '.join(case.reads or '*')} FROM {table.name}")))
        # Arrow is pandas's fastest way in and out, by far, where there is text.
        arrow = pa.Table.from_pandas(result, preserve_index=False) if isinstance(result, pd.DataFrame) else result
        con.from_arrow(pa.table(arrow)).create("theirs")

    seconds = best_time(work, repeats=3, patience=2)[0]
    sums = "SELECT count(*), " + ", ".join(f"sum(abs(({check})::DOUBLE))" for check in case.checks)
    (ours,), (theirs,) = (con.sql(f"{sums} FROM {name}").fetchall() for name in ("result", "theirs"))
    con.execute("DROP TABLE theirs")
    assert all(math.isclose(a, b, rel_tol=case.tolerance) for a, b in zip(ours, theirs, strict=True)), (ours, theirs)
    return seconds


def compare(con, table, functions):
    heading(
        f"{table.rows:,} rows x {len(table.columns):,} columns",
        "dbmine, s",
        "Peer",
        "Peer, s",
        "Ratio",
        "Polars, s",
        "Ratio",
    )
    for function in functions:
        for case in importlib.import_module(f"cases.{function}").cases(table):
            seconds, _ = time_query(
                con, f"FROM dbmine.{function}('{table.name}'{case.arguments})", repeats=3, patience=2
            )
            cells = [seconds, case.peer_name]
            for peer, fetch in (
                (case.peer, lambda rows: rows.to_arrow_table().to_pandas()),
                (case.polars, lambda rows: rows.pl()),
            ):
                theirs = in_place(con, table, case, peer, fetch) if peer else None
                cells += [theirs, theirs / seconds] if theirs else ["", ""]
            row(f"`{function}` {case.label}".strip(), *cells)


if __name__ == "__main__":
    known = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "cases")])]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the tall table; 0 leaves it out")
    parser.add_argument("--columns", type=int, default=1000, help="of the wide table; 0 leaves it out")
    options = parser.parse_args()
    for make, size in ((tall_table, options.rows), (wide_table, options.columns)):
        if size:
            with dbmine.connect() as con:
                compare(con, make(con, size), options.functions or known)
