"""Clusters each group with one k after another, and measures the results."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dbmine.core.jobs import Job
from dbmine.families.clusters.centres.fitting import fitted, weigh_categories
from dbmine.families.clusters.quality.agreement import adjusted_rand
from dbmine.families.clusters.quality.compactness import category_utility, sse
from dbmine.families.clusters.quality.judging import fed_codes
from dbmine.families.clusters.quality.silhouette import silhouette
from dbmine.points.clusters import Labels
from dbmine.points.loading import loaded
from dbmine.points.points import Points
from dbmine.points.shortages import TooFewPointsError
from dbmine.points.space import Space

_TIE = 1e-12


@dataclass(frozen=True)
class Choosing:
    space: Space
    algorithm: str
    ks: range
    truth: str | None  # its name in the feed
    sample: int | None
    restarts: int
    gamma: float | None
    seed: int

    def records(self, job: Job) -> list[dict[str, Any]]:
        rows = loaded(job, self.space)
        job.require(48 * rows.matrix.count, f"judging {rows.matrix.count:,} rows", "sample the source first")
        codes = fed_codes(rows, self.truth) if self.truth and rows.matrix.count else None
        records, end = [], 0
        for number, group in enumerate(rows.groups()):
            points, end = group.points, end + group.size
            if points.count:
                placed = slice(None) if points.is_placed is None else points.is_placed
                own = list(self._measured(points, None if codes is None else codes[end - group.size : end][placed]))
                scores = [-2 if record["silhouette"] is None else record["silhouette"] for record in own]
                best = next(record for record, score in zip(own, scores, strict=True) if score >= max(scores) - _TIE)
                records += [{**record, "is_best": record is best, "group_id": number} for record in own]
        return records

    def _measured(self, points: Points, truth: Labels | None) -> Iterator[dict[str, Any]]:
        gamma = weigh_categories(points, self.gamma) if self.algorithm == "kprototypes" else 1.0
        init = "cao" if self.algorithm == "kmodes" else "kmeans++"
        for k in range(self.ks.start, min(self.ks.stop, max(points.count, self.ks.start) + 1)):
            try:
                labels = fitted(points, k, init=init, restarts=self.restarts, seed=self.seed, gamma=gamma).labels
            except TooFewPointsError:
                if k == self.ks.start:
                    raise
                return
            yield {
                "k": k,
                "n": points.count,
                "silhouette": silhouette(points, labels, self.sample, self.seed),
                "sse": sse(points, labels),
                "category_utility": category_utility(points, labels),
                "adjusted_rand": None if truth is None else adjusted_rand(labels, truth),
            }
