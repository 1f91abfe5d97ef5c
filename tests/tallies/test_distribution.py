import contextlib
import tempfile
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from dbmine.tallies.distribution import Distribution


@pytest.mark.parametrize("memory", [10**9, 0], ids=["in memory", "spilled"])
@pytest.mark.parametrize("texture", ["unique", "few", "one heavy", "ascending", "huge integers"])
def test_equals_numpy(memory, texture):
    chance, size = np.random.default_rng(0), 300_000
    values = {
        "unique": chance.normal(size=size),
        "few": chance.integers(0, 5, size).astype(float),
        "one heavy": chance.normal(size=size) * (chance.random(size) < 0.3),
        "ascending": np.arange(size) // 3 * 0.5,
        "huge integers": 2**62 + chance.integers(0, size, size),
    }[texture]
    gaps = [] if texture == "huge integers" else [pa.array([None, np.nan, np.inf, np.inf, -np.inf])]
    job = SimpleNamespace(free_memory=memory, threads=1, scratch_file=tempfile.TemporaryFile, report=lambda _: None)
    with contextlib.closing(Distribution(job, [*gaps, *map(pa.array, np.array_split(values, 7))], size + 5)) as found:
        assert (found.count, found.missing, found.below, found.above) == (size, *((2, 1, 2) if gaps else (0, 0, 0)))
        assert found.at([size - 1, 5, 0, 5]).tolist() == np.sort(values)[[size - 1, 5, 0, 5]].tolist()
        for shares in ([0.5], [0.25, 0.5, 0.75], np.linspace(0, 1, 12)):
            assert found.quantiles(shares) == pytest.approx(np.quantile(values, shares), rel=1e-14)
        tallied = [np.concatenate(parts) for parts in zip(*found.tallies(), strict=True)]
        np.testing.assert_equal(tallied, np.unique(values, return_counts=True))
