import numpy as np
import pyarrow as pa

_chance = np.random.default_rng(0)
_LABELS = _chance.integers(0, 3, 400)
ROWS = pa.table(
    {
        "node": _chance.integers(0, 2, 400),
        "label": _LABELS,
        "weight": _chance.integers(1, 9, 400) / 4,
        "x1": _LABELS + _chance.normal(size=400),
        "x2": [None, np.inf, -np.inf, 1e-6, *(_LABELS[4:] + _chance.integers(0, 3, 396)).astype(float)],
        "c1": pa.array((_LABELS + _chance.integers(0, 2, 400)) % 3, mask=_chance.random(400) < 0.1),
        "c2": _chance.integers(0, 2, 400),
    }
)
CONTEXT = {
    "rows": "level",
    "numbers": ["x1", "x2"],
    "categories": ["c1", "c2"],
    "names": ["x1", "x2"],
    "gaps": {"x1": 0.0, "x2": 1e-5},
    "bounds": (0.5, 3.0),
    "classes": 3,
    "min_leaf": 2.0,
    "slack": 1e-6,
    "near": 0.01,
    "gap": 1e-5,
    "most_demanded": 25.0,
}
TABLES = {"level": ROWS, "nodes": pa.table({"node": [0, 1], "total": [220.0, 230.0]})}
