"""Lloyd's rounds and their seeding, for points of numbers and then categories' codes, where NaN is missing.

A point's cost is its squared distance from a centre, over the values that it has. Centres have no gaps.
"""
