"""Functions that fit a model, and give it as a row."""
