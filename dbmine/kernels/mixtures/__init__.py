"""The two steps of expectation maximisation for Gaussians."""
