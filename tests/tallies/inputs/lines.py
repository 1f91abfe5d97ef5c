from tests.tallies.inputs import NUMBERS

CONTEXT = {"names": ["x1", "x3", "x4"], "against": "x2"}
TABLES = {"numbers": NUMBERS}
