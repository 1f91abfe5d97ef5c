import numpy as np
import pytest
from sklearn import metrics

import dbmine
from tests.families.evaluation.judged import records, source, with_weights


def measured(con, a, p, **columns):
    weight = next(iter(columns), None)
    return records(dbmine.regression_metrics(source(a=a, p=p, **columns), "a", "p", weight=weight, con=con))[0]


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("offset", [0, 1.7e9, 4e15])
def test_agrees_with_scikit_learn_at_any_offset(con, offset, is_weighted):
    chance = np.random.default_rng(2)
    actual = chance.integers(0, 50, 5000).astype(float)
    predicted = actual + chance.integers(-9, 9, 5000)
    table, weight, weights = with_weights(chance, is_weighted, a=actual + offset, p=predicted + offset)
    peers = metrics.mean_absolute_error, metrics.mean_squared_error, metrics.root_mean_squared_error, metrics.r2_score
    skipped = np.count_nonzero(table["w"].to_numpy() == 0) * is_weighted
    expected = [5000 - skipped, *(peer(actual, predicted, sample_weight=weights) for peer in peers), skipped]
    (found,) = dbmine.regression_metrics(table, "a", "p", weight=weight, con=con).fetchall()
    assert found == pytest.approx(expected, rel=1e-10)


def test_a_constant_has_no_r2(con):
    assert measured(con, [0.1] * 3, [0.1, 0.2, 0.3])["r2"] is None
    assert measured(con, [0.1, 0.1, 0.1, 7], [1] * 4, w=[0.3, 0.7, 0.1, 0])["r2"] is None


def test_incomplete_rows_are_counted(con):
    found = measured(con, "[1, 3, 'nan'::DOUBLE, 9, 9]::DOUBLE[]", "[2, 3, 1, NULL, 1]", w="[1, 1, 1, 1, NULL]")
    assert (found["n"], found["n_skipped"], found["mae"], found["r2"]) == (2, 3, 0.5, 0.5)
    assert list(measured(con, "[NULL]::INTEGER[]", [1]).values()) == [0, None, None, None, None, 1]


def test_integers_do_not_overflow_and_dates_count_seconds(con):
    assert measured(con, [2_000_000_000], [-2_000_000_000])["mse"] == 1.6e19
    assert measured(con, "[DATE '2024-01-02']", "[TIMESTAMP '2024-01-02 00:01:00']")["mae"] == 60


@pytest.mark.parametrize(
    ("a", "p", "message"),
    [
        ([1, 2], "[1, 'inf'::DOUBLE]::DOUBLE[]", 'column "p" has an infinite value'),
        ("[1, '-inf'::DOUBLE]::DOUBLE[]", [1, 2], 'column "a" has an infinite value'),
        ([1e200, 2e200], [1, 2], "too large to square"),
        ([1e-200, 2e-200], [0, 0], "too small to square"),
        ("[DATE '2024-01-02']", [1], "both must be numbers, or both dates"),
        (["a"], [1], "is VARCHAR, but numbers are needed"),
    ],
)
def test_refusals(con, a, p, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        measured(con, a, p)


@pytest.mark.parametrize(("function", "options"), [("regression_metrics", {}), ("roc", {"output": "summary"})])
def test_groups_of_text_never_make_a_hash_table_of_the_source(con, tmp_path, function, options):
    path = str(tmp_path / "scores.parquet")
    con.execute(f"COPY (SELECT range % 3 || '' AS g, range % 2 AS a, random() AS s FROM range(3_000_000)) TO '{path}'")
    con.execute(f"SET threads = 1; SET memory_limit = '30MB'; SET temp_directory = '{tmp_path}'")
    found = getattr(dbmine, function)(path, "a", "s", weight="s", group_by=["g"], con=con, **options)
    assert found["n"].fetchall() == [(1_000_000,)] * 3
