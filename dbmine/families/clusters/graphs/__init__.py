"""The methods that cluster a graph of neighbours, and not the distances themselves."""
