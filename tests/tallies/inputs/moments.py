from tests.tallies.inputs import NUMBERS

CONTEXT = {"names": NUMBERS.column_names[1:], "wanted": ["mean", "variance", "minimum", "maximum"]}
TABLES = {"numbers": NUMBERS}
