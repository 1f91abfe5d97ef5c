"""Fills each gap with what a model of the other columns predicts, by chained equations."""
