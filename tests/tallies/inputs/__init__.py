"""Awkward rows for the tallies, in the forms that the `numbers` and `categories` fragments give."""

import numpy as np
import pyarrow as pa

_chance = np.random.default_rng(0)
_GROUPS = pa.array(_chance.integers(0, 3, 200), pa.int32())
NUMBERS = pa.table(
    {
        "group_id": _GROUPS,
        "x1": _chance.normal(1000, 1, 200),
        "x2": [None, np.nan, np.inf, -np.inf, *_chance.integers(0, 9, 196).astype(float)],
        "x3": pa.nulls(200, pa.float64()),
        "x4": np.full(200, 0.1),
    }
)
CATEGORIES = pa.table(
    {
        "group_id": _GROUPS,
        "c1": _chance.choice(np.array(["Oak", "oak", "é", "", None]), 200).tolist(),
        "c2": _chance.choice(["yes", "no"], 200).tolist(),
        "c3": pa.nulls(200, pa.string()),
    }
)
