import numpy as np
import pyarrow as pa
import pytest

import dbmine


def test_finds_the_cycles_that_were_put_in():
    t = np.arange(84)
    x = 10 + 3 * np.cos(2 * np.pi * t / 7 + 0.5) + np.cos(np.pi * t) / 4 + np.cos(2 * np.pi * t / 12 - 1)
    found = dbmine.fourier(pa.table({"x": x}), 4, output="coefficients").fetchall()
    expected = [(0, None, 10, 0), (12, 7, 3, 0.5), (7, 12, 1, -1), (42, 2, 0.25, 0)]
    assert [row[1:5] for row in found] == [pytest.approx(term, abs=1e-9) for term in expected]


@pytest.mark.parametrize("length", [1, 2, 17, 100])
def test_equals_the_definition(length):
    x, t = np.random.default_rng(length).normal(size=length), np.arange(length)
    spectrum = np.exp(-2j * np.pi * np.outer(t[: length // 2 + 1], t) / length) @ x
    largest = np.argsort(-abs(spectrum))[:5]
    terms = dbmine.fourier(pa.table({"x": x}), 5, output="coefficients").fetchnumpy()
    assert list(terms["frequency"]) == list(largest)
    np.testing.assert_allclose(terms["real"] + 1j * terms["imaginary"], spectrum[largest])
    waves = terms["amplitude"] * np.cos(2 * np.pi * np.outer(t, largest) / length + terms["phase"])
    np.testing.assert_allclose(dbmine.fourier(pa.table({"x": x}), 5).fetchnumpy()["x"], waves.sum(axis=1))


def test_a_tenth_of_the_coefficients_is_kept_by_default():
    assert len(dbmine.fourier("FROM range(58)", output="coefficients").fetchall()) == 3
