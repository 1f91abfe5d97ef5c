from tests.tallies.inputs import CATEGORIES

CONTEXT = {"names": CATEGORIES.column_names[1:], "pairs": [(0, 1), (0, 2), (1, 2)]}
TABLES = {"categories": CATEGORIES}
