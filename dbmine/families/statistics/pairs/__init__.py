"""Results whose rows are pairs of the source's rows, named by their ids."""
