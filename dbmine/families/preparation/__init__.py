"""Functions that return the source with columns changed or added."""
