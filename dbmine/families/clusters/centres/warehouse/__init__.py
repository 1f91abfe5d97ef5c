"""k-means of rows that stay in a warehouse. Each pass serves all groups and all their runs."""
