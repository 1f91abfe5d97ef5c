"""The methods that build a tree of clusters, from the bottom or from the top."""
