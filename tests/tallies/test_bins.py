import itertools
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import dbmine
from dbmine.tallies.bins import frequency_edges
from dbmine.tallies.distribution import Distribution


def in_blocks(values, size):
    distinct, counts = np.unique(values, return_counts=True)
    blocks = [(distinct[at : at + size], counts[at : at + size]) for at in range(0, len(distinct), size)]
    fake = SimpleNamespace(count=len(values), tallies=lambda: iter(blocks), ties=lambda: Distribution.ties(fake))
    return fake


@pytest.mark.parametrize(
    ("values", "bins", "expected"),
    [
        ([0, 0.3, 0.6, 0.7, 1], 10, [0, 3, 6, 7, 9]),
        ([0.1, 0.3, 0.7, 1.1], 5, [0, 1, 3, 4]),
        ([1.7e9, 1.7e9 + 0.3, 1.7e9 + 1], 10, [0, 3, 9]),
        ([0, 3e-300, 1e-299], 10, [0, 3, 9]),
        ([-1.7e308, 0, 1.7e308], 4, [0, 2, 3]),
        ([0.1, 0.1], 5, [0, 0]),
    ],
)
def test_a_value_on_an_edge_begins_its_bin(con, values, bins, expected):
    labels = dbmine.discretize(pa.table({"x": pa.array(values, pa.float64())}), "width", bins=bins, con=con).fetchall()
    assert [int(label.split(":")[0]) for (label,) in labels] == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [([3, 6, 12, 22, 24, 26, 27, 30, 30], [3, 22, 27, 30]), ([0] * 7 + [4, 9], [0, 4, 9, 9]), ([5, 5], [5, 5])],
)
def test_three_bins_of_equal_frequency(values, expected):
    assert frequency_edges(in_blocks(values, 100), 3).tolist() == expected


@pytest.mark.parametrize("seed", range(40))
def test_each_bin_is_nearest_to_its_share_in_blocks_of_any_size(seed):
    chance = np.random.default_rng(seed)
    values = sorted(chance.geometric(chance.uniform(0.02, 0.5), chance.integers(1, 80)) * chance.choice([-1, 1]))
    bins, starts = int(chance.integers(1, 12)), [0]
    breaks = [at for at, (a, b) in enumerate(itertools.pairwise([*values, None]), 1) if a != b]
    while starts[-1] < len(values):
        goal = starts[-1] + Fraction(len(values) - starts[-1], bins - len(starts) + 1)
        starts.append(min((abs(at - goal), -at) for at in breaks if at > starts[-1])[1] * -1)
    for size in (1, 3, 100):
        assert frequency_edges(in_blocks(values, size), bins).tolist() == [values[at] for at in (*starts[:-1], -1)]
