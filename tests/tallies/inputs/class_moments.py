from tests.tallies.inputs import TRAINING, TRAINING_CONTEXT

CONTEXT = TRAINING_CONTEXT
TABLES = {"training": TRAINING}
