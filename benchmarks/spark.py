"""Rules, the tree and k-means on Spark, beside MLlib. The cluster section repeats dbmine's on two executors."""

import contextlib
import logging
import os
import tempfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from harness import best_time, heading, row, run_sections
from pyspark.ml.classification import DecisionTreeClassifier
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession, functions

import dbmine

ROWS = int(os.environ.get("DBMINE_ROWS", 1_000_000))
FEATURES = [f"x{place}" for place in range(6)]
SUPPORT, DEPTH, CLUSTERS, ROUNDS = 0.005, 4, 6, 10


@contextlib.contextmanager
def session(master: str):
    """With the Parquet tables `points` and `orders`."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    chance = np.random.default_rng(0)
    points = chance.normal(size=(ROWS, 6)) + 1.5 * chance.normal(size=(CLUSTERS, 6))[chance.integers(6, size=ROWS)]
    label = points[:, 0] * points[:, 1] + points[:, 2] + chance.normal(size=ROWS) > 0
    items = (500 * chance.random(ROWS * 2 // 3) ** 3).astype(np.int32)
    baskets, is_odd = np.arange(len(items)) // 4, items % 2 == 1
    tables = {
        "points": pa.table({**dict(zip(FEATURES, points.round(2).T, strict=True)), "label": label.astype(np.int32)}),
        "orders": pa.table(
            {"basket": np.append(baskets, baskets[is_odd]), "item": np.append(items, items[is_odd] + 1)}
        ),
    }
    settings = {"spark.sql.shuffle.partitions": 2, "spark.driver.memory": "4g", "spark.ui.enabled": False}
    settings |= {"spark.ui.showConsoleProgress": False, "spark.log.level": "ERROR"}
    settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as folder:
        settings["spark.sql.warehouse.dir"] = folder
        spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        for name, table in tables.items():
            pq.write_to_dataset(table, f"{folder}/{name}_files", max_rows_per_file=ROWS // 2, row_group_size=ROWS // 8)
            spark.catalog.createTable(name, f"{folder}/{name}_files")
        yield spark
        spark.stop()


def ours(spark) -> dict:
    warehouse = dbmine.Warehouse(spark)
    points, orders = warehouse.table("points"), warehouse.table("orders")
    lloyd = {"restarts": 1, "max_iterations": ROUNDS, "tolerance": 0, "scale": "none", "output": "model"}
    return {
        "rules": lambda: dbmine.association_rules(orders, "basket", "item", min_support=SUPPORT),
        "tree": lambda: dbmine.c45(points, "label", max_depth=DEPTH),
        "k-means": lambda: dbmine.kmeans(points, CLUSTERS, columns=FEATURES, **lloyd),
    }


def mllib(spark) -> dict:
    vectors = VectorAssembler(inputCols=FEATURES, outputCol="features").transform(spark.table("points"))
    baskets = spark.table("orders").groupBy("basket").agg(functions.collect_set("item").alias("items"))
    return {
        "rules": lambda: FPGrowth(minSupport=SUPPORT, minConfidence=0.5).fit(baskets).associationRules.collect(),
        "tree": lambda: DecisionTreeClassifier(maxDepth=DEPTH, impurity="entropy").fit(vectors),
        "k-means": lambda: KMeans(k=CLUSTERS, maxIter=ROUNDS, tol=0.0).fit(vectors),
    }


def quality(spark, name: str, result) -> str:
    """Of either side's result: the number of rules, the accuracy, or the sum of squares a row."""
    if name == "rules":
        return f"{len(result):,} rules"
    points, is_ours = spark.table("points"), hasattr(result, "fetchall")
    if name == "k-means":
        squares = result.project("statistics['sse']").fetchall()[0][0] if is_ours else result.summary.trainingCost
        return f"{squares / ROWS:.3f} a row"
    if is_ours:
        scored = spark.sql(dbmine.predict(result, dbmine.Warehouse(spark).table("points")).query)
    else:
        scored = result.transform(VectorAssembler(inputCols=FEATURES, outputCol="features").transform(points))
    return f"{scored.where('prediction = label').count() / ROWS:.1%} right"


def timed_with_statements(work) -> tuple[float, int, object]:
    statements, log = [], logging.getLogger("dbmine")

    def counted():
        statements.clear()
        return work()

    log.setLevel(logging.DEBUG)
    log.addFilter(note := lambda record: statements.append("__dbmine_rows" in record.getMessage()))
    seconds, result = best_time(counted, repeats=2, patience=30)
    log.removeFilter(note)
    return seconds, sum(statements), result


def local() -> None:
    with session("local[2]") as spark:
        heading("Work", "dbmine", "Statements", "Its result", "MLlib", "Its result", "Ratio")
        for (name, work), peer in zip(ours(spark).items(), mllib(spark).values(), strict=True):
            seconds, count, result = timed_with_statements(work)
            theirs, expected = best_time(peer, repeats=2, patience=30)
            row(
                name,
                seconds,
                count,
                quality(spark, name, result),
                theirs,
                quality(spark, name, expected),
                theirs / seconds,
            )


def cluster() -> None:
    with session("local-cluster[2,1,3072]") as spark:
        heading("Work", "Two executors", "Statements", "Result")
        for name, work in ours(spark).items():
            seconds, count, result = timed_with_statements(work)
            row(name, seconds, count, quality(spark, name, result))


if __name__ == "__main__":
    run_sections(__doc__, [local, cluster])
