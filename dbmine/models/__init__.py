"""Models: what one is made of, how it is stored in a row, and how it scores."""
