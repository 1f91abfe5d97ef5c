import numpy as np
import pyarrow as pa
import pytest

import dbmine
from tests.families.outliers.screened import normal, screened

TIGHT, LOOSE, SMALL = (
    normal(200, 2) / 10,
    normal(200, 2, seed=1) * 2 + [60, 0],
    normal(18, 2, seed=2) + np.array([0, 90]),
)


def clustered(con, source, **options):
    return screened(con, "cluster_outliers", source, **options)


def relative(rows, cluster):
    def distances(points):
        return np.linalg.norm(points - cluster.mean(axis=0), axis=1)

    return distances(rows) / distances(cluster).mean()


def test_a_small_cluster_is_measured_from_the_nearest_large_one(con):
    found = clustered(con, np.vstack([TIGHT, LOOSE, SMALL]), k=3, scale="none")
    assert found.scores == pytest.approx([*relative(TIGHT, TIGHT), *relative(LOOSE, LOOSE), *relative(SMALL, TIGHT)])
    assert found.flagged == list(range(400, 418))
    assert found.reasons[0].startswith("in a small cluster of 18, 7")
    assert "times the usual distance from one of 200 rows: x1 = 89.4" in found.reasons[0]


@pytest.mark.parametrize("options", [{"small_fraction": 0.04}, {"size_ratio": 12}])
def test_a_cluster_is_small_only_by_both_rules(con, options):
    found = clustered(con, np.vstack([TIGHT, LOOSE, SMALL]), k=3, scale="none", **options)
    assert found.scores[400:] == pytest.approx(relative(SMALL, SMALL))


def test_a_distance_is_far_only_for_its_own_cluster(con):
    found = clustered(con, [[2, 0], [62, 0]], fit_on=np.vstack([TIGHT, LOOSE]), k=2, scale="none")
    assert found.flagged == [0]
    assert "from the centre of its cluster of 200 rows: x0 = 2 against" in found.reasons[0]


def test_a_lone_row_of_a_small_table_is_flagged(con):
    assert clustered(con, [1, 2, 3, 4, 5, 6, 7, 100]).flagged == [7]


def test_duplicates_lower_the_default_k_and_not_a_given_one(con):
    values = [0.3] * 100 + [0.8] * 100 + [5]
    found = clustered(con, values)
    assert (found.flagged, found.scores[:200].max(), np.isfinite(found.scores[200])) == ([200], 0, True)
    with pytest.raises(dbmine.DbmineError, match="3 distinct"):
        clustered(con, values, k=4)


def test_categories_count(con):
    history = pa.table({"x": np.append(TIGHT[:, 0], TIGHT[:, 1] + 9), "c": ["a"] * 200 + ["b"] * 200})
    found = clustered(con, pa.table({"x": [0.0, 0.0], "c": ["a", "b"]}), fit_on=history, k=2)
    assert found.flagged == [1]
    assert found.reasons[0].endswith("c = b against a")
