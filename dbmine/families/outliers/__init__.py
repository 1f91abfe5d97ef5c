"""Functions that find the rows which do not belong."""
