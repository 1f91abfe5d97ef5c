from tests.tallies.inputs import TRAINING, TRAINING_CONTEXT

CONTEXT = TRAINING_CONTEXT | {"counters": ["x1", "x3"]}
TABLES = {"training": TRAINING}
