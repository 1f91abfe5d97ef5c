"""Clusterers that take rows one by one into a tree."""
