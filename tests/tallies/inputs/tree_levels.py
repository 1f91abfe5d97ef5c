from tests.tallies.inputs import tree_cuts

CONTEXT = tree_cuts.CONTEXT | {"names": ["c1", "c2"]}
TABLES = {"level": tree_cuts.ROWS}
