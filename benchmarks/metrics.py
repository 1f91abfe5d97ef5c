"""The metric functions beside scikit-learn, in place: it too fetches from a table and writes its result back."""

import argparse
import math

import numpy as np
import pyarrow as pa
from harness import best_time, heading, row, time_query
from sklearn import metrics

import dbmine

TABLE = """CREATE TABLE scored AS
SELECT
    *,
    (score > 0.6)::INTEGER AS predicted,
    ['no', 'yes'][actual + 1] AS actual_text,
    ['no', 'yes'][predicted + 1] AS predicted_text,
    score + noise AS estimate
FROM (
    SELECT (hash(range) % 10 < 3)::INTEGER AS actual, random() * 0.7 + 0.3 * actual AS score, random() AS noise
    FROM range(?)
)"""


def confusion(actual, predicted, weights):
    return {"count": metrics.confusion_matrix(actual, predicted, sample_weight=weights).ravel()}


def classification(actual, predicted, weights):
    """Only the measures of one call, as each further call would check and encode the labels again."""
    scores = metrics.precision_recall_fscore_support(actual, predicted, sample_weight=weights)
    return {name: values[1:] for name, values in zip(("precision", "recall", "f1"), scores, strict=False)}


def regression(actual, predicted, weights):
    peers = {"mae": metrics.mean_absolute_error, "mse": metrics.mean_squared_error, "r2": metrics.r2_score}
    return {name: [peer(actual, predicted, sample_weight=weights)] for name, peer in peers.items()}


def flags(actual):
    """scikit-learn is several times faster on these than on text."""
    return actual == "yes" if actual.dtype == object else actual


def curve(actual, score, weights):
    actual = flags(actual)
    fpr, tpr, threshold = metrics.roc_curve(actual, score, sample_weight=weights, drop_intermediate=False)
    share = np.average(actual, weights=weights)
    with np.errstate(invalid="ignore"):
        lift = tpr / (tpr * share + fpr * (1 - share))
    rates = {"fpr": fpr, "tpr": tpr, "precision": lift * share, "lift": lift}
    constants = {"auc": metrics.auc(fpr, tpr), "n": len(actual), "n_skipped": 0}
    return {"threshold": threshold, **rates} | {name: np.full(len(fpr), value) for name, value in constants.items()}


def area(actual, score, weights):
    return {"auc": [metrics.roc_auc_score(flags(actual), score, sample_weight=weights)]}


CASES = [
    ("confusion_matrix", "actual", "predicted", "", confusion),
    ("confusion_matrix", "actual_text", "predicted_text", "", confusion),
    ("classification_metrics", "actual", "predicted", "", classification),
    ("classification_metrics", "actual_text", "predicted_text", "", classification),
    ("regression_metrics", "score", "estimate", "", regression),
    ("roc", "actual", "score", "", curve),
    ("roc", "actual_text", "score", "", curve),
    ("roc", "actual", "score", ", output := 'summary'", area),
    ("roc", "actual_text", "score", ", output := 'summary'", area),
]


def in_place(con, peer, first, second, is_weighted):
    def work():
        con.execute("DROP TABLE IF EXISTS theirs")
        fetched = con.sql(f"SELECT {first}, {second}{', noise' * is_weighted} FROM scored").fetchnumpy()
        con.from_arrow(pa.table(peer(fetched[first], fetched[second], fetched.get("noise")))).create("theirs")

    seconds = best_time(work, repeats=3, patience=1)[0]
    sums = ", ".join(f'sum("{name}") FILTER (isfinite("{name}"))' for name in con.table("theirs").columns)
    (ours,), (theirs,) = (con.sql(f"SELECT count(*), {sums} FROM {name}").fetchall() for name in ("result", "theirs"))
    assert all(math.isclose(a, b, rel_tol=1e-8) for a, b in zip(ours, theirs, strict=True)), (ours, theirs)
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", help="all by default")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--weighted", action="store_true")
    options = parser.parse_args()
    with dbmine.connect() as con:
        con.execute(TABLE, [options.rows])
        heading(f"{options.rows:,} rows", "Labels", "dbmine, s", "scikit-learn, s", "Ratio")
        for function, first, second, more, peer in CASES:
            if function in (options.functions or [function]):
                weight = ", weight := 'noise'" * options.weighted
                call = f"FROM dbmine.{function}('scored', '{first}', '{second}'{more}{weight})"
                ours, theirs = (
                    time_query(con, call, patience=1)[0],
                    in_place(con, peer, first, second, options.weighted),
                )
                labels = {"actual": "integer", "actual_text": "text"}.get(first, "")
                row(f"`{function}`{more}", labels, ours, theirs, theirs / ours)
