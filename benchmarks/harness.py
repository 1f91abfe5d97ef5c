"""Timing and reporting that all benchmarks share."""

import argparse
import gc
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import duckdb

DATA = Path(os.environ.get("DBMINE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def best_time(work: Callable[[], object], repeats: int = 5, patience: float = 6.0) -> tuple[float, object]:
    """The fastest of a few runs, and the last result. Slow work runs at least twice, for warm memory."""
    times: list[float] = []
    result = None
    while len(times) < repeats and (len(times) < 2 or sum(times) < patience) and sum(times) < 5 * patience:
        result = None
        gc.collect()
        gc.freeze()  # the collector runs as it does for users, but not over the benchmark's own data
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
        gc.unfreeze()
    return min(times), result


def time_query(
    con: duckdb.DuckDBPyConnection, select: str, repeats: int = 6, patience: float = 6.0
) -> tuple[float, int]:
    """Seconds from a table to the table `result`, and its rows."""
    times = []
    while len(times) < repeats and (len(times) < 2 or sum(times) < patience):
        con.execute("DROP TABLE IF EXISTS result")
        started = time.perf_counter()
        con.execute(f"CREATE TABLE result AS {select}")
        times.append(time.perf_counter() - started)
    return min(times), con.sql("SELECT count(*) FROM result").fetchall()[0][0]


def in_new_process(code: str, setup: str) -> tuple[float, int, object]:
    """The seconds that `code` takes, the process's peak resident bytes, and the `result` that the code sets."""
    script = f"""import json, re, time
{setup}
result, started = None, time.perf_counter()
{code}
seconds = time.perf_counter() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
print("\\n" + json.dumps([seconds, peak, result]))"""
    return tuple(json.loads(subprocess.check_output([sys.executable, "-c", script]).splitlines()[-1]))


def heading(*columns: str) -> None:
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    shown = (f"{c:.3g}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else str(c) for c in cells)
    print("| " + " | ".join(shown) + " |", flush=True)


def run_sections(description: str, sections: Iterable[Callable[[], None]]) -> None:
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(by_name)}; all by default")
    for name in parser.parse_args().sections or by_name:
        by_name[name]()
