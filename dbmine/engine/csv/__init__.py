"""Reads a CSV path as people save it: the layout from its first lines, the types from all of it."""
