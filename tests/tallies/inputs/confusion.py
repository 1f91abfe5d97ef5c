import pyarrow as pa

from tests.tallies.inputs import CATEGORIES

CONTEXT = {"is_weighted": True}
_OUTCOMES = CATEGORIES.drop_columns("c3").rename_columns(["group_id", "actual", "predicted"])
TABLES = {"outcomes": _OUTCOMES.append_column("weight", pa.array([0.5, None, 0, 3] * 50))}
