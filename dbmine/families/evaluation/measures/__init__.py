"""The formulas of evaluation, on tallies and arrays. A measure that is undefined is None."""
