"""Fit and apply pairs, which the preparation functions share with `fit_on`."""
