"""Outlier scores and the silhouette, beside scikit-learn and numpy."""

import os

import joblib
import numpy as np
from clouds import blobs, store
from harness import best_time, heading, row, run_sections, time_query
from sklearn.covariance import EmpiricalCovariance
from sklearn.ensemble import IsolationForest
from sklearn.metrics import silhouette_score

import dbmine

WIDTHS = (2, 10, 30, 100)
CORES = len(os.sched_getaffinity(0))


def our_scores(con, call: str) -> tuple[float, np.ndarray]:
    seconds, _ = time_query(con, f"FROM dbmine.{call}", patience=2)
    return seconds, con.sql("SELECT outlier_score FROM result").fetchnumpy()["outlier_score"]


def isolation() -> None:
    """The forests differ by chance, so their scores can only be close."""

    def peer(points: np.ndarray) -> np.ndarray:
        forest = IsolationForest(random_state=0).fit(points)  # threads only slow its small trees down
        with joblib.parallel_backend("threading", n_jobs=CORES):
            return -forest.score_samples(points)

    heading("rows", "columns", "dbmine", "scikit-learn", "ratio", "mean difference of scores")
    for rows, width in [(rows, width) for rows in (2_000, 30_000, 300_000) for width in WIDTHS] + [(3_000_000, 10)]:
        with dbmine.connect() as con:
            store(con, points := blobs(rows, width))
            ours, scores = our_scores(con, "isolation_forest('t')")
        theirs, expected = best_time(lambda points=points: peer(points), patience=2)
        difference = float(np.abs(scores - expected).mean())
        assert difference < 0.02
        row(rows, width, ours, theirs, theirs / ours, difference)


def silhouette() -> None:
    """dbmine's time includes its other measures."""
    heading("rows", "columns", "dbmine", "scikit-learn", "ratio")
    for rows, width in [(rows, width) for rows in (3_000, 20_000) for width in WIDTHS]:
        points = blobs(rows, width)
        labels = (points[:, :2] > 0) @ [1.0, 2.0]
        with dbmine.connect() as con:
            store(con, np.column_stack([points, labels]))
            ours, _ = time_query(con, f"FROM dbmine.cluster_quality('t', 'x{width + 1}', scale := 'none')", patience=2)
            ((found,),) = con.sql("SELECT silhouette FROM result").fetchall()
        theirs, expected = best_time(lambda both=(points, labels): silhouette_score(*both), patience=2)
        assert abs(found - expected) < 1e-9
        row(rows, width, ours, theirs, theirs / ours)


def statistical() -> None:
    """The peers give bare scores, while dbmine also copies the table and gives reasons."""

    def by_quartiles(points: np.ndarray) -> np.ndarray:
        low, high = np.quantile(points, [0.25, 0.75], axis=0)
        return (np.abs(points - points.clip(low, high)) / (high - low)).max(axis=1)

    def by_covariance(points: np.ndarray) -> np.ndarray:
        return np.sqrt(EmpiricalCovariance().fit(points).mahalanobis(points) * (1 - 1 / len(points)))

    heading("method", "rows", "columns", "dbmine", "numpy or scikit-learn", "ratio")
    for width in WIDTHS:
        with dbmine.connect() as con:
            store(con, points := blobs(min(10_000_000 // width, 1_000_000), width))
            for method, threshold, peer in (
                ("iqr", 3, by_quartiles),
                ("mahalanobis", 4 + 1.2 * width**0.5, by_covariance),
            ):
                ours, scores = our_scores(con, f"statistical_outliers('t', '{method}', threshold := {threshold})")
                theirs, expected = best_time(lambda peer=peer, points=points: peer(points), patience=2)
                assert np.allclose(scores, expected)
                row(method, len(points), width, ours, theirs, theirs / ours)


if __name__ == "__main__":
    run_sections(__doc__, [isolation, silhouette, statistical])
