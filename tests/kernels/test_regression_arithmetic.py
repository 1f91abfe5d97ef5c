from fractions import Fraction

import numba
import numpy as np

from dbmine.kernels.elementary import exp, log1p
from dbmine.kernels.regression.doubled import over, plus, times


def test_exp_and_log1p_are_right_to_the_last_places():
    chance = np.random.default_rng(0)
    powers = np.concatenate([[0, -700, 700], chance.uniform(-700, 700, 5000), chance.normal(size=5000)])
    values = np.concatenate([[0, 1], 10 ** chance.uniform(-300, 3, 5000), chance.uniform(0, 4, 5000)])
    np.testing.assert_allclose(numba.njit(lambda xs: [exp(x) for x in xs])(powers), np.exp(powers), rtol=5e-16)
    np.testing.assert_allclose(numba.njit(lambda xs: [log1p(x) for x in xs])(values), np.log1p(values), rtol=1e-15)


def test_doubled_numbers_have_thirty_digits():
    compiled = numba.njit(lambda a, b, c: over(plus(times(complex(a), b), c), times(complex(c), a)))
    for doubles in np.random.default_rng(0).uniform(0.1, 9, (200, 3)):
        found, (a, b, c) = compiled(*doubles), map(Fraction, doubles)
        assert abs((Fraction(found.real) + Fraction(found.imag)) / ((a * b + c) / (c * a)) - 1) < 1e-30
