"""Clusters as connected regions of high density."""
