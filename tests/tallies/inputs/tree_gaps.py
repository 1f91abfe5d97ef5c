from tests.tallies.inputs import tree_cuts

CONTEXT = tree_cuts.CONTEXT
TABLES = {"level": tree_cuts.ROWS}
