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
TRAINING = pa.table(
    {
        **{name: table[name] for table in (NUMBERS, CATEGORIES) for name in table.column_names},
        "c4": _chance.integers(0, 3, 200),
        "c5": _chance.random(200) < 0.5,
        "target": _chance.choice(np.array([True, False, None]), 200).tolist(),
        "weight": _chance.integers(1, 9, 200) / 4,
    }
)
TRAINING_CONTEXT = {
    "numbers": ["x1", "x2", "x3", "x4"],
    "categories": ["c1", "c2", "c3", "c4", "c5"],
    "has_classes": True,
    "is_weighted": True,
}
