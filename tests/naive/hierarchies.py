"""DIANA and PAM as Kaufman and Rousseeuw describe them, on a list of lists of distances. Ties go to the earliest."""

from fractions import Fraction


def diana(d):
    """The splits in their order, as the diameter and the two sides."""

    def diameter(cluster):
        return max(d[a][b] for a in cluster for b in cluster)

    def mean(point, cluster):
        others = [Fraction(d[point][other]) for other in cluster if other != point]
        return sum(others) / len(others) if others else 0

    clusters, splits = [list(range(len(d)))], []
    while wide := [cluster for cluster in sorted(clusters) if len(cluster) > 1]:
        widest = max(wide, key=diameter)
        rest, splinter = list(widest), []
        while len(rest) > 1:
            excess = {point: mean(point, rest) - mean(point, splinter) for point in rest}
            keenest = max(rest, key=excess.get)
            if splinter and excess[keenest] <= 0:
                break
            rest.remove(keenest)
            splinter.append(keenest)
        clusters = [cluster for cluster in clusters if cluster is not widest] + [rest, sorted(splinter)]
        splits.append((diameter(widest), {frozenset(rest), frozenset(splinter)}))
    return splits


def pam(d, k):
    def loss(medoids):
        return sum(Fraction(min(row[medoid] for medoid in medoids)) for row in d)

    def others():
        return [point for point in range(len(d)) if point not in medoids]

    medoids = set()
    while len(medoids) < k:
        medoids = min((medoids | {point} for point in others()), key=loss)
    while True:
        swaps = (medoids - {old} | {new} for new in others() for old in sorted(medoids))
        best = min(swaps, key=loss, default=medoids)
        if loss(best) >= loss(medoids):
            return sorted(medoids)
        medoids = best
