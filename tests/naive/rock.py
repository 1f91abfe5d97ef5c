"""ROCK as its paper defines it, on rows in which None is missing. Ties go to the earliest pair."""

import itertools
from fractions import Fraction


def rock(rows, k, theta, min_size):
    """The clusters of `min_size` rows at the last stage that has `k` of them, or None."""
    items = [{item for item in enumerate(row) if item[1] is not None} for row in rows]
    near = [{j for j, b in enumerate(items) if Fraction(len(a & b), len(a | b)) >= Fraction(str(theta))} for a in items]
    power = 1 + 2 * (1 - theta) / (1 + theta)

    def goodness(pair):
        one, other = pair
        links = sum(len(near[a] & near[b]) for a in one for b in other)
        return round(links / ((len(one) + len(other)) ** power - len(one) ** power - len(other) ** power), 10)

    clusters, found = [[row] for row in range(len(rows))], None
    while True:
        in_large = {row for cluster in clusters if len(cluster) >= min_size for row in cluster}
        large = [cluster for cluster in _with_equals(clusters, rows) if in_large & {*cluster}]
        found = large if len(large) >= k else found
        best = max(itertools.combinations(clusters, 2), key=goodness, default=None)
        if best is None or goodness(best) == 0:
            return found
        clusters = sorted([cluster for cluster in clusters if cluster not in best] + [sorted(best[0] + best[1])])


def _with_equals(clusters, rows):
    """Joins the clusters that hold equal rows."""
    joined = []
    for cluster in clusters:
        alike = [other for other in joined if any(rows[a] == rows[b] for a in cluster for b in other)]
        joined = [other for other in joined if other not in alike] + [sorted(itertools.chain(cluster, *alike))]
    return sorted(joined)
