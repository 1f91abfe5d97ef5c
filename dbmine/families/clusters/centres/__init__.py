"""k-means, k-modes and k-prototypes, which are one algorithm. `fitting.fitted` is the way in."""
