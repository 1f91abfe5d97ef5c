"""Measures of a clustering, as functions of points and their labels. A label below 0 leaves its point out."""
