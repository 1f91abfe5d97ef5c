"""Expectation maximisation for mixtures of Gaussians."""
