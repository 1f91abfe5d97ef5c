"""How naive Bayes is fitted."""
