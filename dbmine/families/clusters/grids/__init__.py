"""CLIQUE: Agrawal, Gehrke, Gunopulos and Raghavan, "Automatic subspace clustering of high dimensional data", 1998."""
