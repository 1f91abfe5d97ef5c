"""Lloyd's rounds in which linked rows go to the nearest centre that breaks no link.

Wagstaff, Cardie, Rogers and Schroedl, "Constrained k-means clustering with background knowledge" (ICML 2001). That
fails when its greedy order meets a dead end. Here the links are met once, by search, and stay met while the cost falls.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dbmine.core.errors import DbmineError
from dbmine.families.clusters.centres.ground import Ground
from dbmine.families.clusters.centres.links import Links
from dbmine.families.clusters.centres.lloyd import Lloyd
from dbmine.kernels.centres.colouring import improve, part_foes
from dbmine.kernels.centres.costs import own_costs
from dbmine.kernels.compiling import Codes
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_STEPS_AT_ONCE, _MOST_WALKS = 1 << 15, 64
_MOST_SEARCH = 3_000_000  # looks at a unit
_SHOWN_IDS = 8


class Units:
    """The linked rows of one group."""

    def __init__(self, links: Links, points: Points, k: int) -> None:
        self._links, self._job, self._k = links, points.job, k
        self.rows, ids = _linked_rows(links, points)
        self.points = points.scaled.take(self.rows)
        self._firsts, self.of_rows = np.unique(np.take(links.units, ids), return_inverse=True)
        self.count = len(self._firsts)
        points.job.require(24 * k * len(self.rows), f"{len(self.rows):,} linked rows", "give fewer links")
        if (free := points.count - len(self.rows) + self.count) < k:
            raise DbmineError(f"k is {k:,}, but must_link joins the rows into only {free:,}; lower k")
        places = np.full(len(links.ids), -1)
        places[self._firsts] = np.arange(self.count)
        pairs = places[np.take(links.units, np.array(links.apart, np.int64).reshape(-1, 2))]
        pairs = pairs[(pairs >= 0).all(axis=1)]
        ends = np.concatenate([pairs, pairs[:, ::-1]]).T
        self._graph = csr_array((np.ones(ends.shape[1]), (ends[0], ends[1])), (self.count, self.count))
        self.foes = self._graph.indptr.astype(np.int64), self._graph.indices.astype(np.int64)
        self._known: Codes | None = None

    def begin(self, ground: Ground, start: Floats) -> Lloyd:
        if not self.count:
            return Lloyd(ground, start)
        return LinkedLloyd(ground, start, units=self, placed=self._meet_links(self.costs(start, ground)))

    def costs(self, centres: Floats, ground: Ground) -> Floats:
        """Of each unit at each centre."""
        labels = (np.full(len(self.rows), label, np.int32) for label in range(len(centres)))
        by_row = (own_costs(self.points, own, centres, ground.measure) for own in labels)
        return np.column_stack([np.bincount(self.of_rows, own) for own in by_row])

    def _meet_links(self, costs: Floats) -> Codes:
        """Clusters that break no link, near the cheapest. Later calls fall back on what the first has found."""
        labels: Codes = costs.argmin(axis=1).astype(np.int32)
        chance = np.random.default_rng(0)
        for _ in range(_MOST_WALKS if self._known is None else 4):
            self._job.report("meeting the links")
            if part_foes(costs, *self.foes, chance.random((_STEPS_AT_ONCE, 2)), labels):
                break
        else:
            labels = self._searched(labels) if self._known is None else self._known.copy()
        if self._known is None:
            self._known = labels.copy()
        return labels

    def _searched(self, labels: Codes) -> Codes:
        """Tries every way, in each web of foes that still has a clash."""
        _, webs = connected_components(self._graph, directed=False)
        firsts, seconds = self._graph.nonzero()
        for web in np.unique(webs[firsts[labels[firsts] == labels[seconds]]]):
            units = np.flatnonzero(webs == web).tolist()
            found = self._backtracked(units)
            labels[units] = [found[unit] for unit in units]
        return labels

    def _backtracked(self, units: list[int]) -> dict[int, int]:
        starts, all_foes = self.foes
        foes = {unit: all_foes[starts[unit] : starts[unit + 1]].tolist() for unit in units}
        found: dict[int, int] = {}
        path: list[tuple[int, Iterator[int]]] = []
        for _ in range(_MOST_SEARCH // len(units) + len(units) * (len(units) < 1000)):
            self._job.report("meeting the links")
            barred = {unit: {found[foe] for foe in foes[unit] if foe in found} for unit in units if unit not in found}
            if not barred:
                return found
            unit = max(barred, key=lambda own: (len(barred[own]), len(foes[own])))
            usable = min(max(found.values(), default=-1) + 2, self._k)  # unused clusters are all alike
            path.append((unit, iter(sorted(set(range(usable)) - barred[unit]))))
            while path and (label := next(path[-1][1], None)) is None:
                found.pop(path.pop()[0], None)
            if label is None:
                raise self._refusal(units, "there is no way")
            found[path[-1][0]] = label
        raise self._refusal(units, "a long search found no way")

    def _refusal(self, units: list[int], finding: str) -> DbmineError:
        ids = ", ".join(self._links.shown(first) for first in self._firsts[units[:_SHOWN_IDS]])
        more = f" and {len(units) - _SHOWN_IDS:,} more" * (len(units) > _SHOWN_IDS)
        return DbmineError(
            f"with k := {self._k} {finding} to meet cannot_link among {ids}{more}; raise k, or drop links"
        )


class LinkedLloyd(Lloyd):
    def __init__(self, ground: Ground, start: Floats, rounds: int = 0, *, units: Units, placed: Codes) -> None:
        super().__init__(ground, start, rounds)
        self._units, self.placed = units, placed

    def sequel(self) -> "functools.partial[Any]":
        return functools.partial(LinkedLloyd, **super().sequel().keywords, units=self._units, placed=self.placed)

    def _assign(self, is_first: bool) -> int:
        moved, units = super()._assign(is_first), self._units
        improve(units.costs(self.centres, self.ground), *units.foes, self.placed)
        labels = self.placed[units.of_rows]
        changed = np.flatnonzero(is_first | (labels != self._labels.take(units.rows)))
        self._place(units.rows[changed], units.points[changed], labels[changed], np.inf)
        self._empty = int(np.count_nonzero(self.counts == 0))
        return moved + len(changed)

    def _refill(self, label: int) -> None:
        """By a free row if one is off its centre, and else by the costliest unit that is not alone."""
        units = self._units
        if self.ground.greatest(self._costs_of_free_points)[0] <= 0:
            costs = units.costs(self.centres, self.ground)[np.arange(units.count), self.placed]
            costs[np.bincount(units.of_rows) == self.counts[self.placed]] = -1
            if costs[unit := costs.argmax()] > 0:
                self.placed[unit] = label
                return self._found(label, units.rows[units.of_rows == unit], np.inf)
        return super()._refill(label)

    def _costs_of_free_points(self, span: slice, block: Floats) -> Floats:
        costs, rows = super()._costs_of_free_points(span, block), self._units.rows
        costs[rows[(rows >= span.start) & (rows < span.stop)] - span.start] = 0
        return costs


def _linked_rows(links: Links, points: Points) -> tuple[Ints, Ints]:
    """The places of the points that links name, and those of their ids."""
    assert points.tagged
    rows, ids, everywhere = points.tagged
    name, counts = links.column.name, np.bincount(ids, minlength=len(links.ids))
    for place in np.setdiff1d(np.arange(len(links.ids)), everywhere):
        raise DbmineError(f'a link names {links.shown(place)}, but no row has that in column "{name}"')
    for place in np.flatnonzero(counts > 1).tolist():
        raise DbmineError(f'a link names {links.shown(place)}, but {counts[place]:,} rows have that in column "{name}"')
    for a, b in links.together:
        if counts[a] != counts[b]:
            raise DbmineError(f"must_link joins {links.shown(a)} and {links.shown(b)}, which are in different groups")
    return rows[rows >= 0], ids[rows >= 0]
