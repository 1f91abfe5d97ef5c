"""What the tests of kmeans, kmodes and kprototypes share."""

import numpy as np
import pyarrow as pa


def store(con, points):
    """Rows of a matrix or of lists, as the table t with the columns x0, x1..."""
    columns = points.T if isinstance(points, np.ndarray) else zip(*points, strict=True)
    con.execute("DROP TABLE IF EXISTS t")
    con.from_arrow(pa.table({f"x{place}": pa.array(column) for place, column in enumerate(columns)})).create("t")


def clusters(con, call):
    return con.sql(f"SELECT cluster FROM dbmine.{call}").fetchnumpy()["cluster"]


def clouds(count, width, seed=0):
    chance = np.random.default_rng(seed)
    return chance.normal(size=(6, width))[chance.integers(6, size=count)] * 3 + chance.normal(size=(count, width))


def records(count, numbers, categories, gaps=0.0, seed=0):
    """The first twenty are whole, and none is blank."""
    chance, points = np.random.default_rng(seed), clouds(count, numbers + categories, seed)
    rows = [[*row[:numbers], *("abcde"[int(value / 2) % 5] for value in row[numbers:])] for row in points.tolist()]
    for row in rows[20:]:
        for place in chance.permutation(len(row))[1:]:
            row[place] = None if chance.random() < gaps else row[place]
    return rows
