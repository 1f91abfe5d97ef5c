from tests.tallies.inputs import CATEGORIES

_counted = CATEGORIES.drop_columns("c3").drop_null().group_by(["group_id", "c2", "c1"]).aggregate([([], "count_all")])
CONTEXT = {"apart": "length(x)"}
TABLES = {"levels": _counted.rename_columns({"c2": "name", "c1": "x", "count_all": "frequency"})}
