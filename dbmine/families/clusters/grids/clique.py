"""Ranks the clusters of all subspaces, and gives each row one of them."""

import functools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow as pa

from dbmine.families.clusters.grids.cells import Grid
from dbmine.families.clusters.grids.regions import Region, regions
from dbmine.kernels.compiling import Ints, Words
from dbmine.kernels.grids import enlist, rows_in
from dbmine.models.forms.boxes import Area, Boxes
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.points.clusters import Clusters, Labels, features_of
from dbmine.points.points import Points

_FEWEST_ROWS = 5  # of a dense cell by default, so that small tables do not drown in accidents


@dataclass(frozen=True)
class Clique:
    bins: int
    density: float | None
    min_dimensions: int | None
    max_dimensions: int | None
    max_cells: int

    def least_rows(self, count: int) -> int:
        if self.density is None:
            return max(-(-2 * count // self.bins**2), _FEWEST_ROWS)
        return math.ceil(Fraction(repr(self.density)) * count)


class Finding:
    """The clusters by their numbers: first the `leaders`, which rows get as their `cluster`, and then the rest."""

    def __init__(self, clique: Clique, points: Points) -> None:
        self._points, self._grid = points, Grid.of(points, clique.bins)
        self._least = clique.least_rows(points.count)
        usable = sum(len(edges) > 0 for edges in self._grid.edges)
        fewest = clique.min_dimensions or min(2, usable, clique.max_dimensions or 2)
        levels = list(self._grid.levels(self._least, clique.max_dimensions, clique.max_cells))
        found = [region for level in levels[fewest - 1 :] for region in regions(self._grid, level)]
        found.sort(key=lambda region: -round(region.strength, 6))
        self._labels, self._leaders = self._assigned(found)
        self._regions = list(dict.fromkeys(self._leaders + found))

    def clusters(self, *, lists_all: bool) -> Clusters:
        areas = [self._area(region) for region in self._leaders]
        nothing = f"no cluster stands out among the cells of {self._least:,} or more rows; lower density or bins"
        return Clusters(
            self._labels,
            functools.partial(Boxes, areas=areas),
            statistics={"subspace_clusters": len(self._regions), "dense_rows": self._least},
            warnings=[] if areas else [nothing],
            added={"clusters": self._memberships()} if lists_all else {},
            has_noise=True,
            descriptions=[area.description(self._points.space.numbers) for area in areas],
        )

    def table(self) -> pa.Table:
        space, records = self._points.space, []
        sql = Spelling(Schema(features_of(space), (), ()))
        for number, region in enumerate(self._regions):
            self._points.job.report("describing the clusters")
            area = self._area(region)
            records.append(
                {
                    "cluster": number,
                    "subspace": [space.numbers[axis].name for axis in region.axes],
                    "count": region.count,
                    "cells": len(region.cells),
                    "lift": region.lift,
                    "is_assigned": number < len(self._leaders),
                    "description": area.description(space.numbers),
                    "condition": area.condition(sql),
                }
            )
        return pa.Table.from_pylist(records)

    def _assigned(self, ranked: list[Region]) -> tuple[Labels, list[Region]]:
        labels, leaders = np.full(self._points.count, -1, np.int32), list[Region]()
        taken = np.zeros(self._grid.bitmaps.shape[1], np.uint64)
        for region in (region for region in ranked if region.lift > 1):
            self._points.job.report("assigning rows")
            own, overlap = rows_in(self._grid.bitmaps, region.cells, taken)
            if 2 * overlap <= region.count:
                labels[_numbers(own & ~taken)] = len(leaders)
                leaders.append(region)
                taken |= own
        return labels, leaders

    def _memberships(self) -> pa.Array:
        job, bitmaps, total = self._points.job, self._grid.bitmaps, sum(region.count for region in self._regions)
        purpose = f"listing each row's share of {len(self._regions):,} subspace clusters"
        job.require(8 * total + 32 * self._points.count, purpose, "raise density, or lower max_dimensions")
        ends, entries = np.zeros(self._points.count + 1, np.int64), np.empty(total, np.int32)
        for out in (entries[:0], entries):  # first the lists' lengths, and then their entries from the last back
            for number, region in reversed(list(enumerate(self._regions))):
                job.report("listing each row's clusters")
                enlist(rows_in(bitmaps, region.cells, bitmaps[0])[0], number, ends, out)
            ends = ends if len(out) else ends.cumsum()
        return pa.LargeListArray.from_arrays(ends, entries)

    def _area(self, region: Region) -> Area:
        bins, edges = self._grid.bins, [self._grid.edges[axis] for axis in region.axes]
        bounds = [
            [own[[span.start % bins, span.start % bins + len(span)]] for span, own in zip(box, edges, strict=True)]
            for box in region.boxes(bins)
        ]
        return Area(np.array(region.axes), np.array(bounds))


def _numbers(rows: Words) -> Ints:
    return np.flatnonzero(np.unpackbits(rows.view(np.uint8), bitorder="little"))
