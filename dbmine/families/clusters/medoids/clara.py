"""CLARA (Kaufman and Rousseeuw, 1990): PAM on a few samples, each judged on all points."""

import numpy as np

from dbmine.families.clusters.medoids.pam import pam
from dbmine.kernels.compiling import Floats, Ints
from dbmine.points.pairs import Pairs


def clara(pairs: Pairs, k: int, samples: int, size: int, seed: int) -> Ints:
    """The medoids, as `pam` gives them. Each sample holds the best medoids so far."""
    remedy = "lower sample_size"
    if size >= pairs.count:
        return pam(pairs.job, pairs.square(remedy), k)
    pairs.job.require(48 * pairs.count, f"sampling from {pairs.count:,} rows", "use kmeans")
    order, chance = pairs.content_order(), np.random.default_rng(seed)
    best, least = np.empty(0, np.int64), (np.inf, np.inf)
    for _ in range(samples):
        drawn = order[chance.choice(pairs.count, size, replace=False)]
        sample = np.concatenate([best, drawn[~np.isin(drawn, best)]])[:size]
        medoids = sample[pam(pairs.job, pairs.among(sample).square(remedy), k)]
        distances = pairs.nearest(medoids)[1]
        while len(medoids) < k and distances.any():  # the sample has missed the rare points
            medoids = np.append(medoids, order[distances[order].argmax()])
            distances = np.minimum(distances, pairs.nearest(medoids[-1:])[1])
        if (loss := _loss(distances))[0] < least[0] or (loss[0] == least[0] and loss[1] < least[1] * (1 - 1e-11)):
            best, least = medoids, loss
    return np.sort(best)


def _loss(distances: Floats) -> tuple[float, float]:
    """How many points can be compared with no medoid, and the sum over the others."""
    is_finite = np.isfinite(distances)
    return len(distances) - int(is_finite.sum()), distances.sum(where=is_finite)
