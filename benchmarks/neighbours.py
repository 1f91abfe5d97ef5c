"""`neighbors`, `lof` and `dbscan` beside scikit-learn's fastest algorithm and the dbscan package, on all cores."""

import dbscan as grid_peer
import numpy as np
from clouds import blobs, store
from harness import best_time, heading, row, run_sections, time_query
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

import dbmine

SIZES = [(20_000, 2), (500_000, 2), (200_000, 4), (50_000, 10), (40_000, 30), (30_000, 100)]
WIDEST_GRID = 20  # that the dbscan package takes

con = dbmine.connect()
con.execute("SET enable_progress_bar = false")


def fastest(work, width):
    """Of a k-d tree up to 10 columns, and brute force from there on."""
    algorithms = ["kd_tree"] * (width <= 10) + ["brute"] * (width >= 10)
    timed = [best_time(lambda algorithm=algorithm: work(algorithm), 3, 1) for algorithm in algorithms]
    return min(timed, key=lambda pair: pair[0])


def result(column):
    return con.table("result").fetchnumpy()[column]


def neighbors() -> None:
    heading("neighbors: rows", "columns", "dbmine, s", "scikit-learn, s", "ratio")
    for rows, width in SIZES:
        store(con, points := blobs(rows, width))
        con.execute("CREATE OR REPLACE TABLE named AS SELECT rowid AS id, * FROM t")
        ours, _ = time_query(con, "FROM dbmine.neighbors('named', 'id', 5)", 4, 2)

        def peer(algorithm, points=points):
            return NearestNeighbors(n_neighbors=5, algorithm=algorithm, n_jobs=-1).fit(points).kneighbors()[1]

        theirs, places = fastest(peer, width)
        assert (result("b") == places.ravel()).all()
        row(rows, width, ours, theirs, theirs / ours)


def lof() -> None:
    heading("lof: rows", "columns", "dbmine, s", "scikit-learn, s", "ratio")
    for rows, width in SIZES:
        store(con, points := blobs(rows, width))
        ours, _ = time_query(con, "FROM dbmine.lof('t', scale := 'none')", 4, 2)

        def peer(algorithm, points=points):
            return -LocalOutlierFactor(algorithm=algorithm, n_jobs=-1).fit(points).negative_outlier_factor_

        theirs, scores = fastest(peer, width)
        np.testing.assert_allclose(result("outlier_score"), scores, rtol=1e-6)
        row(rows, width, ours, theirs, theirs / ours)


def dbscan() -> None:
    """`eps` makes about nine rows in ten core rows.

    The dbscan package disagrees with scikit-learn on some core rows, so those are counted and not asserted.
    """
    heading("dbscan: rows", "columns", "dbmine, s", "scikit-learn, s", "ratio", "dbscan, s", "ratio", "differ")
    for rows, width in SIZES:
        store(con, points := blobs(rows, width))
        eps = float(np.quantile(NearestNeighbors().fit(points).kneighbors(points[:500])[0][:, -1], 0.9))
        ours, _ = time_query(con, f"FROM dbmine.dbscan('t', {eps!r}::DOUBLE)", 4, 2)
        labels, is_core = result("cluster"), result("is_core")

        def peer(algorithm, points=points, eps=eps):
            return DBSCAN(eps, algorithm=algorithm, n_jobs=-1).fit(points).labels_

        theirs, expected = fastest(peer, width)
        assert ((labels < 0) == (expected < 0)).all()
        assert adjusted_rand_score(labels[is_core], expected[is_core]) == 1
        cells = ["", "", ""]
        if width <= WIDEST_GRID:
            grid, (_, cores) = best_time(lambda points=points, eps=eps: grid_peer.DBSCAN(points, eps, 5), 4, 1)
            cells = [grid, grid / ours, int((cores != is_core).sum())]
        row(rows, width, ours, theirs, theirs / ours, *cells)


if __name__ == "__main__":
    run_sections(__doc__, [neighbors, lof, dbscan])
