"""Makes clusters of medoids."""

import numpy as np

from dbmine.kernels.compiling import Ints
from dbmine.points.clusters import Clusters, Exemplars, renumber
from dbmine.points.pairs import Measured, Pairs


def around(pairs: Pairs, medoids: Ints) -> Clusters:
    labels, distances = pairs.nearest(medoids)
    labels[medoids] = np.arange(len(medoids))
    in_order = medoids[renumber(labels, len(medoids))]
    is_medoid = np.zeros(pairs.count, bool)
    is_medoid[medoids] = True
    added = {"is_medoid": is_medoid}
    if not isinstance(pairs, Measured):
        return Clusters(labels, added=added)
    model = Exemplars(pairs.rows.take(medoids), labels[medoids])
    statistics = {"total_distance": float(distances.sum(where=np.isfinite(distances)))}
    return Clusters(labels, model, pairs.points.raw.take(in_order), statistics, added=added)
