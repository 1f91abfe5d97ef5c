import numpy as np
import pytest

from dbmine.proximity.matrix import Writer
from dbmine.proximity.scaling import Scaling
from tests.proximity.jobs import PlainJob


def written(values, memory):
    writer = Writer(PlainJob(memory), *values.shape)
    for slots in np.array_split(np.roll(np.arange(len(values)), 77), 5)[::-1]:
        writer.put(slots, np.ascontiguousarray(values[slots].T))
    assert (writer.matrix.array is None) == (memory == 0)
    return writer.matrix


@pytest.mark.parametrize("memory", [1 << 30, 0])
def test_rows_are_the_same_in_memory_and_on_disk(memory):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((3000, 70)) < 0.1, np.nan, rng.normal(5, 3, (3000, 70)))
    matrix, rows, labels = written(values, memory), rng.integers(0, 3000, 50), rng.integers(-1, 4, 3000)
    np.testing.assert_array_equal(np.concatenate(matrix.map(lambda _, block: block)), values)
    np.testing.assert_array_equal(matrix.take(rows), values[rows])
    np.testing.assert_array_equal(matrix.part(100, 2100).whole(""), values[100:2100])
    by_label = np.concatenate([values[labels == label] for label in range(4)])
    np.testing.assert_array_equal(matrix.sorted(labels, np.bincount(labels[labels >= 0])).whole(""), by_label)
    assert matrix.extent.means == pytest.approx(np.nanmean(values, axis=0))
    assert matrix.deviations[1] == pytest.approx(np.nanstd(values, axis=0))


@pytest.mark.parametrize(
    ("method", "expected"),
    [("zscore", [-1.224745, 0, 1.224745]), ("mad", [-1.5, 0, 1.5]), ("minmax", [0, 0.5, 1])],
)
def test_scaling_minds_neither_units_nor_offsets(method, expected):
    values = np.array([[1e-200, 2e-200, 3e-200], [1.7e9, 1.7e9 + 1, 1.7e9 + 2], [1, 10, 100], [1, 2, 50], [0.1] * 3]).T
    scaling = Scaling.fitted(written(values, 1 << 30), method, np.ones(5, bool), (2,), {3: values[:, 3]})
    assert pytest.approx(np.array([expected] * 4 + [[0] * 3]), abs=1e-6) == scaling.apply(values).T
    assert scaling.undo(scaling.apply(values)) == pytest.approx(values)
