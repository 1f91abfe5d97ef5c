import numpy as np
import pytest
from scipy import stats

import dbmine
from tests.families.outliers.screened import as_table, normal, screened
from tests.naive import outliers as naive
from tests.support import DATA, needs_data

SALARIES = [30, 36, 47, 50, 52, 52, 56, 60, 63, 70, 70, 110]


def judged(con, source, method="iqr", **options):
    return screened(con, "statistical_outliers", source, method=method, **options)


@pytest.mark.parametrize("options", [{}, {"threshold": 1.5}])
def test_the_textbooks_salaries(con, options):
    found = judged(con, SALARIES, **options)
    assert (found.flagged, found.scores[-1]) == ([11], pytest.approx((110 - 64.75) / 15.5))
    assert found.reasons == ["x0 = 110 is 2.92 IQRs above the middle 50% (49.2 to 64.8)"]


@pytest.mark.parametrize("seed", range(3))
def test_the_plain_rules_agree_with_numpy(con, seed):
    values = np.exp(normal(500, 3, seed=seed))
    values[::7, 1] = np.nan
    low, high = np.nanquantile(values, [0.25, 0.75], axis=0)
    is_outside = (values < low - 1.5 * (high - low)) | (values > high + 1.5 * (high - low))
    assert judged(con, values, threshold=1.5).flagged == np.flatnonzero(is_outside.any(axis=1)).tolist()
    z, found = (
        np.nanmax(np.abs(stats.zscore(values, nan_policy="omit")), axis=1),
        judged(con, values, "zscore", threshold=2),
    )
    assert (found.scores, found.flagged) == (pytest.approx(z), np.flatnonzero(z > 2).tolist())


def test_a_value_on_the_fence_is_inside(con):
    assert judged(con, [0.1, 0.1, 0.2, 0.3, 0.6], threshold=1.5).flagged == []


def test_a_mostly_zero_column_flags_only_its_gross_value(con):
    values = np.append(np.zeros(900), [*np.linspace(50, 150, 99), 1e5])
    assert judged(con, values).flagged == [999]
    assert len(judged(con, values, threshold=1.5).flagged) == 100
    lone = judged(con, [0] * 99 + [7])
    assert (lone.flagged, lone.reasons, np.isfinite(lone.scores).all()) == ([99], ["x0 = 7 is not the usual 0"], True)


@pytest.mark.parametrize(("rows", "gross"), [(20, 2), (100, 8), (1000, 50)])
def test_gross_values_that_stand_apart_are_all_flagged(con, rows, gross):
    values = normal(rows, 4)
    values[:gross, 2] += 100
    assert set(range(gross)) <= set(flagged := judged(con, values).flagged)
    assert len(flagged) <= gross + 3


def test_many_skewed_columns_flag_few_rows(con):
    assert len(judged(con, np.exp(2 * normal(1000, 30))).flagged) == 30


@needs_data
def test_a_gross_value_stands_out_in_adult(con):
    con.execute(f"CREATE TABLE adult AS FROM '{DATA}/tables/adult-train.csv.gz'")
    assert len(judged(con, "adult", threshold=1.5).flagged) / 32561 == pytest.approx(0.42, abs=0.005)
    con.execute('UPDATE adult SET "capital-loss" = 20000 WHERE rowid = 5; UPDATE adult SET age = 200 WHERE rowid = 6')
    assert {5, 6} <= set(judged(con, "adult").flagged)


def test_grubbs_at_the_published_critical_value(con):
    # For eight values at 0.05, two-sided, it is 2.127.
    for last, flagged in ((13.4, []), (13.6, [7])):
        values = [1, 2, 3, 4, 5, 6, 7, last]
        assert (stats.zscore(values, ddof=1)[-1] > 2.127) == bool(flagged)
        assert judged(con, values, "grubbs").flagged == flagged


@pytest.mark.parametrize(
    "values",
    [
        *(np.random.default_rng(seed).standard_t(1, 40 * 3**seed) for seed in range(4)),
        np.append(normal(30) + 1.7e9, [1e30, -1e100, 1.7e9 + 9]),
        10.0 ** np.arange(60),
        np.append(np.zeros(50), np.arange(1.0, 4)),
        np.array([1, 1.001, 50]),
    ],
)
def test_grubbs_rejects_what_the_naive_test_does(con, values):
    assert judged(con, values, "grubbs", alpha=0.05).flagged == naive.grubbs(values, 0.05) != []


def correlated(rows, seed=0):
    return normal(rows, 3, seed=seed) @ np.array([[1, 0.9, 0], [0, 0.3, 5], [0, 0, 8]])


def distances(rows, history):
    centred = rows - history.mean(axis=0)
    return np.sqrt(np.einsum("ij,jk,ik->i", centred, np.linalg.inv(np.cov(history.T)), centred))


def test_mahalanobis_finds_what_no_single_column_shows(con):
    values = np.vstack([correlated(300), [1.5, -1.5, 0]])
    expected, found = distances(values, values), judged(con, values + 1e6, "mahalanobis", alpha=0.01)
    assert found.scores == pytest.approx(expected)
    assert found.flagged == np.flatnonzero(expected**2 > stats.chi2.isf(0.01, 3)).tolist()
    reason = judged(con, values, "mahalanobis", top=1).reasons[0]
    assert "x1 = -1.5 against an expected 1.3" in reason
    assert 300 not in judged(con, values, "zscore").flagged


def test_collinear_and_constant_columns_count_once(con):
    values = correlated(100)
    wider = np.column_stack([values, values[:, 0] * 1.8 + 32, np.full(100, 0.1), np.full(100, np.nan)])
    assert judged(con, wider, "mahalanobis").scores == pytest.approx(distances(values, values))
    new = wider[:3].copy()
    new[1, 3] += 0.5
    new[2, 0] = np.nan
    found = judged(con, new, "mahalanobis", fit_on=wider)
    assert (found.flagged, found.scores[2]) == ([1], pytest.approx(distances(values, values)[2], rel=1e-4))


def test_a_row_with_a_gap_is_as_improbable_as_its_values(con):
    history, new = correlated(200), correlated(20, seed=1) * 2
    chances = stats.chi2.sf(distances(new[:, 1:], history[:, 1:]) ** 2, 2)
    new[:, 0] = np.nan
    assert judged(con, new, "mahalanobis", fit_on=history).scores ** 2 == pytest.approx(stats.chi2.isf(chances, 3))


def test_em_finds_the_likeliest_covariance(con):
    # Where one column alone has gaps, that follows from its regression on the other.
    (x, y), new = correlated(400)[:, :2].T, correlated(5, seed=1)[:, :2]
    is_known = x < 0.5
    slope, intercept = np.polyfit(x[is_known], y[is_known], 1)
    noise = np.var((y - slope * x)[is_known])
    squares = (new[:, 0] - x.mean()) ** 2 / x.var() + (new[:, 1] - slope * new[:, 0] - intercept) ** 2 / noise
    found = judged(con, new, "mahalanobis", fit_on=np.column_stack([x, np.where(is_known, y, np.nan)]))
    assert found.scores**2 == pytest.approx(squares * 399 / 400, rel=1e-3)


@pytest.mark.parametrize("method", ["iqr", "zscore", "grubbs"])
def test_what_differs_from_a_constant_history_scores_infinity(con, method):
    found = judged(con, [0.1, 0.2], method, fit_on=[0.1] * 6)
    assert (found.scores.tolist(), found.reasons) == ([0, np.inf], ["x0 = 0.2 is not the usual 0.1"])


def test_quartiles_are_exact_on_disk(con, tmp_path):
    values = np.exp(normal(1_000_000, 3))
    con.from_arrow(as_table(values)).to_parquet(str(tmp_path / "t.parquet"))
    con.execute(f"SET memory_limit = '160MB'; SET threads = 8; SET temp_directory = '{tmp_path}'")
    low, high = np.quantile(values, [0.25, 0.75], axis=0)
    call = f"SELECT max(outlier_score) FROM dbmine.statistical_outliers('{tmp_path}/t.parquet', threshold := 30)"
    assert con.execute(call).fetchall() == [(pytest.approx(((values - high) / (high - low)).max(), rel=1e-12),)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0.1}, "'iqr' takes threshold"),
        ({"method": "grubbs", "threshold": 2}, "takes alpha"),
        ({"method": "mahalanobis", "threshold": 2, "alpha": 0.1}, "drop one"),
    ],
)
def test_a_cut_off_must_suit_the_method(con, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        judged(con, SALARIES, **options)
