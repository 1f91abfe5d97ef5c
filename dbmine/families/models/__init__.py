"""Functions that read a model, or score with it."""
