"""Chameleon (Karypis, Han and Kumar, 1999): cuts a graph of neighbours into pieces, and merges those that suit."""

import heapq
from dataclasses import dataclass, field

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.clusters.graphs.partition import bisection, by_label, edge_starts, pieces, subgraph
from dbmine.families.clusters.hierarchies.agglomeration import agglomerate
from dbmine.kernels.compiling import Flags, Floats, Ints
from dbmine.kernels.graphs.bisection import Graph, induced
from dbmine.kernels.hierarchies.forest import components
from dbmine.points.clusters import Clusters, renumber
from dbmine.points.pairs import Measured, Pairs
from dbmine.points.points import Points
from dbmine.proximity.search import nearest

_NEIGHBOURS = 20
_PIECE_SHARE = 0.005
_LONGEST = 1e30  # in median lengths, so that no weight vanishes
_STRAY_SHARE = 0.2  # of the mean size of a cluster
_HALF = 0.45  # the least share of a side, when a cluster is bisected to see how well it holds together
_BYTES_PER_EDGE = 240


def chameleon(
    points: Points, k: int, neighbours: int | None, alpha: float, piece_size: int | None, seed: int
) -> Clusters:
    job, pairs, rows = points.job, Measured(points, points.scaled), points.scaled.whole("use birch or kmeans")
    pairs.require_rows(k)
    job.require(4 * rows.nbytes, f"sorting {len(rows):,} rows", "use birch or kmeans")
    _, firsts, of_row = np.unique(np.nan_to_num(rows, nan=np.inf), axis=0, return_index=True, return_inverse=True)
    pairs.require_distinct(k, count := len(firsts))
    neighbours = min(neighbours or min(max(count // (3 * k), 2), _NEIGHBOURS), count - 1)
    if not neighbours:
        return Clusters(np.zeros(len(rows), np.int32))
    job.require(_BYTES_PER_EDGE * count * neighbours, f"the graph of {count:,} rows", "lower neighbors, or use birch")
    job.report("finding neighbours")
    graph = _graph(*nearest(job, points.metric, rows[firsts], neighbours))
    job.report("cutting the graph")
    piece_size = min(piece_size or max(int(count * _PIECE_SHARE), neighbours), max(count // (4 * k), 1))
    labels = np.empty(count, np.int64)
    for label, members in enumerate(pieces(job, graph, piece_size, seed)):
        labels[members] = label
    merging = _Merging(job, graph, labels, alpha, seed)
    labels = _without_strays(graph, *merging.run(k, np.bincount(of_row.ravel())))
    labels = _joined(pairs, firsts, labels, merging.densities, k)[of_row.ravel()]
    renumber(labels, k)
    return Clusters(labels)


def _graph(places: Ints, distances: Floats) -> Graph:
    """An edge weighs 1 / (1 + its length over the median)², and twice that if each end is the other's neighbour."""
    count, is_found = len(places), places >= 0
    lengths, ones, others = distances[is_found], is_found.nonzero()[0], places[is_found]
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 1
    weights = 1 / (1 + np.minimum(lengths, _LONGEST * usual) / usual) ** 2
    starts, ends = np.concatenate([ones, others]), np.concatenate([others, ones])
    order, bounds = np.argsort(starts, kind="stable"), np.append(0, np.bincount(starts, minlength=count).cumsum())
    return induced(Graph(bounds, ends[order], np.tile(weights, 2)[order], np.ones(count, int)), np.arange(count), count)


@dataclass(eq=False)
class _Cluster:
    members: Ints
    cut: float = 0  # the weight of the edges that bisect it
    closeness: float = 0  # their mean
    borders: dict[int, tuple[float, float]] = field(default_factory=dict)  # by neighbour: the edges' weight and number


class _Merging:
    """Clusters are numbered on from the pieces, as they form."""

    def __init__(self, job: Job, graph: Graph, labels: Ints, alpha: float, seed: int) -> None:
        self._job, self._graph, self._labels, self._alpha, self._seed = job, graph, labels, alpha, seed
        self.densities = np.bincount(edge_starts(graph), graph.weights, len(labels)) / np.diff(graph.starts).clip(1)
        self._clusters = dict(enumerate(job.map(self._measured, by_label(labels))))
        weights = induced(graph, labels, len(self._clusters))
        numbers = induced(graph._replace(weights=np.ones(len(graph.ends))), labels, len(self._clusters))
        edges = (edge_starts(weights), weights.ends, weights.weights, numbers.weights)
        for one, other, weight, number in zip(*(column.tolist() for column in edges), strict=True):
            self._clusters[one].borders[other] = weight, number

    def run(self, k: int, rows: Ints) -> tuple[Ints, Flags]:
        """The labels at the last stage that has `k` clusters besides the strays, and which points are in strays."""
        clusters, least, usual = self._clusters, _STRAY_SHARE * rows.sum() / k, self.densities.mean()

        def is_stray(own: _Cluster) -> bool:
            return bool(own.borders and rows[own.members].sum() < least and self.densities[own.members].mean() < usual)

        strays = {number for number, own in clusters.items() if is_stray(own)}
        heap = sorted(self._offer(one, other) for one in clusters for other in clusters[one].borders if other < one)
        merges, count = [(0, 0)], len(clusters)
        stage = (1, list(strays)) if count - len(strays) >= k else None
        names = list(range(count))  # a piece of each cluster
        while heap and len(clusters) > k:
            _, one, other = heapq.heappop(heap)
            if one in clusters and other in clusters:
                self._job.report("merging clusters")
                merged = self._merge(one, other, number := len(names))
                names.append(names[one])
                merges.append((names[one], names[other]))
                strays = strays - {one, other} | ({number} if is_stray(merged) else set())
                for neighbour in merged.borders:
                    heapq.heappush(heap, self._offer(number, neighbour))
                if len(clusters) - len(strays) >= k:
                    stage = len(merges), [names[stray] for stray in strays]
        steps, stray_pieces = stage or (len(merges), [])
        of_piece = components(np.array(merges[:steps]), count)
        return of_piece[self._labels], np.isin(of_piece, of_piece[stray_pieces])[self._labels]

    def _measured(self, members: Ints) -> _Cluster:
        if len(members) < 2:
            return _Cluster(members)
        graph = subgraph(self._graph, members)
        sides = bisection(graph, _HALF, self._seed)
        cut = graph.weights[sides[edge_starts(graph)] & ~sides[graph.ends]]
        return _Cluster(members, float(cut.sum()), float(cut.mean()))

    def _offer(self, one: int, other: int) -> tuple[float, int, int]:
        """Led by -log(relative interconnectivity * relative closeness ** alpha). Single points are measured by 1."""
        a, b = self._clusters[one], self._clusters[other]
        weight, number = a.borders[other]
        cut = (a.cut + b.cut) / 2
        closeness = (len(a.members) * a.closeness + len(b.members) * b.closeness) / (len(a.members) + len(b.members))
        return -np.log(weight / (cut or 1)) - self._alpha * np.log(weight / number / (closeness or 1)), one, other

    def _merge(self, one: int, other: int, number: int) -> _Cluster:
        parts = self._clusters.pop(one), self._clusters.pop(other)
        merged = self._clusters[number] = self._measured(np.concatenate([part.members for part in parts]))
        for neighbour in sorted({*parts[0].borders, *parts[1].borders} - {one, other}):
            borders = self._clusters[neighbour].borders
            first, second = borders.pop(one, (0, 0)), borders.pop(other, (0, 0))
            borders[number] = merged.borders[neighbour] = first[0] + second[0], first[1] + second[1]
        return merged


def _without_strays(graph: Graph, labels: Ints, is_stray: Flags) -> Ints:
    """Each stray joins the proper cluster that it has the heaviest border with, once it has one."""
    strays = set(labels[is_stray].tolist())
    while strays:
        borders, targets = induced(graph, labels, int(labels.max()) + 1), np.arange(labels.max() + 1)
        for edge, stray in sorted(enumerate(edge_starts(borders).tolist()), key=lambda own: borders.weights[own[0]]):
            if stray in strays and borders.ends[edge] not in strays:
                targets[stray] = borders.ends[edge]
        placed = {stray for stray in strays if targets[stray] != stray}
        labels, strays = targets[labels], strays - placed if placed else set()
    return np.unique(labels, return_inverse=True)[1]


def _joined(pairs: Pairs, firsts: Ints, labels: Ints, densities: Floats, k: int) -> Ints:
    """Clusters that no edge joins come down to `k` by single linkage of their densest points."""
    if labels.max() < k:
        return labels
    cores = [members[densities[members].argmax()] for members in by_label(labels)]
    return agglomerate(pairs.among(firsts[cores]), "single").cut(k)[labels]
