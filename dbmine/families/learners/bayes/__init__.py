"""How naive Bayes is fitted."""

NUMBERS_AT_ONCE = 200  # in one statement of a warehouse, which takes only so many sums
