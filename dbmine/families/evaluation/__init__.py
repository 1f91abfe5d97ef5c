"""Functions that judge predictions and models."""
