"""Small tables of points, and ways to compare their clusters."""

import numpy as np
import pyarrow as pa

from tests.support import rows


def store(con, points, name="t"):
    """As the columns x1, x2..., with NaN as NULL."""
    columns = np.asarray(points, float).T
    table = pa.table({f"x{place}": pa.array(own, from_pandas=True) for place, own in enumerate(columns, 1)})
    con.execute(f"DROP TABLE IF EXISTS {name}")
    con.from_arrow(table).create(name)


def store_pairs(con, matrix, name="d"):
    a, b = np.triu_indices(len(matrix), 1)
    con.from_arrow(pa.table({"a": a, "b": b, "distance": matrix[a, b]})).create(name)


def labels(con, call):
    return [label for (label,) in rows(con, f"SELECT cluster FROM dbmine.{call}")]


def in_order(found):
    """Numbered from 0 in the order of their first rows."""
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in found]
