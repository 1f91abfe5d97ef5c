"""Outliers as rows with few or distant neighbours."""
