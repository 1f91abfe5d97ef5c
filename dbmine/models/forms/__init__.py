"""The forms that a model can take, each in the module of its name."""
