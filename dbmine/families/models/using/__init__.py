"""How rows are scored, and how a model is written as SQL."""
