"""Frequent patterns and the rules among them."""
