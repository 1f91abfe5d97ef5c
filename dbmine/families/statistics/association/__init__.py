"""The algorithms behind `correlation` and `chi_square`."""
