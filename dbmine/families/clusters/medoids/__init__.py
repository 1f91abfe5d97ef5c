"""Clusters around rows of the table."""
