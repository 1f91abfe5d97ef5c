"""The loops of the regressions.

Terms stand in this order: the intercept, the powers of each number less its centre, and every level of every category.
Sums of products have one more row and column, for the target, and only their lower triangle counts.
"""
