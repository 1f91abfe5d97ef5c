"""DBSCAN and the local outlier factor as their papers define them, on all pairs."""

import math


def dbscan(points, eps, min_points):
    """A border point joins its nearest core point, and of equally near ones the least."""
    cores = {p for p in points if sum(math.dist(p, q) <= eps for q in points) >= min_points}
    seeds = {}
    for seed in cores:
        waiting = [seed]
        while waiting:
            if (p := waiting.pop()) not in seeds:
                seeds[p] = seed
                waiting += [q for q in cores if math.dist(p, q) <= eps]
    numbers, labels = {}, []
    for p in points:
        apart, nearest = min(((math.dist(p, q), q) for q in cores), default=(math.inf, None))
        labels.append((numbers.setdefault(seeds[nearest], len(numbers)) if apart <= eps else -1, p in cores))
    return labels


def lof(points, k, distance, queries=None):
    def radius(p):
        return sorted(d for q in set(points) if 0 < (d := distance(p, q)) < math.inf)[:k][-1]

    def around(p, own):
        reach = radius(p) * (1 + 1e-12)
        return [at for at, q in enumerate(points) if at != own and distance(p, q) <= reach]

    def density(p, own):
        near = around(p, own)
        return len(near) / sum(max(radii[at], distance(p, points[at])) for at in near)

    def factor(p, own):
        near = around(p, own)
        return sum(densities[at] for at in near) / len(near) / density(p, own)

    radii = [radius(p) for p in points]
    densities = [density(p, at) for at, p in enumerate(points)]
    return [factor(p, None) for p in queries] if queries else [factor(p, at) for at, p in enumerate(points)]
