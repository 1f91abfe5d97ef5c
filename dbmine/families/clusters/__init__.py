"""Functions that find groups of like rows, and judge them."""
