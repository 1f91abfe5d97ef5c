"""The points that the benchmarks of clusters and outliers share."""

import numpy as np
import pyarrow as pa


def blobs(rows: int, width: int, centres: int = 20, seed: int = 0) -> np.ndarray:
    """Gaussian clouds of unlike sizes and shapes, some of which overlap, in no order."""
    chance = np.random.default_rng(seed)
    middles = chance.normal(size=(centres, width)) * 10 / np.sqrt(width)
    spreads = chance.uniform(0.3, 1.2, (centres, width))
    members = chance.choice(centres, rows, p=chance.dirichlet([3] * centres))
    return middles[members] + spreads[members] * chance.normal(size=(rows, width))


def store(con, points: np.ndarray, table: str = "t") -> None:
    """As the columns x1, x2..."""
    con.execute(f"DROP TABLE IF EXISTS {table}")
    con.from_arrow(pa.table({f"x{place}": column for place, column in enumerate(points.T, 1)})).create(table)
