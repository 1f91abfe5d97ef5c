"""Naive Bayes and `predict` beside scikit-learn, and every learner's memory."""

import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from harness import best_time, heading, in_new_process, row, run_sections, time_query
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.tree import DecisionTreeClassifier
from training import LEVELS, SHAPES, call, loaded, training_select

import dbmine

SIZES = (1_000_000, 10_000_000)


def bayes():
    heading("Rows", "Columns", "dbmine, s", "scikit-learn, s", "Ratio")
    for size in SIZES:
        for shape in SHAPES:
            with dbmine.connect() as con:
                con.execute(f"CREATE TABLE t AS {training_select(size, shape)}")
                ours, _ = time_query(con, call("naive_bayes", "t", "label"))
                numbers, codes = loaded(con, "t", shape)
                labels = con.sql("SELECT (label = 'yes')::INTEGER AS y FROM t").fetchnumpy()["y"]

                def fit(numbers=numbers, codes=codes, labels=labels):
                    if codes.size:
                        CategoricalNB().fit(codes, labels)
                    return GaussianNB(var_smoothing=0).fit(numbers, labels)

                theirs, model = best_time(fit, repeats=3)
                ((deviations,),) = con.sql("SELECT parameters['deviations'] FROM result").fetchall()
                np.testing.assert_allclose(deviations, np.sqrt(model.var_.T.ravel()), rtol=1e-8)
                row(size, shape, ours, theirs, theirs / ours)


def bayes_by_group():
    heading("1,000 groups of", "dbmine, s", "scikit-learn, s", "Ratio")
    for size in (200, 1000):
        with dbmine.connect() as con:
            con.execute(f"CREATE TABLE t AS {training_select(1000 * size, 'numeric', groups=1000)}")
            ours, _ = time_query(con, call("naive_bayes", "t", "label", ", group_by := ['shop']"))
            frame = con.sql("SELECT * REPLACE (label = 'yes' AS label) FROM t").df()

            def loop(frame=frame):
                return [GaussianNB().fit(own[SHAPES["numeric"]], own["label"]) for _, own in frame.groupby("shop")]

            theirs, _ = best_time(loop, repeats=3)
            row(size, ours, theirs, theirs / ours)


class Peer:
    """A fitted scikit-learn model, with the quickest way found to encode its categories."""

    def __init__(self, estimator, frame, target):
        self.numbers = [name for name in frame if name[0] == "x"]
        self.levels = {name: sorted(frame[name].unique()) for name in frame if name in LEVELS}
        self.is_linear = not isinstance(estimator, DecisionTreeClassifier | GaussianNB)
        self.estimator = estimator.fit(self.matrix(frame), frame[target])

    def matrix(self, frame):
        from scipy import sparse

        codes = [pd.Categorical(frame[name], levels).codes for name, levels in self.levels.items()]
        if not (codes and self.is_linear):
            return np.array([*(frame[name].to_numpy() for name in self.numbers), *codes]).T
        starts = np.cumsum([len(self.numbers), *map(len, self.levels.values())])
        size, width = len(frame), len(self.numbers) + len(codes)
        values, places = np.ones((size, width)), np.empty((size, width), np.int32)
        values[:, : len(self.numbers)], places[:, : len(self.numbers)] = frame[self.numbers], range(len(self.numbers))
        places[:, len(self.numbers) :] = np.array(codes).T + starts[:-1]
        return sparse.csr_array((values.ravel(), places.ravel(), np.arange(size + 1) * width), (size, starts[-1]))

    def scored(self, con, with_map):
        table = con.table("t").to_arrow_table()
        matrix = self.matrix(table.select([*self.numbers, *self.levels]).to_pandas())
        if not hasattr(self.estimator, "classes_"):
            return table.append_column("prediction", [self.estimator.predict(matrix)])
        chances, classes = self.estimator.predict_proba(matrix), pa.array(self.estimator.classes_)
        best = (chances[:, 1] > chances[:, 0]).view(np.int8)
        added = {"prediction": classes.take(best), "confidence": np.maximum(*chances.T), "score": chances[:, 1]}
        if with_map:
            keys = classes.take(np.tile(np.int8([0, 1]), len(best)))
            added["probabilities"] = pa.MapArray.from_arrays(np.arange(len(best) + 1) * 2, keys, chances.ravel())
        return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | added)


def predict(sizes=SIZES[:1], learners=None):
    cases = [
        ("c45", "label", DecisionTreeClassifier(criterion="entropy", min_samples_leaf=50), ", min_leaf := 50"),
        ("naive_bayes", "label", GaussianNB(), ""),
        ("logistic_regression", "label", LogisticRegression(solver="newton-cholesky"), ""),
        ("linear_regression", "amount", LinearRegression(), ""),
    ]
    heading(
        "Model", "Rows", "Columns", "dbmine, s", "scikit-learn, s", "Ratio", "Without the MAP, s", "Peer, s", "Ratio"
    )
    for size in sizes:
        for shape in SHAPES:
            with dbmine.connect() as con:
                con.execute(
                    f"CREATE TABLE t AS SELECT {', '.join(SHAPES[shape])} FROM ({training_select(size, shape)})"
                )
                con.execute(f"CREATE TABLE train AS {training_select(100_000, shape)}")
                for learner, target, estimator, options in cases:
                    if learner in (learners or [learner]):
                        con.execute(f"CREATE OR REPLACE TABLE model AS {call(learner, 'train', target, options)}")
                        row(
                            f"`{learner}`",
                            size,
                            shape,
                            *_scoring(con, Peer(estimator, con.table("train").df(), target)),
                        )


def _scoring(con, peer):
    for with_map in (True, False) if hasattr(peer.estimator, "classes_") else (True,):
        columns = "*" if with_map else "* EXCLUDE (probabilities)"
        ours, _ = time_query(con, f"SELECT {columns} FROM dbmine.predict('model', 't')", repeats=4, patience=2)

        def work(with_map=with_map):
            con.execute("DROP TABLE IF EXISTS result")
            con.from_arrow(peer.scored(con, with_map)).create("result")

        theirs, _ = best_time(work, repeats=4, patience=2)
        yield from (ours, theirs, theirs / ours)


def memory(rows=10_000_000):
    heading("Call", "Seconds", "Peak memory, GB")
    with tempfile.TemporaryDirectory() as folder:
        path, model = f"{folder}/t.parquet", f"{folder}/model.parquet"
        duckdb.execute(f"COPY ({training_select(rows, 'mixed')}) TO '{path}'")
        size = Path(path).stat().st_size
        config = {"memory_limit": f"{size // 5}B", "temp_directory": f"{folder}/spill"}
        setup = f"import dbmine; con = dbmine.connect(config={config})"
        targets = {"naive_bayes": "label", "linear_regression": "amount", "poisson_regression": "events"}
        targets |= {"logistic_regression": "label", "c45": "label"}
        statements = {name: f"COPY ({call(name, path, target)}) TO '{model}'" for name, target in targets.items()}
        statements["predict"] = f"COPY (FROM dbmine.predict('{model}', '{path}')) TO '{folder}/scored.parquet'"
        for name, statement in statements.items():
            seconds, peak, _ = in_new_process(f"con.execute({statement!r})", setup)
            row(f"`{name}`", seconds, peak / 1e9)
    print(f"\nThe file has {size / 1e9:.2f} GB, and memory_limit is a fifth of that.")


if __name__ == "__main__":
    run_sections(__doc__, [bayes, bayes_by_group, predict, memory])
