import pyarrow as pa

from tests.tallies.inputs import NUMBERS

CONTEXT = {"is_weighted": True}
_COLUMNS = {"actual": NUMBERS["x1"], "predicted": [999.0, 1001, None, 1000, 990] * 40, "weight": [0.5, None, 0, 3] * 50}
TABLES = {"estimates": pa.table({"group_id": NUMBERS["group_id"], **_COLUMNS})}
