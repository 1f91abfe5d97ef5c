"""Start-up, the cost of a tiny call, the first compilation, and memory on 100 million rows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
from harness import best_time, heading, in_new_process, row, run_sections

ORDERS = Path(__file__).parents[1] / "examples" / "orders.csv"


def latency():
    import dbmine

    heading("What", "Seconds")
    imports = "import duckdb, pyarrow"
    added = min(in_new_process("import dbmine; dbmine.connect()", imports)[0] for _ in range(5))
    row("`import dbmine` and `connect()`, after duckdb and pyarrow", added)
    con = dbmine.connect()
    con.execute("CREATE TABLE tiny AS SELECT range // 3 AS basket, range % 5 AS item FROM range(60)")
    sql = "FROM dbmine.association_rules('tiny', 'basket', 'item')"
    row("A warm call on a tiny table, in SQL", best_time(lambda: con.execute(sql).fetchall(), 30)[0])
    in_python = best_time(lambda: dbmine.association_rules("tiny", "basket", "item", con=con).fetchall(), 30)
    row("The same in Python", in_python[0])
    command = [sys.executable, "-m", "dbmine", "association_rules", ORDERS, "order_id", "product"]
    with tempfile.TemporaryDirectory() as cache:
        for label in ("The very first command, compiling included", "The same command again"):
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            row(label, best_time(lambda env=environment: subprocess.check_output(command, env=env), 1)[0])


def memory():
    heading("Rows", "Order", "min_support", "Rules", "Seconds", "Peak memory, GB")
    for count, order in ((10_000_000, "by basket"), (100_000_000, "by basket"), (100_000_000, "shuffled")):
        with tempfile.TemporaryDirectory() as folder:
            # Baskets of ten. Half of the items come from one of 200 habits, the rest from 5,000 by a skewed law.
            position = "range" if order == "by basket" else f"range * 7919 % {count}"
            duckdb.execute(f"""COPY (
                SELECT n // 10 AS basket, CAST(CASE
                    WHEN n % 2 = 0 THEN hash(n // 10) % 200 * 25 + hash(n, 1) % 6
                    ELSE floor(5000 * pow(hash(n, 2) % 1000000 / 1e6, 3)) END AS INTEGER) AS item
                FROM (SELECT {position} AS n FROM range({count}))) TO '{folder}/baskets.parquet'""")
            setup = f"import dbmine; con = dbmine.connect(config=dict(memory_limit='1GB', temp_directory='{folder}/t'))"
            call = (
                f"dbmine.association_rules('{folder}/baskets.parquet', 'basket', 'item', min_support=0.0005, con=con)"
            )
            seconds, peak, rules = in_new_process(f"result = len({call})", setup)
            row(count, order, 0.0005, rules, seconds, peak / 1e9)


def spilling():
    heading("Call", "Seconds", "Peak memory, GB")
    with tempfile.TemporaryDirectory() as folder:
        numbers = ", ".join(f"if(range % 20 <> {n}, random(), NULL) AS x{n}" for n in range(12))
        texts = "'c' || hash(range) % 9 AS c1, 'c' || hash(-range) % 500 AS c2, hash(range)::TEXT AS key"
        duckdb.execute(f"COPY (SELECT {numbers}, {texts} FROM range(10_000_000)) TO '{folder}/t.parquet'")
        size = Path(folder, "t.parquet").stat().st_size
        settings = f"memory_limit='{size // 5}B', temp_directory='{folder}/t'"
        calls = ["profile(@)", "normalize(@)", "normalize(@, 'robust')", "impute(@)", "discretize(@)"]
        calls += ["discretize(@, 'frequency')", "correlation(@)", "chi_square(@, exclude := ['key'])", "pca(@)"]
        for call in calls:
            source = call.replace("@", f"'{folder}/t.parquet'")
            copy = f"COPY (FROM dbmine.{source}) TO '{folder}/result.parquet'"
            setup = f"import dbmine; con = dbmine.connect(config=dict({settings}))"
            seconds, peak, _ = in_new_process(f"con.execute({copy!r})", setup)
            row(f"`{call.replace('@', 'file')}`", seconds, peak / 1e9)
    print(f"\nThe file has {size / 1e9:.2f} GB, and memory_limit is a fifth of that.")


if __name__ == "__main__":
    run_sections(__doc__, [latency, memory, spilling])
