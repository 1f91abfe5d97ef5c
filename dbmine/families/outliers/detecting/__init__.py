"""The outlier methods that need no neighbours."""
