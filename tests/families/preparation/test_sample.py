from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import dbmine


def drawn(values, **options):
    return [x for (x,) in dbmine.sample(pa.table({"x": values}), **options).fetchall()]


@pytest.mark.parametrize(
    ("options", "size"),
    [({"fraction": 0.3}, 30), ({"fraction": 0.285}, 29), ({"fraction": 1}, 100), ({"size": 0}, 0), ({"size": 7}, 7)],
)
def test_sizes_are_exact_and_rows_keep_their_order(options, size):
    found = drawn(range(100), **options)
    assert len(found) == size
    assert found == sorted(set(found))
    assert drawn(range(99, -1, -1), **options) == found[::-1]
    assert drawn([1] * 100, **options) == [1] * size


def test_every_row_is_as_likely():
    counts = Counter(x for seed in range(20) for x in drawn(range(2000), size=1000, seed=seed))
    by_row = [counts[x] for x in range(2000)]
    assert np.var(by_row) == pytest.approx(20 * 0.25, rel=0.15)
    assert stats.chisquare(np.reshape(by_row, (20, -1)).sum(axis=1)).pvalue > 0.001


def test_a_bootstrap_draws_independently():
    found = drawn(range(50_000), fraction=1, replace=True)
    assert len(found) == 50_000
    assert found == sorted(found) == drawn(range(49_999, -1, -1), fraction=1, replace=True)[::-1]
    shares = np.bincount(np.bincount(found))[:4] / 50_000
    np.testing.assert_allclose(shares, stats.poisson.pmf(range(4), 1), atol=0.01)


@pytest.mark.parametrize("replace", [False, True])
def test_strata_keep_their_shares_and_groups_get_a_sample_each(replace):
    classes = ["a"] * 66 + ["A"] * 27 + [None] * 7
    assert Counter(drawn(classes, size=10, strata=["x"], replace=replace)) == {"a": 6, "A": 3, None: 1}
    assert Counter(drawn(classes, size=5, group_by=["x"], replace=replace)) == {"a": 5, "A": 5, None: 5}


def test_replace_draws_more_rows_than_there_are():
    assert drawn([7], size=5000, replace=True) == [7] * 5000


def test_any_type_of_column_may_come_along(con):
    source = "SELECT [range] AS l, {'a': range} AS s, MAP {range: 1} AS m, 'a'::ENUM('a') AS e, NULL AS n FROM range(9)"
    assert len(dbmine.sample(source, 4, con=con).fetchall()) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either size or fraction"),
        ({"size": 1, "fraction": 0.5}, "either size or fraction"),
        ({"size": 4}, "size is 4, but there are only 3 rows; lower it, or set replace"),
        ({"size": 2, "group_by": ["x"]}, "only 1 rows in a group"),
        ({"fraction": 2}, "needs replace"),
        ({"fraction": 1e12, "replace": True}, "lower size or fraction"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        drawn(range(3), **options)
