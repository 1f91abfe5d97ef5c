"""Data reduction by a change of basis: keep a series' largest coefficients, and transform back."""
