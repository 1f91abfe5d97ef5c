"""The report beside fg-data-profiling's. That needs older libraries: DBMINE_PEER is the Python that has it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from harness import heading, row, run_sections

ROWS = int(os.environ.get("DBMINE_ROWS", 1_000_000))
NUMBERS = [
    *(f"round(exp(3 + random() + random() + random()), 2) AS amount_{n}" for n in range(4)),
    *(f"random() + random() + kind % {n + 2} * 2 AS measure_{n}" for n in range(4)),
    *(
        f"CASE WHEN random() > 0.05 THEN CAST(floor(random() * {size}) AS INTEGER) END AS n_{size}"
        for size in (8, 90, 5000)
    ),
]
CATEGORIES = [f"'level ' || floor({size} * random() ^ 2) AS label_{size}" for size in (3, 5, 12, 40, 150)]
TABLE = f"""SELECT *, random() < 1 / (1 + exp(measure_0 - amount_0 / 100 - (label_3 = 'level 0.0')::INT)) AS churned
FROM (
    SELECT id, {", ".join([*NUMBERS, *CATEGORIES])}, random() < 0.3 AS flag,
        DATE '2020-01-01' + CAST(random() * 1500 AS INTEGER) AS day
    FROM (SELECT range AS id, CAST(random() * 6 AS INTEGER) AS kind FROM range({ROWS}))
)"""
PEER = """import sys, pandas, data_profiling
data_profiling.ProfileReport(pandas.read_parquet(sys.argv[1]), minimal={}, progress_bar=False).to_file(sys.argv[2])"""
QUIET = {"YDATA_PROFILING_NO_ANALYTICS": "true", "DO_NOT_TRACK": "true", "SCARF_NO_ANALYTICS": "true"}


def measured(*command: object) -> tuple[float, int]:
    """The seconds and the peak megabytes of a whole process."""
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | QUIET)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return time.perf_counter() - started, usage.ru_maxrss // 1000


def report() -> None:
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as con:
        data, page = Path(folder) / "data.parquet", Path(folder) / "page.html"
        con.execute(f"SET enable_progress_bar = false; SELECT setseed(0.5); COPY ({TABLE}) TO '{data}'")
        ours = [sys.executable, "-m", "dbmine", "report", data, "--out", page]
        measured(*ours, "--target", "churned")  # compiles
        commands = {"dbmine report --target churned": [*ours, "--target", "churned"], "dbmine report": ours}
        for is_minimal in (False, True) if "DBMINE_PEER" in os.environ else ():
            command = [os.environ["DBMINE_PEER"], "-c", PEER.format(is_minimal), data, page]
            commands["fg-data-profiling" + ", minimal" * is_minimal] = command
        heading("Command", "Seconds", "Peak, MB", "Page, MB")
        for name, command in commands.items():
            row(name, *measured(*command), page.stat().st_size / 1e6)


if __name__ == "__main__":
    run_sections(__doc__, [report])
