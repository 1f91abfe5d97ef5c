"""Registration, binding, runs and memory. The engine knows no function by name."""
