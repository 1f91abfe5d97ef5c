"""How far apart rows are: scaling, the measures of distance, and the search for neighbours."""
