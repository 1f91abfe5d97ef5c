import math
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.model_selection import StratifiedKFold, train_test_split

import dbmine
from tests.support import DATA, needs_data, rows


def labels(table, **options):
    return [row[-1] for row in dbmine.split(pa.table(table), **options).fetchall()]


@pytest.mark.parametrize("values", [range(100), [1] * 100, [None] * 50 + [math.nan] * 50])
def test_sizes_are_exact_even_if_rows_are_equal(values):
    assert Counter(labels({"x": values})) == {"train": 70, "test": 30}
    found = labels({"x": values}, test_fraction=0.145, validation_fraction=0.07)
    assert Counter(found) == {"train": 78, "test": 15, "validation": 7}


@needs_data
def test_strata_have_the_sizes_of_scikit_learn(con):
    frame = pd.read_csv(DATA / "tables" / "glass.csv")
    target = frame.columns[-1]
    found = dbmine.split(frame, 60 / len(frame), strata=[target], con=con).df()
    _, test = train_test_split(frame, test_size=60, stratify=frame[target], random_state=0)
    assert Counter(found[target][found["part"] == "test"]) == Counter(test[target])
    found = dbmine.split(frame, folds=5, strata=[target], con=con).df()
    for fold, (_, places) in enumerate(StratifiedKFold(5).split(frame, frame[target])):
        frame.loc[places, "fold"] = fold
    ours, theirs = (np.sort(pd.crosstab(each[target], each["fold"])) for each in (found, frame))
    assert (ours == theirs).all()


@pytest.mark.parametrize("seed", range(8))
def test_totals_and_strata_are_balanced_whatever_the_order(seed):
    chance = np.random.default_rng(seed)
    size, folds = int(chance.integers(20, 400)), int(chance.integers(2, 20))
    frame = pd.DataFrame({"s": chance.geometric(chance.uniform(0.02, 0.6), size), "x": chance.integers(0, 9, size)})
    for options in ({"folds": folds}, {"test_fraction": 0.25}):
        found, shuffled = (
            dbmine.split(each, strata=["s"], seed=seed, **options).df()
            for each in (frame, frame.sample(frac=1, random_state=seed))
        )
        assert found[["s", "x"]].equals(frame)
        assert sorted(map(tuple, found.values)) == sorted(map(tuple, shuffled.values))
        counts = pd.crosstab(found["s"], found.iloc[:, -1])
        if "folds" in options:
            assert counts.shape[1] == folds
            assert np.ptp(counts.sum().to_numpy()) <= 1
            assert np.ptp(counts.to_numpy(), axis=1).max() <= 1
        else:
            assert counts["test"].sum() == (size + 2) // 4
            assert (abs(counts["test"] - counts.sum(axis=1) * counts["test"].sum() / size) < 1).all()


def test_copies_of_a_row_are_drawn_independently():
    parts = np.array(labels({"x": np.arange(4000) // 4}, test_fraction=0.5))
    tested = np.bincount((parts == "test").reshape(-1, 4).sum(axis=1))
    assert stats.chisquare(tested, 1000 * stats.binom.pmf(range(5), 4, 0.5)).pvalue > 0.001


def test_seeds_give_independent_splits():
    first, second = (labels({"x": range(5000)}, folds=4, seed=seed) for seed in (0, 1))
    assert stats.chi2_contingency(pd.crosstab(np.array(first), np.array(second))).pvalue > 0.001


def test_sorted_classes_reach_every_fold():
    classes = [*"aaabbbccc"]
    assert len(set(zip(classes, labels({"x": range(9), "y": classes}, folds=3, strata=["y"]), strict=True))) == 9


def test_units_stay_together_in_the_stratum_of_most_of_their_rows():
    frame = pd.DataFrame([(unit, (unit < 10) ^ (n == 0), n) for unit in range(40) for n in range(3 + unit % 4)])
    frame.columns = ["unit", "rare", "n"]
    found = dbmine.split(frame, keep_together=["unit"], strata=["rare"]).df()
    assert (found.groupby("unit")["part"].nunique() == 1).all()
    assert Counter(unit < 10 for unit in set(found["unit"][found["part"] == "test"])) == {True: 3, False: 9}


def test_a_view_that_calls_random_is_read_once(con):
    con.execute("CREATE VIEW v AS SELECT range AS id, random() < 0.5 AS s FROM range(10000) WHERE random() < 0.9")
    con.execute("CREATE TABLE r AS FROM dbmine.split('v', folds := 2, strata := ['s'])")
    for first, second in rows(con, "SELECT count(*) FILTER (fold = 0), count(*) FILTER (fold = 1) FROM r GROUP BY s"):
        assert abs(first - second) <= 1


@pytest.mark.parametrize("source", ["t", "t.parquet", "FROM t"])
@pytest.mark.usefixtures("workdir")
def test_many_threads_keep_the_order_and_the_strata(con, source):
    con.execute("SET threads = 4; CREATE TABLE t AS SELECT range AS id, hash(range) % 2 AS s FROM range(400000)")
    con.execute("DELETE FROM t WHERE id % 1000 = 1; COPY t TO 't.parquet'")
    call = f"dbmine.split('{source}', folds := 2, strata := ['s'])"
    con.execute(f"CREATE TABLE r AS FROM {call} WHERE fold = 0")
    assert (np.diff(con.sql("SELECT id FROM r").fetchnumpy()["id"]) > 0).all()
    con.execute("SET preserve_insertion_order = false")
    assert rows(con, f"SELECT count(*) FROM (FROM {call} WHERE fold = 0 INTERSECT FROM r)") == [(199_800,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 4}, "folds is 4, but there are only 3 rows"),
        ({"folds": 2, "test_fraction": 0.3}, "either folds"),
        ({"validation_fraction": 0.8}, "add up to more than 1"),
        ({}, '"Part" has the name of a result column; set prefix'),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        labels({"Part": range(3)}, **options)
