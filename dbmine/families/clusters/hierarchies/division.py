"""Divisive analysis, DIANA (Kaufman and Rousseeuw, 1990, after Macnaughton-Smith and others, 1964)."""

from dbmine.families.clusters.hierarchies.dendrogram import Dendrogram
from dbmine.kernels.hierarchies.splitting import split_all
from dbmine.points.pairs import Pairs


def divide(pairs: Pairs) -> Dendrogram:
    matrix = pairs.square("use agglomerative with linkage := 'ward', or birch")
    pairs.job.report("splitting clusters")
    splits, diameters = split_all(matrix, pairs.job.stop)
    pairs.job.report("cutting the tree")
    return Dendrogram.of(splits[::-1], diameters[::-1])
