"""The miners behind the pattern functions. They load numba, so declarations import them late."""
