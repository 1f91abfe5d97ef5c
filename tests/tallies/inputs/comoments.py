import pyarrow.compute as pc

from tests.tallies.inputs import NUMBERS

CONTEXT = {"names": ["x1", "x2", "x3"], "pairs": [(1, 1), (1, 2), (2, 3)]}
# Whole numbers sum exactly, so that both engines shift by the same centres.
TABLES = {"numbers": NUMBERS.set_column(1, "x1", pc.round(NUMBERS["x1"]))}
