import numpy as np
import pytest

from dbmine.kernels.sorting import descending, sort_order, spans


@pytest.mark.parametrize("seed", range(20))
def test_sort_order_equals_lexsort(seed):
    chance = np.random.default_rng(seed)
    size = chance.choice([0, 1, 5, 3000])
    keys = [chance.choice(chance.integers(0, 2 ** chance.choice([0, 2, 30, 63]).item(), 6), size) for _ in range(4)]
    assert sort_order(keys).tolist() == np.lexsort(keys[::-1]).tolist()


def test_descending_orders_floats():
    assert sort_order([descending(np.array([0.0, 2.5, np.inf, 1e-300]))]).tolist() == [2, 1, 3, 0]


def test_spans_never_part_equal_keys():
    keys = np.array([1, 2, 2, 3, 3, 3, 3, 4])
    assert [keys[span].tolist() for span in spans(keys, 3)] == [[1, 2, 2], [3, 3, 3, 3], [4]]
