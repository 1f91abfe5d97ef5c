"""gaussian_mixture and birch against scikit-learn and beyond memory, and how cobweb and grid_clusters scale."""

import tempfile
import warnings
from pathlib import Path

import duckdb
import numpy as np
from clouds import blobs, store
from harness import best_time, heading, in_new_process, row, run_sections, time_query
from sklearn.cluster import Birch
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin
from sklearn.mixture import GaussianMixture

import dbmine

K, ROUNDS = 10, 20
ROWS = {2: 100_000, 10: 60_000, 30: 40_000, 100: 30_000}
warnings.simplefilter("ignore", ConvergenceWarning)


def labels(con):
    return con.sql("SELECT cluster FROM result").fetchnumpy()["cluster"]


def peer_from(points, centres, kind):
    """It starts where ours does after the first pass, which only ours is timed for."""
    nearest = pairwise_distances_argmin(points, centres)
    members = [points[nearest == label] for label in range(len(centres))]
    weights = np.array([len(own) for own in members]) / len(points)
    matrices = np.array([np.cov(own.T, bias=True) + 1e-6 * np.eye(points.shape[1]) for own in members])
    variances = matrices.diagonal(axis1=1, axis2=2)
    precisions = {
        "full": np.linalg.inv(matrices),
        "tied": np.linalg.inv(np.tensordot(weights, matrices, 1)),
        "diagonal": 1 / variances,
        "spherical": 1 / variances.mean(axis=1),
    }
    start = {"weights_init": weights, "means_init": [own.mean(axis=0) for own in members]}
    start |= {"precisions_init": precisions[kind], "covariance_type": kind.replace("diagonal", "diag")}
    return GaussianMixture(len(centres), tol=0, max_iter=ROUNDS, init_params="random_from_data", **start)


def gaussian_mixture():
    heading("Rows", "Columns", "Covariance", "dbmine", "scikit-learn", "Times as fast")
    con = dbmine.connect()
    for width, count in ROWS.items():
        points = blobs(count, width, K)
        store(con, points := (points - points.mean(axis=0)) / points.std(axis=0))
        for kind in ("full", "tied", "diagonal", "spherical"):
            options = f"init := {points[:K].tolist()}, tolerance := 0, max_iterations := {ROUNDS}, scale := 'none'"
            ours, _ = time_query(con, f"FROM dbmine.gaussian_mixture('t', {K}, covariance := '{kind}', {options})", 4)
            peer = peer_from(points, points[:K], kind)
            theirs, expected = best_time(lambda peer=peer, points=points: peer.fit_predict(points), 2)
            assert (labels(con) == expected).all()
            row(count, width, kind, ours, theirs, theirs / ours)


def birch():
    heading("Rows", "Columns", "threshold", "Subclusters", "dbmine", "scikit-learn", "Times as fast", "Defaults")
    con = dbmine.connect()
    for (width, count), threshold in zip(ROWS.items(), (0.4, 2.2, 4.4, 8.2), strict=True):
        store(con, points := blobs(count, width))
        defaults, _ = time_query(con, "FROM dbmine.birch('t', 20)", 3)
        ours, _ = time_query(con, f"FROM dbmine.birch('t', threshold := {threshold})", 3)
        peer = Birch(threshold=threshold, n_clusters=None)
        theirs, expected = best_time(lambda peer=peer, points=points: peer.fit_predict(points), 2)
        assert adjusted_rand_score(labels(con), expected) == 1
        row(count, width, threshold, len(peer.subcluster_centers_), ours, theirs, theirs / ours, defaults)


def others():
    heading("Call", "Rows", "Columns", "Seconds")
    con = dbmine.connect()
    for call, count in (("cobweb('t')", 20_000), ("grid_clusters('t', density := 0.05)", 50_000)):
        for width in ROWS:
            store(con, blobs(count, width))
            row(f"`{call}`", count, width, time_query(con, f"FROM dbmine.{call}", 2)[0])


def memory():
    heading("Call", "Seconds", "Peak memory over the limit, MB")
    with tempfile.TemporaryDirectory() as folder:
        numbers = ", ".join(f"range * {axis % 4 + 1} % 5 * 2 + random() AS x{axis}" for axis in range(16))
        duckdb.execute(f"COPY (SELECT {numbers} FROM range(8_000_000)) TO '{folder}/t.parquet'")
        limit = Path(folder, "t.parquet").stat().st_size // 4
        settings = f"memory_limit='{limit}B', temp_directory='{folder}/t'"
        for call in ("gaussian_mixture(@, 5)", "birch(@, 5)"):
            sizes = f"SELECT count(*) FROM dbmine.{call} GROUP BY cluster".replace("@", f"'{folder}/t.parquet'")
            setup = f"import dbmine; con = dbmine.connect(config=dict({settings}))"
            seconds, peak, found = in_new_process(f"result = con.execute({sizes!r}).fetchall()", setup)
            assert found == [[1_600_000]] * 5
            assert peak - limit <= 700e6
            row(f"`{call.replace('@', 'file')}`", seconds, round((peak - limit) / 1e6))
    print(f"\nThe file has {4 * limit / 1e9:.2f} GB, and memory_limit is a quarter of that.")


if __name__ == "__main__":
    run_sections(__doc__, [gaussian_mixture, birch, others, memory])
