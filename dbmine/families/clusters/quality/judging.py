"""Reads the labels that were fed beside the points, and takes all measures of each group."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.families.clusters.quality.agreement import adjusted_rand
from dbmine.families.clusters.quality.compactness import category_utility, sse
from dbmine.families.clusters.quality.silhouette import silhouette
from dbmine.points.clusters import Labels, renumber
from dbmine.points.loading import Loaded, loaded
from dbmine.points.points import Points
from dbmine.points.space import Space
from dbmine.transforms.positions import FEED, POSITION

_NOISE, _MISSING = -1, -2


@dataclass(frozen=True)
class Judging:
    space: Space
    fed: tuple[str, str, str]  # the feed's names of the label, of whether that is noise, and of the truth
    has_features: bool
    has_silhouette: bool
    sample: int | None
    seed: int
    acuity: float | None

    def records(self, job: Job) -> list[dict[str, object]]:
        """One for each group that has rows."""
        if not job.rows(FEED).count:
            return []
        rows = loaded(job, self.space)
        job.require(64 * rows.matrix.count, f"the labels of {rows.matrix.count:,} rows", "sample the source first")
        labels, truth = fed_codes(rows, self.fed[0]), fed_codes(rows, self.fed[2])
        labels[fed_codes(rows, self.fed[1]) >= 0] = _NOISE
        records: list[dict[str, object]] = []
        start = 0
        for number, group in enumerate(rows.groups()):
            own, start = slice(start, start + group.size), start + group.size
            placed = slice(None) if group.points.is_placed is None else group.points.is_placed
            used, noise = int((labels[own][placed] >= 0).sum()), int((labels[own] == _NOISE).sum())
            counts = {"n": used, "clusters": 0, "n_noise": noise, "n_skipped": group.size - used - noise}
            measures = self._measures(group.points, labels[own][placed], truth[own][placed]) if used else {}
            records.append({"group_id": number, **counts, **measures})
        return records

    def _measures(self, points: Points, codes: Labels, truth: Labels) -> dict[str, float | None]:
        present, labels = np.unique(np.append(np.maximum(codes, -1), -1), return_inverse=True)
        labels = labels[:-1] - 1
        renumber(labels, len(present) - 1)
        measures = {"clusters": len(present) - 1, "adjusted_rand": adjusted_rand(labels, truth)}
        if self.has_features:
            if self.has_silhouette:  # first, as it may be refused
                measures["silhouette"] = silhouette(points, labels, self.sample, self.seed)
            measures |= {"sse": sse(points, labels), "category_utility": category_utility(points, labels, self.acuity)}
        return measures


def fed_codes(rows: Loaded, name: str) -> Labels:
    """A number for each value of a fed column, in the order of the matrix."""
    feed = rows.job.rows(FEED)
    encoded = pa.chunked_array(feed.column(name)).combine_chunks().dictionary_encode()
    positions = np.concatenate([part.to_numpy() for part in feed.column(POSITION)])
    codes = np.empty(feed.count, np.int32)
    codes[positions if rows.slots is None else rows.slots[positions]] = encoded.indices.fill_null(_MISSING)
    return codes
