"""kmeans beside scikit-learn and faiss, and kmodes and kprototypes beside the kmodes package."""

import numpy as np
from clouds import blobs, store
from harness import best_time, heading, row, run_sections, time_query
from sklearn.cluster import KMeans

import dbmine


def labels(con):
    return con.sql("SELECT cluster FROM result").fetchnumpy()["cluster"]


def from_one_start(cases):
    import faiss

    con = dbmine.connect()
    heading("Rows", "Columns", "k", "Rounds", "dbmine, s", "lloyd, s", "elkan, s", "Ratio", "faiss in float32, s")
    for count, width, k in cases:
        store(con, points := blobs(count, width))
        start, single = points[:k], points.astype(np.float32)
        call = f"FROM dbmine.kmeans('t', {k}, init := {start.tolist()}, scale := 'none', max_iterations := 300)"
        ours, _ = time_query(con, call, 4, 3)
        times = []
        for algorithm in ("lloyd", "elkan"):
            peer = KMeans(k, init=start, tol=0, max_iter=300, algorithm=algorithm)
            times.append(best_time(lambda peer=peer, points=points: peer.fit(points), 3, 0.6)[0])
            assert (labels(con) == peer.labels_).all()
        rough = faiss.Kmeans(width, k, niter=peer.n_iter_, max_points_per_centroid=count, min_points_per_centroid=1)
        rough_time, _ = best_time(lambda own=rough, rows=single, k=k: own.train(rows, init_centroids=rows[:k]), 1)
        row(count, width, k, peer.n_iter_, ours, *times, min(times) / ours, rough_time)


def few_clusters():
    from_one_start([(1_000_000, 2, 8), (1_000_000, 10, 8), (300_000, 30, 8), (100_000, 100, 8)])


def some_clusters():
    from_one_start([(1_000_000, 2, 20), (500_000, 10, 20), (300_000, 30, 20), (100_000, 100, 20)])


def many_clusters():
    from_one_start([(200_000, 2, 200), (100_000, 10, 200), (100_000, 30, 200), (50_000, 100, 200)])


def few_rows():
    from_one_start([(20_000, 2, 20), (20_000, 10, 20), (20_000, 30, 20), (20_000, 100, 20)])


if __name__ == "__main__":
    run_sections(__doc__, [few_clusters, some_clusters, many_clusters, few_rows])
