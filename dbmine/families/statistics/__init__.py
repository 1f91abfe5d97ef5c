"""Functions that describe columns and their dependencies."""
