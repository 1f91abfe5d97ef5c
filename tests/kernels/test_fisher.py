import numpy as np
import pytest
import scipy.stats

from dbmine.kernels.fisher import upper_tail


@pytest.mark.parametrize("total", [1, 7, 5000, 3_000_000])
def test_equals_scipy(total):
    chance = np.random.default_rng(total)
    first, second = chance.integers(1, total + 1, (2, 300))
    near_the_mean = first * second // total + chance.integers(-3, 4, 300) * int(total**0.5 / 4 + 1)
    joint = np.clip(near_the_mean, np.maximum(first + second - total, 0), np.minimum(first, second))
    expected = scipy.stats.hypergeom.sf(joint - 1, total, first, second)
    assert upper_tail(joint, first, second, total) == pytest.approx(expected, rel=1e-7, abs=1e-300)
