from tests.tallies.inputs import CATEGORIES

CONTEXT = {"names": CATEGORIES.column_names[1:]}
TABLES = {"categories": CATEGORIES}
