import pyarrow as pa

CONTEXT = {"bins": 4, "rounding": 4e-15}
_VALUES = [None, float("inf"), -float("inf"), 0.1, 0.1, *(n / 10 for n in range(41))]
TABLES = {"numbers": pa.table({"group_id": [0, 0, 0, 1, 1] + [0] * 41, "x1": _VALUES})}
