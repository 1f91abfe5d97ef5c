"""How trees are grown and pruned: in memory, in SQL, and on disk."""
