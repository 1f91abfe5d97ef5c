"""`cross_validate` and `impute` by model beside scikit-learn, on equal answers, and their memory."""

import os
import tempfile
from pathlib import Path

import duckdb
import numpy as np
from harness import best_time, heading, in_new_process, row, run_sections, time_query
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, mean_squared_error
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict, cross_validate
from sklearn.naive_bayes import GaussianNB
from training import SHAPES, TARGETS, loaded, training_select

import dbmine

# The target, the peer, and the metric in which both must agree.
LEARNERS = {
    "naive_bayes": ("label", GaussianNB(var_smoothing=0), "accuracy"),
    "linear_regression": ("amount", LinearRegression(), "mse"),
    "logistic_regression": ("label", LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8), "accuracy"),
}
SCORING = {"accuracy": {"accuracy": "accuracy", "auc": "roc_auc"}, "mse": {"mse": "neg_mean_squared_error"}}
COLUMNS = ("dbmine, s", "scikit-learn, s", "Ratio")


def _validation(learner, source, target, options=""):
    others = [other for other in TARGETS if other != target]
    return f"FROM dbmine.cross_validate('{source}', '{target}', '{learner}', exclude := {others}{options})"


def _arrays(con, table, target):
    numbers, _ = loaded(con, table, "numeric")
    column = "(label = 'yes')::INTEGER" if target == "label" else target
    return numbers, con.sql(f"SELECT {column} AS y FROM {table}").fetchnumpy()["y"]


def _quickest(work):
    """The peer on one process with threaded BLAS, or on a process per core, whichever is faster."""
    return min((best_time(lambda jobs=jobs: work(jobs), 2, 2) for jobs in (1, os.cpu_count())), key=lambda t: t[0])


def folds(sizes=(1_000, 100_000, 1_000_000), learners=LEARNERS):
    heading("Ten folds of", "Rows", *COLUMNS)
    for size in sizes:
        with dbmine.connect() as con:
            con.execute(f"CREATE TABLE t AS {training_select(size, 'numeric')}")
            for learner in learners:
                target, peer, metric = LEARNERS[learner]
                ours, _ = time_query(con, _validation(learner, "t", target), patience=2)
                strata = ", strata := ['label']" * (target == "label")
                dealt = con.sql(f"SELECT fold FROM dbmine.split('t', folds := 10{strata})").fetchnumpy()["fold"]
                arguments, same_folds = (peer, *_arrays(con, "t", target)), PredefinedSplit(dealt)

                def work(jobs, arguments=arguments, cv=same_folds, scoring=SCORING[metric]):
                    return cross_validate(*arguments, cv=cv, scoring=scoring, n_jobs=jobs)

                theirs, scores = _quickest(work)
                means = dict(con.sql("SELECT metric, mean FROM result").fetchall())
                for name in SCORING[metric]:
                    np.testing.assert_allclose(means[name], abs(scores[f"test_{name}"].mean()), rtol=1e-5)
                row(f"`{learner}`", size, ours, theirs, theirs / ours)


def leave_one_out():
    heading("Leave-one-out of", "Rows", *COLUMNS)
    with dbmine.connect() as con:
        con.execute(f"CREATE TABLE t AS {training_select(1000, 'numeric')}")
        for learner, (target, peer, metric) in LEARNERS.items():
            ours, _ = time_query(con, _validation(learner, "t", target, ", method := 'leave_one_out'"), patience=2)
            numbers, actual = _arrays(con, "t", target)

            def work(jobs, arguments=(peer, numbers, actual)):
                return cross_val_predict(*arguments, cv=LeaveOneOut(), n_jobs=jobs)

            theirs, predicted = _quickest(work)
            expected = (accuracy_score if metric == "accuracy" else mean_squared_error)(actual, predicted)
            np.testing.assert_allclose(dict(con.sql("SELECT metric, mean FROM result").fetchall())[metric], expected)
            row(f"`{learner}`", 1000, ours, theirs, theirs / ours)


def _with_gaps(size, shape):
    """A twentieth of every column is missing."""
    gapped = (f"if(hash(amount, '{name}') % 20 > 0, {name}, NULL) AS {name}" for name in SHAPES[shape])
    return f"SELECT {', '.join(gapped)} FROM ({training_select(size, shape)})"


def imputation(sizes=(1_000, 100_000, 1_000_000)):
    heading("Rows", *COLUMNS)
    for size in sizes:
        with dbmine.connect() as con:
            con.execute(f"CREATE TABLE t AS {_with_gaps(size, 'numeric')}")
            ours, _ = time_query(con, "FROM dbmine.impute('t', 'model')", patience=2)
            numbers = np.ascontiguousarray(con.table("t").df())
            ends = {"min_value": np.nanmin(numbers, axis=0), "max_value": np.nanmax(numbers, axis=0)}
            peer = IterativeImputer(LinearRegression(), max_iter=3, tol=0, imputation_order="roman", **ends)
            theirs, filled = best_time(lambda peer=peer, numbers=numbers: peer.fit_transform(numbers), 3, 2)
            np.testing.assert_allclose(con.table("result").df(), filled, rtol=1e-6)
            row(size, ours, theirs, theirs / ours)


def memory(size=20_000_000):
    heading("Call", "Seconds", "Peak memory, GB")
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/t.parquet"
        cases = {
            "cross_validate": (training_select(size, "mixed"), _validation("naive_bayes", path, "label")),
            "impute": (_with_gaps(size, "numeric"), f"FROM dbmine.impute('{path}', 'model')"),
        }
        for name, (rows, call) in cases.items():
            duckdb.execute(f"COPY ({rows}) TO '{path}'")
            nbytes = Path(path).stat().st_size
            settings = f"memory_limit='{nbytes // 5}B', temp_directory='{folder}/t'"
            statement = f"COPY ({call}) TO '{folder}/result.parquet'"
            setup = f"import dbmine; con = dbmine.connect(config=dict({settings}))"
            seconds, peak, _ = in_new_process(f"con.execute({statement!r})", setup)
            row(f"`{name}` on {nbytes / 1e9:.2f} GB", seconds, peak / 1e9)
    print("\nmemory_limit is a fifth of the file.")


if __name__ == "__main__":
    run_sections(__doc__, [folds, leave_one_out, imputation, memory])
