"""Fits learners on some rows and measures them on the others."""
