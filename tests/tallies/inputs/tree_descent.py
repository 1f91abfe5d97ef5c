import pyarrow as pa

from tests.tallies.inputs import tree_branches

_ROUTES = {"node": [0, 0, 1, 1, 1, 1], "branch": [1, -1, 0, -1, 2, -1], "child": [1, 1, 2, 2, 4, 4]}
CONTEXT = tree_branches.CONTEXT
TABLES = tree_branches.TABLES | {"routes": pa.table(_ROUTES | {"share": [1, 0.5, 1, 0.25, 1, 0.125]})}
