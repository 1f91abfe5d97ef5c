from tests.tallies.inputs import CATEGORIES

CONTEXT = {"names": CATEGORIES.column_names[1:], "by_grouping_sets": True}
TABLES = {"categories": CATEGORIES.append_column("label", CATEGORIES["c1"][::-1])}
