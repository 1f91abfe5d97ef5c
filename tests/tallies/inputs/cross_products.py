from tests.tallies.inputs import TRAINING, TRAINING_CONTEXT

CONTEXT = TRAINING_CONTEXT | {"numbers": ["x1", "x2"], "categories": ["c1", "c5"], "degree": 2, "is_centered": True}
TABLES = {"training": TRAINING.drop_columns("target").append_column("target", [[None, *map(float, range(199))]])}
