import pyarrow as pa

from tests.tallies.inputs import CATEGORIES, NUMBERS

CONTEXT = {}
TABLES = {"responses": pa.table({"group_id": NUMBERS["group_id"], "level": CATEGORIES["c1"], "x": NUMBERS["x2"]})}
