"""The regressions beside the quickest solvers of scikit-learn and glum that reach the same answer."""

import functools
import warnings

import glum
import numpy as np
import pandas as pd
from harness import best_time, heading, row, run_sections, time_query
from scipy import sparse
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from training import LEVELS, SHAPES, call, loaded, training_select

import dbmine

SIZES = (1_000_000, 10_000_000)
TOLERANCE = 1e-6  # of a prediction
CHECKED = 1000  # rows
_NEWTON = {"solver": "newton-cholesky", "tol": 1e-8}
# The target, glum's family, and scikit-learn's estimator. Its `LinearRegression` and L-BFGS are slower than these.
CASES = {
    "linear_regression": ("amount", "normal", functools.partial(Ridge, alpha=0, solver="cholesky")),
    "logistic_regression": ("label", "binomial", functools.partial(LogisticRegression, C=np.inf, **_NEWTON)),
    "poisson_regression": ("events", "poisson", functools.partial(PoissonRegressor, alpha=0, **_NEWTON)),
}


def _targets(con, target):
    value = "label = 'yes'" if target == "label" else target
    return con.sql(f"SELECT ({value})::DOUBLE AS y FROM t").fetchnumpy()["y"]


def _peers(con, learner, shape):
    """Each with its features in the layout that suits it."""
    _, family, estimator = CASES[learner]
    numbers, codes = loaded(con, "t", shape)
    frame = numbers
    if codes.size:
        frame = pd.DataFrame(numbers).add_prefix("x").join(pd.DataFrame(codes).add_prefix("c").astype("category"))
    yield glum.GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True), frame
    if codes.size:
        tables = [sparse.eye_array(count, format="csr")[:, 1:] for count in LEVELS.values()]
        numbers = sparse.hstack([sparse.csr_array(numbers), *map(lambda t, c: t[c], tables, codes.T)], format="csr")
        if learner == "linear_regression":  # which solves a sparse problem exactly only without its own intercept
            numbers = sparse.hstack([np.ones((len(codes), 1)), numbers], format="csr")
            estimator = functools.partial(estimator, fit_intercept=False)
    yield estimator(), numbers


def _one_model(learner, sizes=SIZES, shapes=SHAPES):
    target = CASES[learner][0]
    heading("Rows", "Columns", "dbmine, s", "glum, s", "scikit-learn, s", "Ratio to the faster")
    for size in sizes:
        for shape in shapes:
            with dbmine.connect() as con:
                con.execute(f"CREATE TABLE t AS {training_select(size, shape)}")
                ours, _ = time_query(con, call(learner, "t", target))
                scored = con.sql(f"FROM dbmine.predict('result', 'FROM t LIMIT {CHECKED}')")
                chance = "probabilities['yes']" if target == "label" else "prediction"
                (expected,), y, theirs = scored.project(chance).fetchnumpy().values(), _targets(con, target), []
                for peer, features in _peers(con, learner, shape):
                    theirs.append(best_time(functools.partial(peer.fit, features, y), repeats=3)[0])
                    first = features[:CHECKED]
                    found = peer.predict_proba(first)[:, 1] if hasattr(peer, "classes_") else peer.predict(first)
                    np.testing.assert_allclose(found, expected, rtol=TOLERANCE, atol=TOLERANCE)
                row(size, shape, ours, *theirs, min(theirs) / ours)


def linear():
    _one_model("linear_regression")


def logistic():
    _one_model("logistic_regression")


def poisson():
    _one_model("poisson_regression")


def by_group():
    heading("Model", "1,000 groups of", "dbmine, s", "scikit-learn, s", "Ratio")
    for size in (200, 1000):
        with dbmine.connect() as con:
            con.execute(f"CREATE TABLE t AS {training_select(1000 * size, 'numeric', groups=1000)}")
            frame = con.sql("SELECT * REPLACE (label = 'yes' AS label) FROM t").df()
            for learner, (target, _, estimator) in CASES.items():
                ours, _ = time_query(con, call(learner, "t", target, ", group_by := ['shop']"))
                make = LinearRegression if learner == "linear_regression" else estimator

                def loop(frame=frame, make=make, target=target):
                    return [make().fit(own[SHAPES["numeric"]], own[target]) for _, own in frame.groupby("shop")]

                theirs, _ = best_time(loop, repeats=2)
                row(f"`{learner}`", size, ours, theirs, theirs / ours)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run_sections(__doc__, [linear, logistic, poisson, by_group])
