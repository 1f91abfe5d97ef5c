import pyarrow as pa

from tests.tallies.inputs import NUMBERS

CONTEXT = {"names": NUMBERS.column_names[1:]}
TABLES = {"numbers": NUMBERS, "moments": pa.table({"group_id": [0, 1], "name": ["x1", "x2"], "mean": [1000.0, 4.5]})}
