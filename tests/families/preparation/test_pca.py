import math

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dbmine
from tests.support import DATA, needs_data, rows


def peer(count, scale="none"):
    return make_pipeline(StandardScaler(with_std=scale == "zscore"), SimpleImputer(), PCA(count, svd_solver="full"))


def random_frame(seed, size, width):
    chance = np.random.default_rng(seed)
    return pd.DataFrame(chance.normal(size=(size, width)) @ chance.normal(size=(width, width))).add_prefix("v")


def scores(source, count=2, **options):
    return dbmine.pca(source, count, **options).df().iloc[:, -count:].to_numpy()


def components(source, count=2, **options):
    """The variances, their ratios, and the loadings."""
    _, variances, ratios, loadings = zip(
        *dbmine.pca(source, count, output="components", **options).fetchall(), strict=True
    )
    return variances, ratios, np.array([list(by_column.values()) for by_column in loadings])


@needs_data
@pytest.mark.parametrize("scale", ["none", "zscore"])
@pytest.mark.parametrize("name", ["iris", "glass", "titanic", "labor"])
def test_equals_scikit_learn(con, name, scale):
    frame = con.read_csv(DATA / "tables" / f"{name}.csv").df()
    model = peer(3, scale)
    expected = model.fit_transform(frame.select_dtypes("number").astype(float))
    np.testing.assert_allclose(scores(frame, 3, scale=scale), expected, atol=1e-8)
    variances, ratios, loadings = components(frame, 3, scale=scale)
    np.testing.assert_allclose(variances, model[-1].explained_variance_)
    np.testing.assert_allclose(ratios, model[-1].explained_variance_ratio_)
    np.testing.assert_allclose(loadings, model[-1].components_, atol=1e-10)


@pytest.mark.parametrize("width", [1, 2, 3, 40])
def test_fit_on_takes_means_and_components_from_the_other_source(width):
    frame = random_frame(width, 120, width).mask(np.random.default_rng(0).random((120, width)) < 0.2)
    train, test = frame[:90], frame[90:] + 5
    model = peer(width).fit(train)
    np.testing.assert_allclose(scores(test, width, fit_on=train), model.transform(test), atol=1e-8)
    np.testing.assert_allclose(components(test, width, fit_on=train)[0], model[-1].explained_variance_)


@pytest.mark.parametrize("width", [2, 4])
def test_a_large_offset_changes_nothing(width):
    frame = (random_frame(1, 64, width) * 8).round()
    np.testing.assert_allclose(scores(frame + 1.7e12), peer(2).fit_transform(frame), atol=1e-10)
    np.testing.assert_allclose(scores(frame * 1e-30) * 1e30, scores(frame), atol=1e-10)


def test_small_components_survive_beside_a_huge_column():
    frame = random_frame(2, 200, 40)
    small, huge = frame.drop(columns="v7").to_numpy(), np.c_[np.ones(200), frame.v7]
    unexplained = small - huge @ np.linalg.lstsq(huge, small)[0]
    variances = components(frame.assign(v7=frame.v7 * 1e10), 5)[0]
    np.testing.assert_allclose(variances[1:], PCA(4).fit(unexplained).explained_variance_, rtol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_the_first_of_equally_large_loadings_is_positive(seed):
    loadings = components(random_frame(seed, 30, 2), scale="zscore")[2]
    np.testing.assert_allclose(loadings[:, 0], [0.5**0.5] * 2)


@pytest.mark.parametrize("scale", ["none", "zscore"])
def test_components_beyond_the_rank_are_zero(scale):
    celsius = np.array([0.1, 10, 20.7, 30])
    frame = pd.DataFrame({"constant": 0.1, "c": celsius, "f": celsius * 1.8 + 32, "empty": math.nan})
    variances, ratios, loadings = components(frame, 4, scale=scale)
    assert (variances[1:], ratios[0]) == ((0, 0, 0), pytest.approx(1))
    assert (loadings != 0).tolist() == [[False, True, True, False]] + [[False] * 4] * 3
    assert not scores(frame, 4, scale=scale)[:, 1:].any()
    assert components(frame[:1], scale=scale)[:2] == ((0, 0), (None, None))


def test_loadings_go_by_column_name_and_scores_take_a_prefix():
    source = """SELECT unnest([0, 3]) AS "it's", unnest([0, -4])::DECIMAL AS b, 'text' AS pc1"""
    found = dbmine.pca(source, 1, output="components").fetchall()
    assert found == [(1, pytest.approx(12.5), pytest.approx(1), pytest.approx({"it's": -0.6, "b": 0.8}))]
    assert dbmine.pca(source, 1, prefix="my_").df().my_pc1.tolist() == pytest.approx([2.5, -2.5])


@pytest.mark.parametrize(
    ("select", "options", "message"),
    [
        ("1 AS a, 'inf'::DOUBLE AS b", {}, '"b" has an infinite value'),
        ("1 AS a, 2 AS PC2", {}, '"PC2" has the name of a result column; .* prefix'),
        ("1 AS a", {}, "at most the number of columns, 1, not 2"),
        ("1 AS a, 'b' AS b", {"columns": ["a", "b"]}, '"b" .* is VARCHAR'),
        ("1 AS a, 2e0 AS b", {"fit_on": "SELECT 1 AS a, NULL::DOUBLE AS b"}, 'no finite value of "b"'),
        ("1 a, 2 b, 3 g", {"fit_on": "SELECT 1 a, 2 b, 4 g", "group_by": ["g"]}, "for one of the groups"),
    ],
)
def test_refusals_name_the_cause(select, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        dbmine.pca(f"SELECT {select}", **options).fetchall()


def test_rows_beyond_memory_give_the_same_scores_in_order(con, tmp_path):
    con.execute(f"""COPY (SELECT range AS id, sin(range) AS a, nullif(range % 9, 0) AS b, a + range % 7 AS c
        FROM range(600000)) TO '{tmp_path}/t.parquet' (ROW_GROUP_SIZE 20000)""")
    expected = peer(2).fit_transform(con.sql(f"SELECT a, b::DOUBLE, c FROM '{tmp_path}/t.parquet'").df())
    con.execute(f"SET threads = 2; SET memory_limit = '40MB'; SET temp_directory = '{tmp_path}'")
    found = rows(con, f"SELECT pc1, pc2 FROM dbmine.pca('{tmp_path}/t.parquet', exclude := ['id']) WHERE id % 997 = 0")
    np.testing.assert_allclose(found, expected[::997], atol=1e-7)
