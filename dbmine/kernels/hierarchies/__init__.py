"""Builds trees of clusters. A merge is given by one point of each side, and its height."""
