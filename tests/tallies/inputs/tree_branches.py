import pyarrow as pa

from tests.tallies.inputs import tree_cuts

CONTEXT = tree_cuts.CONTEXT
TABLES = {"level": tree_cuts.ROWS, "splits": pa.table({"node": [0, 1], "feature": [1, 2], "threshold": [1.5, 0.0]})}
